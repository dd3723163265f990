"""--halt-on-error, --build-options and --log-calls; a launch that hangs; the host's frames."""

import json
import re
import subprocess

import pytest
from null_driver import use_null_driver
from support import CLSAN, LIMIT_S, WRAPPER


def on_null(run, text, *options):
    use_null_driver(run)
    return run.script(f"from null_host import *\n{text}", ["--check=api", *options])


def test_halt_ends_the_call_that_launched_the_fault(run):
    script = """
        k, other = kernel(SHIFT), kernel(SHIFT.replace('void k', 'void j'), name='j')
        set_arguments(k, buffer(2)), set_arguments(other, buffer(1))
        show(1), enqueue(k, size=(2,)), show(2), enqueue(other), cl.Finish(queue)"""
    outcome = run.script(script, ["--check=bounds", "--halt-on-error", "--capture=saved"])
    assert (outcome.status, outcome.shown, outcome.coverage) == (66, [1], (1, 1))
    assert outcome.only("out-of-bounds")["kernel"] == "k" and outcome.report["cut_short"]
    assert "--halt-on-error ended the program" in outcome.errors
    assert "signal" not in outcome.errors
    assert (run.folder / "saved/0001-k/after-0.bin").exists()


def test_halt_passes_over_all_but_a_new_error(run):
    (run.folder / "known").write_text("invalid-handle says=clFlush*")
    script = """
cl.ReleaseEvent(None), cl.Flush(None), show("a note, and a known error")
refuse("CreateBuffer", CL_INVALID_BUFFER_SIZE), cl.CreateBuffer(context, 0, 8, None, None)
buffer(1), show("a second try")
cl.Finish(None), show("too far")"""
    outcome = on_null(run, script, "--halt-on-error", "--suppressions=known")
    assert outcome.shown == ["a note, and a known error", "a second try"]
    assert [f["severity"] for f in outcome.findings] == ["note", "note", "error"]


def test_halt_keeps_what_a_c_program_has_printed(run):
    use_null_driver(run)
    program = run.example(
        'static int one; printf("before\\n");'
        'clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, &one, 0, NULL, NULL); puts("after");'
    )
    outcome = run.program(program, options=["--check=api", "--halt-on-error"])
    assert "`one`" in outcome.only("host-memory")["message"]
    assert outcome.output.endswith("before\n")


def test_build_options_reach_driver_twin_and_capture(run):
    text = "kernel void k(global int *p) { p[0] = OWN + ADDED; p[AT] = 0; }"
    script = f"""
        part, data = source({text!r}), buffer(2)
        ok(cl.CompileProgram(part, 0, None, '-Werror -DOWN=1 -D AT=1', 0, None, None, None, None))
        whole = cl.LinkProgram(context, 0, None, None, 1, sizes(part), None, None, None)
        launch(cl.CreateKernel(whole, 'k', None), data), show(read(data))
        launch(kernel({text!r}, '-Werror -DAT=1 -DOWN=2'), data), show(read(data))"""
    added = ["--build-options=-DADDED=40", "--build-options", "-DAT=2"]
    outcome = run.script(script, ["--check=bounds", "--capture=saved", *added])
    assert outcome.shown == [[41, 2], [42, 2]]
    assert (outcome.only("out-of-bounds")["count"], outcome.coverage) == (2, (2, 2))
    capture = json.loads((run.folder / "saved/0001-k/capture.json").read_text())
    assert capture["units"][0]["options"] == "-Werror -DOWN=1 -DADDED=40 -DAT=2"


def test_build_options_apply_to_lint(run):
    (run.folder / "k.cl").write_text("kernel void k(global int *p) { *p = N; }")
    assert run.clsan("lint", "--build-options=-DN=1", "k.cl").status == 0


@pytest.mark.parametrize(("text", "words"), [('-I"a', "not closed"), ("x" * 4096, "at most 4095")])
def test_build_options_that_are_refused(run, text, words):
    outcome = run.clsan(f"--build-options={text}", "true")
    assert outcome.status == 2 and words in outcome.errors


CALLS = """
import threading
k = kernel("kernel void k(global int *p, float gain, int n) {}", '-DA="b"\\n')
data, event = buffer(2, CL_MEM_READ_ONLY | 1 << 30), sizes(0)
set_arguments(k, data, 2.5, -3)
enqueue(k, size=(64, 16), event=event)
image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 2, 3)
cl.CreateCommandQueueWithProperties(context, device, sizes(CL_QUEUE_PROPERTIES, 2, 0), None)
cl.GetDeviceInfo(device, CL_DEVICE_NAME, 0, None, sizes(0))
cl.EnqueueNDRangeKernel(queue, k, 1, None, 8, None, 1, 16, None)
thread = threading.Thread(target=cl.WaitForEvents, args=(1, event)); thread.start(); thread.join()
intercept("Finish", lambda: os._exit(0)); cl.Finish(queue)
"""

LOGGED = [
    'options="-DA=\\"b\\"\\n", pfn_notify=NULL, user_data=NULL) = CL_SUCCESS',
    "clCreateBuffer(context=@, flags=CL_MEM_READ_ONLY|CL_MEM_COPY_HOST_PTR|0x40000000, size=8, "
    "host_ptr=@, errcode_ret=NULL) = @, CL_SUCCESS",
    "clSetKernelArg(kernel=@ (k), arg_index=0 (p), arg_size=8, arg_value=&@) = CL_SUCCESS",
    "arg_index=1 (gain), arg_size=4, arg_value=&2.5)",
    "arg_index=2 (n), arg_size=4, arg_value=&-3)",
    "work_dim=2, global_work_offset=NULL, global_work_size={64, 16}, local_work_size=NULL, "
    "num_events_in_wait_list=0, event_wait_list=NULL, event=@) = CL_SUCCESS, *event=@",
    "image_format={CL_RGBA, CL_FLOAT}, image_desc={CL_MEM_OBJECT_IMAGE2D, width=2, height=3,",
    "properties={CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}",
    "param_name=CL_DEVICE_NAME, param_value_size=0, param_value=NULL, param_value_size_ret=@) = "
    "CL_SUCCESS, *param_value_size_ret=12",
    "global_work_size=0x8, local_work_size=NULL, num_events_in_wait_list=1, event_wait_list=0x10, "
    "event=NULL) = CL_INVALID_EVENT_WAIT_LIST (-57)",
    "] clWaitForEvents(num_events=1, event_list={@}) = CL_SUCCESS",
    "clsan: clFinish(command_queue=@) did not return",
]


def test_calls_are_logged_in_order(run):
    outcome = on_null(run, CALLS, "--log-calls", "--log=calls")
    lines = iter(re.sub(r"(?<!\|)0x\w{5,}", "@", (run.folder / "calls").read_text()).splitlines())
    assert [words for words in LOGGED if not any(words in line for line in lines)] == []
    assert outcome.errors == ""


def test_launch_and_wait_are_named_while_they_last(run):
    """The launch goes on until the test has read both lines. They add no finding."""
    use_null_driver(run)
    script = """
from null_host import *
k = cl.CreateKernel(from_binary(b"opaque"), "spin", None)
answer(CL_EVENT_COMMAND_EXECUTION_STATUS, ints(CL_RUNNING)), ok(enqueue(k, size=(8,)))
intercept("Finish", lambda: input() or answer(CL_EVENT_COMMAND_EXECUTION_STATUS, ints(0)))
ok(cl.Finish(queue))"""
    options = ["--check=sync", "--watchdog=0.05", "--json=report.json"]
    command = ["timeout", str(LIMIT_S), CLSAN, *options, *WRAPPER, *run.script_command(script)]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=run.folder, env=run.environment, **pipes) as process:
        notices = (line for line in process.stderr if line.startswith("clsan: "))
        wait, launch = sorted([next(notices), next(notices)])
        process.communicate("\n")
    assert "kernel `spin` is still running after the watchdog's 0.05 s" in launch
    assert "clFinish has waited 0.25 s for 1 launch: `spin`;" in wait and "--kernel-timeout" in wait
    findings = json.loads((run.folder / "report.json").read_text())["findings"]
    assert (process.returncode, [finding["kind"] for finding in findings]) == (0, ["unchecked"])


HOST = """
#include <CL/cl.h>
int flush(void) __asm__("_ZN2cl5flushEv"), step(int) __asm__("_ZN3app6Solver4stepEi");
int flush(void) { return clFlush(0); }
int step(int n) { return flush() + n; }
void other(void) { flush(); }
int main(int count, char **words) {
    cl_uint found;
    clGetPlatformIDs(0, 0, &found);
    step(1);
    if (count > 1) other();
}
"""


@pytest.mark.parametrize("lines", ["-g0", "-g"])
def test_frames_are_named_and_tell_findings_apart(run, lines):
    """The symbols are those of a C++ program."""
    use_null_driver(run)
    (run.folder / "host.c").write_text(HOST)
    program = run.compile(run.folder / "host.c", lines)
    outcome = run.program(program, options=["--gen-suppressions=known"])
    functions = [frame["function"] for frame in outcome.only("invalid-handle")["host"]]
    assert functions == ["cl::flush()", "app::Solver::step(int)", "main"]
    named = "a call in app::Solver::step(int) of program, from main, which have no line"
    assert (named in outcome.errors) == (lines == "-g0")
    again = run.program(program, "more", options=["--suppressions=known"])
    assert again.only("invalid-handle")["host"][1]["function"] == "other"
