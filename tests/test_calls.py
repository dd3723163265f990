"""The rules of the host's calls: each is broken once, and kept once."""

import re
import sys

import pytest
from faulty_driver import use_faulty_driver
from rules import FAMILIES, SETUP
from support import TESTS

# An error that ends the wait of a failure for a second try. Its repeats are merged.
PARTITION = "cl.Flush(None)"


def rules_of(family):
    """Each is the wrong statement, the right one, the kind, and a part of the message."""
    for statement, verdict in re.findall(r"(?m)^(\S.*)\n +(.*)$", FAMILIES[family]):
        before, wrong, right, after = re.fullmatch(
            r"(.*?)<<(.*?) \|\| (.*?)>>(.*)", statement
        ).groups()
        yield (before + wrong + after, before + right + after, *verdict.split(": ", 1))


def run_all(run, statements):
    return run.script("\n".join([SETUP, *statements, "cl.Finish(queue)"]), ["--check=api"])


@pytest.mark.parametrize("family", FAMILIES)
def test_broken_rules(run, family):
    rules = list(rules_of(family))
    outcome = run_all(run, [PARTITION, *(f"{rule[0]}\n{PARTITION}\nreset()" for rule in rules)])
    assert "signal" not in outcome.errors and "Traceback" not in outcome.errors, outcome.errors
    for (statement, _, kind, words), finding in zip(rules, outcome.findings[1:], strict=False):
        assert words in finding["message"], statement
        assert (finding["kind"], finding["severity"]) == (kind, "error"), statement
    assert (len(outcome.findings), outcome.status) == (len(rules) + 1, 66)


def test_kept_rules(run):
    statements = [f"{rule[1]}\nreset()" for family in FAMILIES for rule in rules_of(family)]
    run_all(run, statements).assert_clean()


def test_probes_draw_nothing(run):
    outcome = run.script(
        """
        assert cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, sizes(0), None)
        assert cl.GetCommandQueueInfo(queue, CL_QUEUE_SIZE, 8, sizes(0), None)
        assert cl.GetDeviceInfo(device, 0x7777, 8, sizes(0), None)""",
        ["--check=api"],
    )
    outcome.assert_clean()


def test_failure_with_a_fallback_is_a_note(run):
    outcome = run.script(
        """
        assert cl.BuildProgram(source("kernel void k() { vendor_only; }"), 0, None, "", None, None)
        built(source(SHIFT))""",
        ["--check=api"],
    )
    assert (outcome.only("build-error")["severity"], outcome.status) == ("note", 0)


def test_ignored_failure_comes_before_its_symptom(run):
    outcome = run.script(
        "cl.RetainMemObject(cl.CreateBuffer(context, 0, 1 << 50, None, None))", ["--check=api"]
    )
    assert [finding["kind"] for finding in outcome.findings] == ["device-limit", "invalid-handle"]
    assert "gave NULL (clCreateBuffer asks for 1125899906842624 bytes" in outcome.errors


def test_opengl_objects_need_a_context_that_shares(run):
    text = "cl.EnqueueAcquireGLObjects(queue, 1, sizes(buffer(1)), 0, None, None)"
    [finding] = run.script(text, ["--check=api"]).findings
    assert re.search("shares with OpenGL|not provided by this driver", finding["message"])


# The driver's clFinish is the 48th entry of its table.
FAILING_FINISH = """
entry = ctypes.c_void_p.from_address(ctypes.c_size_t.from_address(queue).value + 47 * 8)
ctypes.CDLL(None).mprotect(ctypes.c_size_t(ctypes.addressof(entry) & -4096), 4096, 3)
def finish_with(code):
    stand_in, real = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: code), entry.value
    entry.value = ctypes.cast(stand_in, ctypes.c_void_p).value
    cl.Finish(queue)
    entry.value = real
"""


def test_failure_to_allocate_says_what_is_alive(run):
    outcome = run.script(
        FAILING_FINISH
        + "made = [cl.CreateBuffer(context, 0, size << 20, None, None) for size in (1, 5, 2)]\n"
        + "part(made[1], 0, 1 << 20), cl.ReleaseMemObject(made[2])\n"
        + "finish_with(CL_MEM_OBJECT_ALLOCATION_FAILURE)",
        ["--check=api"],
    )
    assert "2 memory objects of 6 MiB in all" in outcome.only("device-limit")["message"]
    assert "the largest, of 5242880 bytes, was made at" in outcome.errors


def test_refusal_of_an_object_that_only_its_dependent_keeps(run):
    outcome = run.script(
        FAILING_FINISH
        + "ok(cl.EnqueueMarkerWithWaitList(queue, 0, None, sizes(0)))\n"
        + "cl.ReleaseCommandQueue(queue), finish_with(CL_INVALID_COMMAND_QUEUE)",
        ["--check=api"],
    )
    assert "a queue that has been released" in outcome.only("invalid-handle")["message"]
    assert "its last reference was released at" in outcome.errors


def test_parameter_that_depends_on_the_drivers_macros(run):
    text = "kernel void k(\n#ifdef M_SQRT2_F\nint\n#else\nlong\n#endif\nn) {}"
    run.script(f"launch(kernel({text!r}), 1)", ["--check=api,bounds"]).assert_clean()


def test_objects_live_on_for_their_dependents_and_callbacks(run):
    outcome = run.script(
        """
        import threading
        called, event = threading.Event(), sizes(0)
        gate = cl.CreateUserEvent(context, None)
        ok(cl.EnqueueMarkerWithWaitList(queue, 1, sizes(gate), event))
        def look(handle, *_):
            show(cl.GetEventInfo(handle, CL_EVENT_COMMAND_TYPE, 4, ints(0), None))
            called.set()
        callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(look)
        ok(cl.SetEventCallback(event[0], CL_COMPLETE, callback, None))
        ok(cl.ReleaseEvent(event[0]))
        ok(cl.ReleaseContext(context))
        ok(cl.SetUserEventStatus(gate, CL_COMPLETE))
        ok(cl.Finish(queue))
        called.wait()""",
        ["--check=api"],
    )
    # Intel's driver refuses the event that it has just passed to the callback.
    severities = {0: [], -58: ["note"]}[outcome.shown[0]]
    assert ([f["severity"] for f in outcome.findings], outcome.status) == (severities, 0)
    assert "clsan kept the call" not in outcome.errors


def test_few_objects_at_exit_are_one_note(run):
    outcome = run.script("buffer(4)", ["--check=leak"])
    assert (outcome.only("leak")["severity"], outcome.status) == ("note", 0)
    assert "1 memory object of 16 bytes" in outcome.errors


def test_harmless_failures_are_notes(run):
    outcome = run.script(
        """
        assert cl.ReleaseMemObject(None) == CL_INVALID_MEM_OBJECT
        assert not cl.CreateKernel(built(source(SHIFT)), "_source", None)""",
        ["--check=api"],
    )
    assert ([f["severity"] for f in outcome.findings], outcome.status) == (["note"] * 2, 0)


def test_released_handle_is_not_taken_for_a_new_object(run):
    outcome = run.script(
        """
        old = buffer(1)
        ok(cl.ReleaseMemObject(old))
        for _ in range(500):
            cl.ReleaseMemObject(buffer(1))
        assert old not in [buffer(1) for _ in range(20)]
        cl.RetainMemObject(old)""",
        ["--check=api"],
    )
    assert "has been released" in outcome.only("invalid-handle")["message"]


def test_mappings_and_allocations_pile_up(run):
    outcome = run.script(
        """
        for _ in range(100):
            b = buffer(4)
            cl.EnqueueMapBuffer(queue, b, 1, CL_MAP_READ, 0, 16, 0, None, None, None)
            cl.ReleaseMemObject(b)
            cl.SVMAlloc(context, 0, 8, 0)
            cl.SVMFree(context, cl.SVMAlloc(context, 0, 8, 0))""",
        ["--check=leak"],
    )
    assert sorted(f["message"] for f in outcome.findings if f["severity"] == "warning") == [
        "100 SVM allocations of 800 bytes in all were made here and never freed",
        "100 mappings of 1600 bytes in all were made here and never unmapped",
    ]


TURNS = """
from concurrent.futures import ThreadPoolExecutor
k = kernel("kernel void k(int n) {}")
threads = [ThreadPoolExecutor(1), ThreadPoolExecutor(1)]
def give(who):
    threads[who].submit(set_arguments, k, who).result()
def go(who):
    threads[who].submit(launch, k).result()
"""


def test_threads_that_interleave_on_one_kernel(run):
    finding = run.script(TURNS + "give(0), give(1), go(0), go(1)", ["--check=api"]).only(
        "kernel-argument"
    )
    assert "both launches had one thread's value" in finding["message"]


def test_threads_that_take_turns_on_one_kernel(run):
    turns = "give(0), go(0), give(1), go(1), go(0), give(0), give(1), go(1)"
    run.script(TURNS + turns, ["--check=api"]).assert_clean()


def test_hostile_arguments_crash_no_call(run):
    outcome = run.program(
        sys.executable, TESTS / "hostile.py", "1", options=["--check=api,hazard,leak"]
    )
    assert outcome.output.splitlines()[-1] == "survived"
    assert "signal" not in outcome.errors
    called = {f"cl{line.split()[0]}" for line in outcome.output.splitlines()[:-1]}
    assert {finding["message"].split()[0] for finding in outcome.findings} >= called


def test_broken_rule_is_told_when_the_driver_crashes_on_it(run):
    use_faulty_driver(run, "launch-crash", word="fatal")
    text = 'k = kernel("kernel void k() { int fatal; }"); enqueue(k, size=(8,), group=(0,))'
    outcome = run.script(text, ["--check=api"])
    assert "a local size of 0" in outcome.findings[0]["message"], outcome.errors
    assert "never returned" in outcome.errors and "signal" in outcome.errors
