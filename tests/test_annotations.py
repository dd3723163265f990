"""include/clsan.h."""

import subprocess

import pytest
from preprocessors import CLANG
from support import ROOT, TESTS
from tools import need

INCLUDE = f"-I{ROOT / 'include'}"


def notes_of(finding):
    return [note["text"] for note in finding["detail"]["notes"]]


def test_pools_names_and_races(run):
    program = run.compile(TESTS / "annotated.c", INCLUDE, "-no-pie", "-fno-pie")
    assert run.execute(program).output == "0\n"
    for memory in ("buffer", "svm"):
        outcome = run.program(program, memory)
        found = {finding["kernel"]: finding for finding in outcome.findings}
        assert (outcome.output, len(outcome.findings)) == ("1\n", 4), outcome.errors
        assert {kernel: finding["kind"] for kernel, finding in found.items()} == {
            "overrun": "out-of-bounds",
            "returned": "out-of-bounds",
            "stale": "uninitialized-read",
            "racing": "data-race",
        }
        assert found["overrun"]["count"] == 1
        assert "`p` is a block of 28 bytes, which a pool handed out at" in notes_of(
            found["overrun"]
        )
        assert "`p` is a block that its pool took back at" in notes_of(found["returned"])
        named = [k for k in found if 'the program calls it "100% weights"' in notes_of(found[k])]
        assert named == ["overrun", "returned"]


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_header_compiles_cleanly_and_can_be_switched_off(run, language):
    need(language[0])
    text = "#include <clsan.h>\nint main(void) { clsan_buffer_name(0, 0); return 0; }\n"
    flags = [INCLUDE, "-DCL_TARGET_OPENCL_VERSION=120", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    for more in (["-lOpenCL"], ["-DCLSAN_DISABLE"]):
        command = [*language, *flags, "-", *more, "-o", run.folder / "program"]
        subprocess.run(command, input=text, text=True, check=True)
        assert run.execute(run.folder / "program").status == 0


def test_header_looks_for_clsan_as_msvc_compiles_it(run):
    """Clang stands in for MSVC, and two lines for its C library."""
    (run.folder / "stdlib.h").write_text("#include <stddef.h>\nchar *getenv(const char *);\n")
    (run.folder / "CL").symlink_to("/usr/include/CL")
    (run.folder / "a.c").write_text(
        "#include <clsan.h>\nint f(void) { return clsan_is_present(); }"
    )
    flags = [
        "--target=x86_64-pc-windows-msvc",
        "-ffreestanding",
        "-mno-sse",
        "-mno-mmx",
        "-isystem.",
    ]
    warnings = ["-DCL_TARGET_OPENCL_VERSION=120", "-Wall", "-Wextra", "-Werror"]
    outcome = run.execute(CLANG, *flags, *warnings, INCLUDE, "-S", "-emit-llvm", "-o-", "a.c")
    assert "@clGetExtensionFunctionAddressForPlatform" in outcome.output, outcome.errors
