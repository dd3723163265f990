"""The host's memory, under each of Windows' ways to get it."""

import pytest
from harness import TESTS, compile_program

# As test_blocks.py has them for Linux.
WAYS = {
    "end": "101 bytes of host memory, in a block that was allocated with 100",
    "rectangle": "clEnqueueReadBufferRect is given 3610 bytes",
    "frame": "1024 bytes on the stack",
    "freed": "in a block that has been freed",
    "pending": "is freed while clEnqueueReadBuffer may still be using it",
    "lent": "CL_MEM_USE_HOST_PTR memory has been freed",
    "text": "no NUL in the 5 bytes",
}
NAMES = ["-Daligned_alloc(alignment,size)=malloc(size)", "-Dmalloc_usable_size=_msize"]


def assert_faults(outcome, messages):
    assert (outcome.status, outcome.output) == (66, "done\n"), outcome.errors
    assert len(outcome.findings) == len(messages), outcome.errors
    for words, finding in zip(messages, outcome.findings, strict=True):
        assert finding["kind"] == "host-memory" and words in finding["message"], outcome.errors


def line_with(source, text):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("runtime", ["msvcrt", "ucrtbase"])
def test_a_runtimes_malloc(run, runtime):
    source = TESTS / "blocks.c"
    program = compile_program(source, *NAMES, f"-l{runtime}")
    assert f"{runtime}.dll".encode() in program.read_bytes()
    run.program(program).assert_clean()
    outcome = run.program(program, *WAYS)
    assert_faults(outcome, list(WAYS.values()))
    freed_at = line_with(source, 'if (is_wrong("freed"))') + 1
    assert f"it was freed at {source}:{freed_at}" in outcome.errors.replace("Z:", "")


def test_the_systems_heaps(run):
    source = TESTS / "windows" / "heaps.c"
    program = compile_program(source)
    run.program(program).assert_clean()
    outcome = run.program(program, "wrongly")
    messages = [
        "101 bytes of host memory, in a block that was allocated with 100",
        "201 bytes of host memory, in a block that was allocated with 200",
        "8 bytes of host memory, in a block that has been freed",
        "512 bytes of host memory from byte",
        "is freed while clEnqueueReadBuffer may still be using it",
        "16 bytes of host memory, in a block that has been freed",
    ]
    assert_faults(outcome, messages)
    assert f"heaps.c:{line_with(source, '/* freed */')}" in outcome.errors


def test_early_use_of_a_result_is_said_to_be_unchecked(run):
    text = (TESTS / "windows" / "launcher.c").read_text()
    program = run.launcher("kernel void k(global int *out) {}")
    assert "not checked" not in run.program(program).errors
    text = text.replace("CL_TRUE", "CL_FALSE").replace("printf(", "clFinish(s.queue), printf(")
    outcome = run.program(run.compile(text))
    outcome.assert_clean()
    assert outcome.report["no_watchpoints"] and "clsan: not checked: whether" in outcome.errors
