"""`clsan profile`, its trace and its advice.

Whether a device is slow at something is no matter for a test, so most run a copy of clsan whose
tests of speed have a given answer."""

import json

import pytest
from faulty_driver import use_faulty_driver
from support import CLSAN, WRAPPER

BIG = "Handle(cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 << 20, bytes(4 << 20), None))"
# Its loop makes a launch long enough to be looked at.
KERNEL = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AT(row, column) a[(row) * n + (column)]
typedef struct { float w[64]; } table;
float pick(table t, int i) { return t.w[i & 63]; }
kernel void k(global float *out, global const float *a, int n)
{
    const int i = get_global_id(0);
    float sum = 0;
    if (i >= n) return;
    for (int j = 0; j < n; j += 2)
        %s;
    out[i] = sum;
}"""


def profile(run, script, *options, clsan=CLSAN):
    command = [*WRAPPER, *run.script_command(script)]
    return run.subcommand("profile", *options, *command, clsan=clsan)


def advice(outcome, cause):
    return [f for f in outcome.findings if f["detail"]["key"] == cause]


def clsan_with_speeds(run, ratio, nanoseconds):
    """The slow kernel takes that long for each work-item, or each operation of a test of maths."""
    root = run.copy_of_clsan("copy")
    (root / "lib/clsan/clsan-speeds").write_text(
        "#!/bin/sh\nrounds=$(echo \"$2\" | sed -n 's/.*ROUNDS=\\([0-9]*\\).*/4 * \\1/p')\n"
        f"slow=$(($5 * $6 * $7 * ${{rounds:-1}} * {round(nanoseconds * 1000)} / 1000))\n"
        f"echo $slow $((slow / {ratio}))\n"
    )
    for stored in (run.folder.parent / "cache" / "clsan").glob("speeds-*"):
        stored.unlink()
    return root / "bin" / "clsan"


def test_times_and_trace(run):
    outcome = profile(
        run,
        """
        k, memory = kernel(SHIFT), buffer(256)
        queue = cl.CreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, None)
        set_arguments(k, memory)
        for _ in range(2500):
            ok(enqueue(k, on=queue))
        ok(cl.Finish(queue))
        show(read(memory)[:3])
        """,
        "--trace=trace.json",
    )
    assert (outcome.status, outcome.shown) == (0, [[1, 7, 3]])
    rows = {row["name"]: row for row in outcome.report["times"]}
    assert (rows["k"]["calls"], rows["k"]["with_checks"]) == (2500, False)
    assert (rows["clEnqueueReadBuffer"]["bytes"], rows["clBuildProgram"]["calls"]) == (1024, 1)
    assert (
        " kernel k\n" in outcome.errors
        and "2500 of 2500 launches timed, with no checks" in outcome.errors
    )
    events = json.loads((run.folder / "trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert [span["name"] for span in spans[:3]] == ["clBuildProgram", "clCreateBuffer", "k"]
    launches = [span["dur"] for span in spans if span["name"] == "k"]
    assert round(sum(launches) * 1000) == rows["k"]["total_ns"]
    ends = {event["tid"]: 0 for event in events if event["ph"] == "M"}
    for span in spans:
        assert span["ts"] >= ends[span["tid"]] - 1e-4
        ends[span["tid"]] = span["ts"] + span["dur"]


def test_driver_with_no_clock_is_not_believed(run):
    use_faulty_driver(run, "no-clock")
    outcome = profile(run, "launch(kernel(SHIFT), buffer(2))")
    assert "no true time" in outcome.only("unchecked")["message"]
    assert "0 of 1 launches timed" in outcome.errors


def test_program_sees_only_the_profiling_that_it_asked_for(run):
    script = """
        k = kernel(SHIFT)
        set_arguments(k, buffer(2))
        lists = [None, sizes(0), sizes(CL_QUEUE_PROPERTIES, 1, 0), sizes(CL_QUEUE_PROPERTIES, 2, 0)]
        for each in [queue, *(cl.CreateCommandQueueWithProperties(context, device, one, None) for one in lists)]:
            event, answer, size = sizes(0), sizes(9, 9, 9, 9, 9), sizes(0)
            ok(enqueue(k, on=each, event=event))
            ok(cl.Finish(each))
            cl.GetCommandQueueInfo(each, CL_QUEUE_PROPERTIES_ARRAY, 40, answer, size)
            show([query(cl.GetCommandQueueInfo, each, CL_QUEUE_PROPERTIES), *answer, *size,
                  cl.GetEventProfilingInfo(event[0], CL_PROFILING_COMMAND_END, 8, sizes(0), None)])
    """
    outcome = profile(run, script)
    assert outcome.shown == run.natively(script).shown
    assert [row["calls"] for row in outcome.report["times"] if row["name"] == "k"] == [5]


@pytest.mark.parametrize(
    ("statement", "cause", "words", "marked"),
    [
        (
            "sum += pow(AT(i, j), 0.5f + j)",
            "pow",
            "calls `pow` about 524288 times",
            "pow(AT(i, j), 0.5f + j)",
        ),
        (
            "sum = AT(i, j) / (sum + 1.5)",
            "double",
            "about 1.05 million operations in `double`",
            None,
        ),
        (
            "sum += sum * AT(j, i)",
            "stride",
            "reads `a` about 524288 times with a stride of 8192 bytes",
            "AT(j, i)",
        ),
        (
            "sum += pick(((global const table *)a)[j], i)",
            "struct",
            "`t`, a struct of 256 bytes, by value",
            "t",
        ),
    ],
    ids=["pow", "double", "stride", "struct"],
)
def test_cause_in_the_code_is_named_only_on_a_device_that_is_slow_at_it(
    run, statement, cause, words, marked
):
    script = (
        f"launch(kernel({KERNEL % statement!r}), {BIG}, {BIG}, 1024, size=(1024,), group=(64,))"
    )
    fast = profile(run, script, clsan=clsan_with_speeds(run, 1, 1))
    assert fast.findings == []
    each = next(row for row in fast.report["times"] if row["name"] == "k")["total_ns"] / 524288
    # A busy machine can make any one launch several times as long.
    for _ in range(4):
        slow = profile(run, script, clsan=clsan_with_speeds(run, 10, each))
        each = next(row for row in slow.report["times"] if row["name"] == "k")["total_ns"] / 524288
        if found := advice(slow, cause):
            break
    assert words in found[0]["message"] and "10.0 times" in slow.errors
    assert marked in (None, found[0]["detail"]["excerpts"][0]["marked"])


@pytest.mark.parametrize(
    "statement",
    [
        "{ sum += sum * AT(j, i); barrier(CLK_LOCAL_MEM_FENCE); }",
        "sum += sum * AT(j / 2 % 2, j / 4)",
        "{ sum += sum * AT(i % 6, i / 6); barrier(CLK_LOCAL_MEM_FENCE); }",
    ],
    ids=["loaded-together", "streams-in-a-loop", "streams-across-items"],
)
def test_leap_that_wastes_no_bytes_is_no_stride(run, statement):
    text = (KERNEL % statement).replace("if (i >= n) return;", "")
    script = f"launch(kernel({text!r}), {BIG}, {BIG}, 1024, size=(1024,), group=(64,))"
    assert profile(run, script, clsan=clsan_with_speeds(run, 10, 1000)).findings == []


def test_accesses_at_one_stride_are_one_finding(run):
    text = KERNEL % "out[j * n + i] = AT(j, i) + 1"
    script = f"launch(kernel({text!r}), {BIG}, {BIG}, 1024, size=(1024,), group=(64,))"
    outcome = profile(run, script, clsan=clsan_with_speeds(run, 10, 1000))
    assert "suits a GPU" in outcome.only("performance")["hint"]
    assert "= it also writes `out` at that stride, at line 11\n" in outcome.errors


def test_original_is_timed_on_copies(run):
    text = """kernel void k(global int *a, global int *same, int n) {
        for (int i = 0; i < n; i++) for (int j = i; j > 0; j /= 2) a[j & 7] += same[(j + 1) & 7] >> 30 | 1;
    }"""
    script = f"a = buffer(8); launch(kernel({text!r}), a, a, 400000, group=(1,)); show(read(a))"
    outcome = run.script(script, options=["--check=bounds,performance"])
    assert outcome.shown == run.natively(script).shown
    (finding,) = advice(outcome, "few work-items")
    assert "a launch takes" in finding["message"] and "on copies of its buffers" in outcome.errors


def test_twin_time_is_not_quoted_after_an_error(run):
    text = (
        "kernel void k(global int *a, int n) { for (int i = 0; i < n; i++) a[(long)i << 30] += 1; }"
    )
    script = f"launch(kernel({text!r}), buffer(8), 1000000, group=(1,))"
    outcome = run.script(script, options=["--check=bounds,performance"])
    (finding,) = advice(outcome, "few work-items")
    assert finding["message"].endswith("each looping about 1 million times")
    assert "signal" not in outcome.errors


def test_causes_on_the_host(run):
    outcome = profile(
        run,
        f"""
        big, data = {BIG}, ctypes.create_string_buffer(4 << 20)
        for size in range(4):
            source_again = kernel(SHIFT), kernel(SHIFT, f"-DSIZE={{size}}")
        launch(source_again[0], big)
        for _ in range(200):
            ok(cl.EnqueueReadBuffer(queue, big, 1, 0, 4 << 20, data, 0, None, None))
            kept = buffer(1)
        """,
    )
    assert [f["message"].split(" takes")[0].split(";")[0] for f in outcome.findings] == [
        "transfers outweigh the kernels: moving 800 MiB in 200 transfers",
        "the same source is built 4 times with the same options",
    ]
