"""The hints of findings about the host's calls come from each finding's own facts."""

import pytest
from null_driver import on_null_driver
from rules import SETUP
from support import Runner

READ = "cl.EnqueueReadBuffer(queue, {}, 1, {}, {}, {}, *END)"
RANGE = "cl.EnqueueNDRangeKernel(queue, k, 2, None, sizes({}), {}, *END)"
FAILS = (
    "answer(CL_PROGRAM_BUILD_STATUS, ints(CL_BUILD_ERROR)); answer(CL_PROGRAM_BUILD_LOG, {!r}); "
)
FAILS += "refuse('BuildProgram', CL_BUILD_PROGRAM_FAILURE); cl.BuildProgram(source({!r}), 0, None, "
FAILS += "{!r}, None, None)"
EMPTY = "kernel void k() {}"
LONG = f"error: {'very ' * 200}long"
NOTES = "".join(f"\nnote: candidate {'abcdefghijklmnopqrst'[:n]}" for n in range(20))

# A statement, and a part of its hint; or no hint. No two have the same words in their messages.
HINTS = {
    "make(0, -4)": "`size` is absurdly large: it is the negative number -4",
    "shared(0xFFFFFFF8)": "`size` is very large, and has the bits of the negative int -8",
    "mapped(b, size=ctypes.addressof(mmapped))": "`size` is absurdly large: it is the address 0x7",
    RANGE.format("1 << 62, 4", None): "`global_work_size[0]` is absurdly large (0x40000",
    RANGE.format("512, 1", "sizes(8 + (1 << 32), 1)"): "its two halves are 8 and 1",
    "paint(width=-1)": "the negative number -1",
    READ.format("b", 0, 128, "data"): "exactly 4 times the buffer's",
    "cl.EnqueueWriteBuffer(queue, b, 1, 4, 32, data, *END)": "after the offset, 28 bytes are left",
    "cl.EnqueueFillBuffer(queue, b, data, 4, 8, 28, *END)": "that is 4 bytes too many",
    READ.format("b", 0, 32, "mapped(buffer(16), CL_MAP_WRITE)"): "map 32 bytes of it, and not 8",
    "cl.EnqueueWriteBuffer(queue, b, 1, 0, 32, mapped(buffer(3)), *END)": "ends 12 bytes after",
    "pixels(paint(width=2, height=3), region=sizes(3, 2, 1))": "width and height swapped",
    "cl.SetKernelArg(k, 1, 8, data)": "the type for `n` is cl_int",
    "cl.RetainMemObject(sizes(b))": "leave out the `&`",
    "refuse('BuildProgram', CL_INVALID_BUILD_OPTIONS); build('-w -fast')": "not have `-fast`",
    FAILS.format("", EMPTY, ""): "Clang finds no error",
    FAILS.format(
        "error: /t.cl:1:20 <Spelling=<command line>:5:20>: digit",
        "constant float x = G;",
        "-DG=0,9",
    ): "decimal",
    FAILS.format(f"{LONG}{NOTES}", EMPTY, ""): "",
    "cl.Finish(None)": "",
    "cl.RetainEvent(64)": "",
    READ.format("b", 0, 4, None): "",
}


@pytest.fixture(name="outcome", scope="module")
def make_each_mistake(tmp_path_factory):
    """The error after each ends its wait for a second try."""
    run = Runner(tmp_path_factory.mktemp("hints"))
    run.environment["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache")
    start = f"{SETUP}\nmmapped = ctypes.c_char.from_buffer(mmap.mmap(-1, 1))"
    return on_null_driver(run, "".join(f"{s}\ncl.Flush(None); reset()\n" for s in [start, *HINTS]))


def test_hints(outcome):
    assert len(outcome.findings) == len(HINTS) + 1, outcome.errors
    for (statement, words), finding in zip(HINTS.items(), outcome.findings[1:], strict=True):
        assert words in finding["hint"] if words else not finding["hint"], statement


def test_a_mapping_is_named_with_its_buffer(outcome):
    assert "= that memory is a mapping of 8 bytes of a buffer, made at" in outcome.errors
    assert "= that buffer has 64 bytes, and was made at" in outcome.errors


def test_a_compilers_message_is_whole(outcome):
    assert f"clBuildProgram failed: {LONG}\n" in outcome.errors
    assert "log: <source>:1:20: digit\n" in outcome.errors
    assert outcome.errors.count("log: note: candidate") == 20
