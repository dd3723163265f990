"""Programs that are hard to get into, or to follow."""

import os
import sys
from pathlib import Path

import pytest
from support import FAULT, TESTS, WRAPPER

OPTIONS = ["--check=-leak"]


@pytest.fixture(name="linked")
def library_with_its_own_loader(run):
    """Python that defines fill(items), which goes through that library."""
    vendors = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    vendor_file = min(vendors.glob("*.icd")) if vendors.is_dir() else vendors
    library = run.compile(TESTS / "linked_loader.c", "-shared", "-fPIC")
    return (
        "import ctypes\n"
        f"def fill(items): print(ctypes.CDLL({str(library)!r}).fill({bytes(vendor_file)!r}, items))\n"
    )


def test_loader_that_is_linked_in(run, linked):
    clean = run.program(sys.executable, "-c", f"{linked}fill(2); fill(2)", options=OPTIONS)
    clean.assert_clean()
    assert (clean.shown, clean.coverage) == ([42, 42], (2, 2))
    faulty = run.program(sys.executable, "-c", f"{linked}fill(3)", options=OPTIONS)
    assert faulty.only("out-of-bounds")["host"][0]["function"] == "fill"


def test_system_loader_after_one_that_is_linked_in(run, linked):
    outcome = run.script(f"{FAULT}; fill(2)", OPTIONS, before=f"{linked}fill(2)")
    assert outcome.only("out-of-bounds")["count"] == 1
    assert (outcome.shown, outcome.coverage) == ([42, 42], (3, 3))


def test_linked_loader_after_the_systems_is_said_to_be_unseen(run, linked):
    outcome = run.script("fill(2); launch(kernel(SHIFT), buffer(2))", OPTIONS, before=linked)
    assert "loader of its own" in outcome.only("unchecked")["message"]
    assert (outcome.shown, outcome.coverage) == ([42], (1, 1))


def test_reading_a_vendor_file_loads_no_driver(run):
    (run.folder / "loud.c").write_text('__attribute__((constructor)) void loud() { puts("1"); }')
    (run.folder / "loud.icd").write_text(
        str(run.compile(run.folder / "loud.c", "-shared", "-fPIC"))
    )
    assert run.program(sys.executable, "-c", "open('loud.icd').read()").output == ""


def test_library_that_needs_much_static_thread_local_storage(run):
    (run.folder / "large.c").write_text(
        '__thread char large[1 << 20] __attribute__((tls_model("initial-exec")));'
        "int last(void) { return large[sizeof large - 1]; }"
    )
    library = run.compile(run.folder / "large.c", "-shared", "-fPIC").rename(
        run.folder / "large.so"
    )
    (run.folder / "main.c").write_text(
        "int main(int count, char **words) { puts(words[1]); return 7 + last(); }"
    )
    outcome = run.program(run.compile(run.folder / "main.c", library), "a word")
    assert (outcome.status, outcome.output) == (7, "a word\n"), outcome.errors


@pytest.mark.skipif(bool(WRAPPER), reason="the sanitizer's malloc comes first")
def test_small_block_that_millions_follow(run):
    outcome = run.script(
        """
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p
        blocks = [libc.malloc(12) for _ in range(100)]
        ctypes.CDLL(crowd).crowd()
        for block in blocks:
            cl.EnqueueReadBuffer(queue, buffer(4), CL_TRUE, 0, 16, block, 0, None, None)""",
        ["--check=api"],
        before=f"crowd = {str(crowd(run))!r}",
    )
    assert outcome.only("host-memory")["count"] == 100


def crowd(run):
    (run.folder / "crowd.c").write_text(
        "#include <stdlib.h>\nvoid crowd(void) { for (int i = 0; i < 3000000; i++) malloc(40); }"
    )
    return run.compile(run.folder / "crowd.c", "-shared", "-fPIC", "-fno-builtin")
