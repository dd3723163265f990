"""What the host does with its own variables, with pinned memory, and with a device that is full."""

import pytest
from null_driver import on_null_driver

EARLY = """
    static cl_float result[8];
    cl_event done;
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof result, result, 0, NULL, &done);
    %s
    values[0] = *(volatile cl_float *)result;
    clFinish(queue);
    clReleaseEvent(done);
"""

COPY = """extern void *memcpy(void *, const void *, size_t);
    volatile size_t size = 32;
    memcpy(values, result, size);
    clFinish(queue);"""

# Whether this system gives a process watchpoints.
WATCHPOINT = """
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void)
{
    struct perf_event_attr event = {PERF_TYPE_BREAKPOINT, sizeof event, .exclude_kernel = 1, .exclude_hv = 1,
                                    .bp_type = HW_BREAKPOINT_RW, .bp_addr = (long)&event, .bp_len = 1};
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0;
}
"""


@pytest.mark.parametrize("use", ["", COPY])
def test_result_that_is_used_before_the_wait(run, use):
    (run.folder / "watchpoint.c").write_text(WATCHPOINT)
    has_none = bool(run.execute(run.compile(run.folder / "watchpoint.c")).status)
    outcome = run.program(run.example(EARLY % use), options=["--check=hazard"])
    assert outcome.report.get("no_watchpoints", False) == has_none
    if has_none:
        pytest.skip("the system has no watchpoints")
    assert "result of a non-blocking clEnqueueReadBuffer" in outcome.only("host-race")["message"]
    assert use or "example.inc:6" in outcome.errors


def test_results_that_are_used_in_time(run):
    statements = (
        (EARLY % "clWaitForEvents(1, &done);")
        + """
        cl_event gate = clCreateUserEvent(context, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof result, result, 1, &gate, NULL);
        *(volatile cl_float *)result = 1;
        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(queue);
        static _Alignas(64) struct { char name[4]; cl_float value; } both = {"abc"};
        clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &both.value, 0, NULL, NULL);
        extern size_t strlen(const char *);
        values[0] = strlen(both.name);
        clFinish(queue);"""
    )
    run.program(run.example(statements), options=["--check=hazard"]).assert_clean()


def test_range_past_the_end_of_a_variable(run):
    statements = """
        const char *text = "kernel void k(long n) {}";
        cl_program own = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
        clBuildProgram(own, 0, NULL, "", NULL, NULL);
        cl_kernel takes_long = clCreateKernel(own, "k", NULL);
        cl_int narrow = 1;
        cl_long wide = 1;
        static cl_float table[7];
        clSetKernelArg(takes_long, 0, sizeof wide, &wide);
        clSetKernelArg(takes_long, 0, sizeof wide, &narrow);
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 28, table, 0, NULL, NULL);
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 32, table, 0, NULL, NULL);"""
    outcome = run.program(run.example(statements), options=["--check=api"])
    assert [(finding["kind"], finding["message"]) for finding in outcome.findings] == [
        (
            "kernel-argument",
            "clSetKernelArg is given 8 bytes of the variable `narrow`, which has 4",
        ),
        (
            "host-memory",
            "clEnqueueWriteBuffer is given 32 bytes of the variable `table`, which has 28",
        ),
    ]


@pytest.mark.parametrize(
    ("flags", "touch", "count"),
    [
        ("CL_MEM_ALLOC_HOST_PTR", "pass", 0),
        (
            "CL_MEM_ALLOC_HOST_PTR",
            "cl.EnqueueFillBuffer(queue, m, ints(0), 4, 0, 4, 0, None, None)",
            1,
        ),
        ("0", "pass", 1),
    ],
)
def test_first_map_of_pinned_memory_reads_nothing(run, flags, touch, count):
    script = f"""
        m = cl.CreateBuffer(context, {flags}, 64, None, None)
        {touch}
        cl.EnqueueMapBuffer(queue, m, 1, CL_MAP_READ, 0, 64, 0, None, None, None)"""
    assert len(on_null_driver(run, script, "uninit").findings) == count


FILL_UP = """
    import itertools
    calls = itertools.count()
    intercept("{}", lambda: CL_MEM_OBJECT_ALLOCATION_FAILURE * (next(calls) == {}))
    held = []
    while made := cl.CreateBuffer(context, 0, 1024, None, None):
        held.append(made)
        if cl.EnqueueWriteBuffer(queue, made, 1, 0, 4, ints(0), 0, None, None):
            break
    {}"""
GIVE_BACK = "[cl.ReleaseMemObject(made) for made in held]"


@pytest.mark.parametrize(
    ("function", "fitting", "ending", "severity"),
    [
        ("CreateBuffer", 5, GIVE_BACK, "note"),
        ("EnqueueWriteBuffer", 1, f"{GIVE_BACK}; buffer(1)", "note"),
        ("EnqueueWriteBuffer", 1, GIVE_BACK, "error"),
        ("CreateBuffer", 5, "pass", "error"),
    ],
)
def test_probe_for_free_memory(run, function, fitting, ending, severity):
    outcome = on_null_driver(run, FILL_UP.format(function, fitting, ending))
    assert outcome.only("device-limit")["severity"] == severity


def test_profile_limits_the_total_of_memory(run):
    (run.folder / "small.txt").write_text(
        "CL_DEVICE_NAME small\nCL_DEVICE_TYPE GPU\nCL_DEVICE_VERSION OpenCL 1.2\n"
        "CL_DEVICE_MAX_WORK_GROUP_SIZE 256\nCL_DEVICE_MAX_WORK_ITEM_SIZES 256 256 256\n"
        "CL_DEVICE_LOCAL_MEM_SIZE 32768\nCL_DEVICE_EXTENSIONS cl_khr_byte_addressable_store\n"
        "CL_DEVICE_GLOBAL_MEM_SIZE 3145728\n"
    )
    script = """
        def make():
            return cl.CreateBuffer(context, 0, 1 << 20, None, None)
        held = [make() for _ in range(3)]
        cl.ReleaseMemObject(held.pop())
        show([bool(make()), bool(make())])"""
    outcome = run.script(script, ["--check=api", "--as-device=small.txt"])
    assert outcome.shown == [[True, False]]
    assert "finds no memory left" in outcome.only("device-limit")["message"]
