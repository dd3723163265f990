"""Each way in which a program comes to OpenCL, and what clsan says where it did not get in."""

import shutil

import pytest
from harness import INSTALLED, LIBRARIES, TESTS, compile_program

HERE = TESTS / "windows"
DRIVER = LIBRARIES / "driver"


def assert_got_in(outcome):
    found = [finding["kind"] for finding in outcome.findings if finding["kind"] != "leak"]
    assert (outcome.status, outcome.output, found) == (66, "0 7 7 7\n", ["out-of-bounds"]), outcome
    assert outcome.coverage == (1, 1)


def test_loader_that_is_opened_later(run):
    assert_got_in(run.program(compile_program(HERE / "loading.c"), "OpenCL.dll"))


@pytest.mark.quick
def test_loader_under_another_name(run):
    shutil.copy(DRIVER / "OpenCL.dll", run.folder / "compute-1a2b.dll")
    assert_got_in(run.program(compile_program(HERE / "loading.c"), ".\\compute-1a2b.dll"))


def test_loader_that_is_linked_into_the_program(run):
    program = compile_program(HERE / "loading.c", "-DLINKED_LOADER")
    assert_got_in(run.program(program, DRIVER / "intelocl64.dll"))


@pytest.mark.parametrize("how", ["system", "spawn", "plain", "suspended", "environment"])
def test_child(run, how):
    shutil.copy(run.launcher(), run.folder / "child.exe")
    assert_got_in(run.program(compile_program(HERE / "parent.c"), how, "child.exe"))


def test_batch_file(run):
    shutil.copy(run.launcher(), run.folder / "my child.exe")
    (run.folder / "run it.bat").write_bytes(b'@"my child.exe" %1\r\n')
    assert_got_in(run.program("run it.bat"))
    assert run.program("run it.bat", "5", options=["--error-exitcode=0"]).status == 5


def test_use_before_clsan_is_loaded_is_named(run):
    names = run.folder / "early.def"
    names.write_text("LIBRARY early.dll")
    early = compile_program(HERE / "loading.c", "-DEARLY", "-shared", str(names))
    library = shutil.copy(early, run.folder / "early.dll")
    text = """__declspec(dllimport) unsigned platform_count;
              int main(void) { return platform_count ? 0 : 1; }"""
    outcome = run.program(run.compile(text, str(library)))
    messages = [finding["message"] for finding in outcome.findings]
    assert outcome.status == 0 and any("used OpenCL as it was loaded" in m for m in messages)


@pytest.mark.parametrize("part", ["clsan-inject.dll", "clsan-layer.dll"])
def test_library_that_does_not_load_is_named(run, part):
    copy = run.folder / "copy"
    shutil.copytree(INSTALLED, copy, ignore=shutil.ignore_patterns("libclang.dll", "cl-*", "docs"))
    (copy / "lib/clsan" / part).write_bytes(b"What a virus scanner has left.")
    program = run.launcher("kernel void k(global int *out) {}")
    outcome = run.execute(copy / "bin/clsan.exe", "--fail-unchecked", program)
    assert (outcome.status, outcome.output) == (66, "0 1 2 3\n"), outcome
    assert f"it did not load {part}" in outcome.errors
