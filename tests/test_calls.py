"""The rules of the host's calls: each is broken once, and kept once."""

import re
import shutil
import sys

import pytest
from faulty_driver import use_faulty_driver
from null_driver import on_null_driver, use_null_driver
from rules import FAMILIES, SETUP
from support import BUILD, ROOT, TESTS, Runner

# An error that ends the wait of a failure for a second try. Its repeats are merged.
PARTITION = "cl.Flush(None)"


def rules_of(family):
    """Each is the wrong statement, the right one, the kind, and a part of the message."""
    for statement, verdict in re.findall(r"(?m)^(\S.*)\n +(.*)$", FAMILIES[family]):
        wrong, right = (
            re.sub(r"<<(?! )(.*?) \|\| (.*?)>>", part, statement) for part in (r"\1", r"\2")
        )
        assert wrong != right, statement
        yield (wrong, right, *verdict.split(": ", 1))


def kept_rules():
    return [f"{rule[1]}\nreset()" for family in FAMILIES for rule in rules_of(family)]


@pytest.fixture(name="broken", scope="module")
def break_each_family(tmp_path_factory):
    """What clsan says when each rule of a family is broken in turn."""
    outcomes = {}
    for family in FAMILIES:
        run = Runner(tmp_path_factory.mktemp(family))
        run.environment["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache")
        statements = [f"{rule[0]}\n{PARTITION}\nreset()" for rule in rules_of(family)]
        outcomes[family] = on_null_driver(run, "\n".join([SETUP, PARTITION, *statements]))
    return outcomes


@pytest.mark.parametrize("family", FAMILIES)
def test_broken_rules(broken, family):
    rules, outcome = list(rules_of(family)), broken[family]
    assert "signal" not in outcome.errors and "Traceback" not in outcome.errors, outcome.errors
    for (statement, _, kind, words), finding in zip(rules, outcome.findings[1:], strict=False):
        assert words in finding["message"], statement
        assert (finding["kind"], finding["severity"]) == (kind, "error"), statement
    assert (len(outcome.findings), outcome.status) == (len(rules) + 1, 66)


def test_kept_rules(run):
    on_null_driver(run, "\n".join([SETUP, *kept_rules()])).assert_clean()


def test_what_nvidias_driver_crashes_on_gets_another_form(run):
    calls = "cl.CreateSamplerWithProperties(context, None, None)\n"
    calls += "cl.EnqueueNDRangeKernel(queue, k, 1, None, None, None, *END)"
    outcome = on_null_driver(
        run, f"{SETUP}\n{calls}\nanswer(CL_DEVICE_VENDOR_ID, ints(0x10DE))\n{calls}"
    )
    assert [(f["kind"], f["count"]) for f in outcome.findings] == [("non-portable", 1)] * 2


def test_kept_rules_are_right_to_a_real_driver(run):
    left_out = r"\b(pass|answer|intercept|other_device|CreateFromGLBuffer)\b"
    asked = "show([query(cl.GetDeviceInfo, device, name) & bit for name, bit in {}])"
    abilities = {
        "NativeKernel": "(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL)",
        "FINE_GRAIN_BUFFER": "(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_ATOMICS)",
    }
    has = run.natively(asked.format(f"[{', '.join(abilities.values())}]")).shown[0]
    left_out += "".join(f"|{word}" for word, bit in zip(abilities, has, strict=True) if not bit)
    statements = [statement for statement in kept_rules() if not re.search(left_out, statement)]
    # NVIDIA's driver will not launch a kernel with a buffer where it has had an SVM pointer.
    fresh = "def reset_driver(): global k; k = cl.CreateKernel(program, 'k', None)"
    run.script("\n".join([fresh, SETUP, *statements]), ["--check=api"]).assert_clean()


def message_formats():
    """That of each rule in src/layer/api, as a pattern."""
    place = {"MISTAKE": 2, "FATAL_MISTAKE": 2, "PAST_LIMIT": 2, "WITHHOLD": 4, "violation": 4}
    for path in sorted((ROOT / "src/layer/api").glob("*.c")):
        tokens = re.findall(r'"(?:\\.|[^"\\])*"|/\*.*?\*/|\'.+?\'|\w+|\S', path.read_text(), re.S)
        for start in (i for i, token in enumerate(tokens) if token in place):
            depth, index, text = 0, 0, ""
            for token in tokens[start + 1 :]:
                depth += (token == "(") - (token == ")")
                index += token == "," and depth == 1
                if token[0] == '"' and index == place[tokens[start]]:
                    text += token[1:-1]
                if not depth:
                    break
            if text:
                yield ".*".join(map(re.escape, re.split(r"%[#.*lzt]*[dusxp]", text)))


# These depend on the host's stack and on its allocator: test_blocks.py has them.
IN_C_ONLY = ("on the stack", "with no NUL", "are left in")


def test_every_rule_has_an_example(broken):
    messages = {
        f["message"].split(" ", 1)[1] for outcome in broken.values() for f in outcome.findings
    }
    formats = [
        text for text in message_formats() if not any(re.escape(w) in text for w in IN_C_ONLY)
    ]
    assert len(formats) > 150
    assert [text for text in formats if not any(re.fullmatch(text, m) for m in messages)] == []


@pytest.mark.parametrize(
    ("driver", "outcome"),
    [
        ("pass", "this driver let it pass; the specification asks for CL_INVALID_BUFFER_SIZE"),
        ('refuse("CreateBuffer", CL_INVALID_VALUE)', "the driver returned CL_INVALID_VALUE (-30)"),
    ],
    ids=["accepting", "refusing"],
)
def test_broken_rule_goes_to_the_driver_whose_answer_stands(run, driver, outcome):
    result = on_null_driver(
        run,
        f"""
        {driver}
        made = cl.CreateBuffer(context, 0, 0, None, status := ints(1))
        show([bool(made), status[0]])""",
    )
    assert "is given a size of 0" in result.only("api-error")["message"]
    assert outcome in result.errors
    assert result.shown == [[True, 0] if driver == "pass" else [False, -30]]


def test_withheld_call_never_reaches_the_driver(run):
    outcome = on_null_driver(
        run,
        """
        intercept("CreateBuffer", lambda: show("reached"))
        made = cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, None, status := ints(1))
        show([made, status[0]])""",
    )
    assert outcome.shown == [[None, -37]]
    assert "clsan kept the call from the driver, and returned CL_INVALID_HOST_PTR" in outcome.errors


def test_function_that_is_fetched_by_name_reaches_its_platforms_own(run):
    outcome = on_null_driver(
        run,
        """
        address = cl.GetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR")
        create = ctypes.CFUNCTYPE(*[ctypes.c_void_p] * 5)(address)
        refuse("CreateProgramWithILKHR", CL_INVALID_BINARY)
        for _ in range(2):
            show([bool(create(context, b"12345678", 8, status := ints(1))), status[0]])""",
        "leak",
    )
    assert outcome.shown == [[False, -42], [True, 0]]
    assert "1 program, made at" in outcome.errors


def test_probes_draw_nothing(run):
    outcome = on_null_driver(
        run,
        """
        refuse("GetDeviceIDs", CL_INVALID_DEVICE_TYPE)
        refuse("GetCommandQueueInfo", CL_INVALID_COMMAND_QUEUE)
        assert cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, sizes(0), None)
        assert cl.GetCommandQueueInfo(queue, CL_QUEUE_SIZE, 8, sizes(0), None)
        assert cl.GetDeviceInfo(device, 0x7777, 8, sizes(0), None)""",
    )
    outcome.assert_clean()


def test_failure_with_a_fallback_is_a_note(run):
    outcome = on_null_driver(
        run,
        """
        refuse("BuildProgram", CL_BUILD_PROGRAM_FAILURE)
        assert cl.BuildProgram(source("kernel void k() { vendor_only; }"), 0, None, "", None, None)
        built(source(SHIFT))""",
    )
    assert (outcome.only("build-error")["severity"], outcome.status) == ("note", 0)


def test_ignored_failure_comes_before_its_symptom(run):
    outcome = on_null_driver(
        run,
        """
        refuse("CreateBuffer", CL_INVALID_BUFFER_SIZE)
        cl.RetainMemObject(cl.CreateBuffer(context, 0, 1 << 50, None, None))""",
    )
    assert [finding["kind"] for finding in outcome.findings] == ["device-limit", "invalid-handle"]
    assert "gave NULL (clCreateBuffer asks for 1125899906842624 bytes" in outcome.errors


def test_failure_to_allocate_says_what_is_alive(run):
    outcome = on_null_driver(
        run,
        """
        made = [cl.CreateBuffer(context, 0, size << 20, None, None) for size in (1, 5, 2)]
        part(made[1], 0, 1 << 20), cl.ReleaseMemObject(made[2])
        refuse("Finish", CL_MEM_OBJECT_ALLOCATION_FAILURE), cl.Finish(queue)""",
    )
    assert "2 memory objects of 6 MiB in all" in outcome.only("device-limit")["message"]
    assert "the largest, of 5242880 bytes, was made at" in outcome.errors


def test_failure_that_the_program_asked_for_is_a_note(run):
    outcome = on_null_driver(
        run,
        """
        ok(cl.SetUserEventStatus(gate := cl.CreateUserEvent(context, None), -1))
        refuse("WaitForEvents", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        cl.WaitForEvents(1, sizes(gate))""",
    )
    assert (outcome.only("api-error")["severity"], outcome.status) == ("note", 0)


def test_query_goes_on_with_the_room_that_its_answer_needs(run):
    outcome = on_null_driver(
        run,
        """
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p
        ok(cl.GetDeviceInfo(device, CL_DEVICE_NAME, 1024, name := libc.malloc(24), None))
        show(ctypes.string_at(name).decode())""",
    )
    assert "1024 bytes of host memory" in outcome.only("host-memory")["message"]
    assert outcome.shown == ["null device"]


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
    outcome = on_null_driver(run, "buffer(4)", "leak")
    assert (outcome.only("leak")["severity"], outcome.status) == ("note", 0)
    assert "1 memory object of 16 bytes" in outcome.errors


def test_harmless_failures_are_notes(run):
    outcome = on_null_driver(
        run,
        """
        assert cl.ReleaseMemObject(None) == CL_INVALID_MEM_OBJECT
        refuse("CreateKernel", CL_INVALID_KERNEL_NAME)
        assert not cl.CreateKernel(built(source(SHIFT)), "_source", None)""",
    )
    assert ([f["severity"] for f in outcome.findings], outcome.status) == (["note"] * 2, 0)


def test_released_handle_is_not_taken_for_a_new_object(run):
    outcome = on_null_driver(
        run,
        """
        old = buffer(1)
        ok(cl.ReleaseMemObject(old))
        for _ in range(500):
            cl.ReleaseMemObject(buffer(1))
        assert old not in [buffer(1) for _ in range(20)]
        cl.RetainMemObject(old)""",
    )
    assert "has been released" in outcome.only("invalid-handle")["message"]


def test_mappings_and_allocations_pile_up(run):
    outcome = on_null_driver(
        run,
        """
        for _ in range(100):
            b = buffer(4)
            cl.EnqueueMapBuffer(queue, b, 1, CL_MAP_READ, 0, 16, 0, None, None, None)
            cl.ReleaseMemObject(b)
            cl.SVMAlloc(context, 0, 8, 0)
            cl.SVMFree(context, cl.SVMAlloc(context, 0, 8, 0))""",
        "leak",
    )
    assert sorted(f["message"] for f in outcome.findings if f["severity"] == "warning") == [
        "100 SVM allocations of 800 bytes in all were made here and never freed",
        "100 mappings of 1600 bytes in all were made here and never unmapped",
    ]


EMPTY = "k = kernel('kernel void k() {{}}'); {}; enqueue(k, size={})"


def test_launch_of_nothing_is_not_portable(run):
    finding = on_null_driver(run, EMPTY.format("pass", (16, 0)), "api,portability").only(
        "non-portable"
    )
    assert "a global size of 0 in dimension 1" in finding["message"]
    assert (finding["severity"], finding["kernel"]) == ("warning", "k")


def test_launch_of_something_is_portable(run):
    on_null_driver(run, EMPTY.format("pass", (16, 1)), "api,portability").assert_clean()


def test_launch_of_nothing_that_is_refused_is_only_an_error(run):
    refusal = "refuse('EnqueueNDRangeKernel', CL_INVALID_GLOBAL_WORK_SIZE)"
    outcome = on_null_driver(run, EMPTY.format(refusal, (16, 0)), "api,portability")
    assert "is given 0 for the global size" in outcome.only("api-error")["message"]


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
    finding = on_null_driver(run, TURNS + "give(0), give(1), go(0), go(1)").only("kernel-argument")
    assert "both launches had one thread's value" in finding["message"]


def test_threads_that_take_turns_on_one_kernel(run):
    turns = "give(0), go(0), give(1), go(1), go(0), give(0), give(1), go(1)"
    on_null_driver(run, TURNS + turns).assert_clean()


MANY_THREADS = BUILD / "tests" / "driver" / "many-threads"


def test_many_threads_that_keep_the_rules(run):
    use_null_driver(run)
    outcome = run.program(MANY_THREADS, options=["--check=api,hazard,leak"])
    outcome.assert_clean()
    assert outcome.shown == [8 * 200]


def test_many_threads_that_race(run):
    use_null_driver(run)
    outcome = run.program(MANY_THREADS, "race", options=["--check=api,hazard,leak"])
    assert "writes bytes 0 to 127 of a buffer" in outcome.only("host-race")["message"]


def test_generated_code_is_fresh(run):
    outcome = run.execute(sys.executable, ROOT / "scripts" / "generate_calls.py", "--check")
    assert (outcome.status, outcome.errors) == (0, "")


@pytest.mark.parametrize(
    ("row", "changed", "stale"),
    [
        ("clCreateKernel required=kernel_name", "clCreateKernel", "call/functions.gen.c"),
        ("clUnloadCompiler unhooked", "", "inject/functions.gen.h"),
    ],
    ids=["dispatcher", "exports"],
)
def test_generated_code_is_stale_once_a_row_changes(run, row, changed, stale):
    folder = shutil.copytree(ROOT / "src/layer/call", run.folder / "call")
    rows = folder / "functions.txt"
    rows.write_text(rows.read_text().replace(row, changed))
    script = ROOT / "scripts" / "generate_calls.py"
    outcome = run.execute(sys.executable, script, "--check", f"--folder={folder}")
    assert outcome.status == 1 and f"{stale} is stale" in outcome.errors


def test_findings_without_a_key_stay_apart_on_an_interpreters_one_stack(run):
    text = """
        for size in 1 << 50, 1 << 51:
            cl.SVMAlloc(context, CL_MEM_READ_WRITE, size, 0)
            cl.SVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0)"""
    outcome = run.script(text, ["--check=api", "--as-device=nvidia-h200"])
    keyless = [f for f in outcome.findings if re.search("in one buffer|H200 lacks", f["message"])]
    assert [(f["message"].split()[1], f["count"]) for f in keyless] == [("asks", 2), ("needs", 2)]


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
    text = 'k = kernel("kernel void k() { int fatal; }"); enqueue(k, size=(8,), group=(3,))'
    outcome = run.script(text, ["--check=api"])
    assert "does not divide" in outcome.findings[0]["message"], outcome.errors
    assert "never returned" in outcome.errors and "signal" in outcome.errors
