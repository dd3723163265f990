"""The host's lines and variables, from each sort of debug information."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import CASES, COMPILER, LIBRARIES, TESTS
from tools import need

HERE = TESTS / "windows"
CXX = COMPILER.replace("gcc", "g++")
# Clang does not find the folder of Debian's MinGW by itself.
RUNTIME = [f"-L{path}" for path in Path("/usr/lib/gcc/x86_64-w64-mingw32").glob("*-win32")]
VERSIONS = sorted(path.name[len("lld") :] for path in Path("/usr/bin").glob("lld-[0-9]*"))
CLANG = ["clang" + "".join(VERSIONS[-1:]), "--target=x86_64-w64-mingw32", "-fuse-ld=lld", *RUNTIME]
PDB = [*CLANG, "-g", "-gcodeview", "-Wl,--pdb="]


def build(run, source, compiler, *flags, name="host.exe"):
    """In the test's own folder, whose name is awkward."""
    need(compiler[0])
    shutil.copy(HERE / source, run.folder)
    headers = [f"-I{CASES}", f"-I{LIBRARIES / 'include'}"]
    libraries = [f"-L{LIBRARIES / 'lib'}", "-lOpenCL", "-static"]
    command = [*compiler, "-w", *headers, source, *flags, "-o", name, *libraries]
    subprocess.run(command, cwd=run.folder, check=True)
    return run.folder / name


def frames_of(run, program):
    """Each is a function, whether its line is the one marked with its name, and a module."""
    lines = (HERE / "lines.c").read_text().splitlines()
    found = []
    for frame in run.program(program).only("host-memory")["host"]:
        assert frame["file"] == ("lines.c" if frame["line"] else "")
        mark = lines[frame["line"] - 1].rpartition("/* ")[2][:-3] if frame["line"] else ""
        found.append((frame["function"], mark, frame["module"]))
    return found


@pytest.mark.parametrize(
    "compiler",
    [
        pytest.param([COMPILER, "-g", "-O2"], id="gcc", marks=pytest.mark.quick),
        pytest.param([COMPILER, "-g"], id="gcc-O0"),
        pytest.param([COMPILER, "-gdwarf-4", "-O2"], id="gcc-dwarf-4"),
        pytest.param([*CLANG, "-gdwarf-5", "-O2", "-ffunction-sections"], id="clang-dwarf-5"),
        pytest.param([*PDB, "-O2"], id="pdb"),
    ],
)
def test_each_frame_has_its_line(run, compiler):
    frames = frames_of(run, build(run, "lines.c", compiler))
    assert frames == [(name, name, "host.exe") for name in ("inner", "outer", "main")]


@pytest.mark.parametrize("compiler", [[COMPILER, "-g"], PDB], ids=["dwarf", "pdb"])
def test_a_dll_has_its_own_lines(run, compiler):
    build(run, "lines.c", compiler, "-DPART=1", "-shared", name="part.dll")
    frames = frames_of(run, build(run, "lines.c", [COMPILER, "-g"], "-DPART=2", "part.dll"))
    assert frames[1:] == [("outer", "outer", "part.dll"), ("main", "main", "host.exe")]


@pytest.mark.parametrize("level", ["-g", "-g0"])
def test_names_are_demangled(run, level):
    frames = frames_of(run, build(run, "lines.c", [CXX, level]))
    assert frames[-2][0] == "space::outer(setup, _cl_mem*, char const*)"
    assert frames[-1] == ("main", "main" if level == "-g" else "", "host.exe")


def test_a_stripped_dll_names_only_what_it_exports(run):
    build(run, "lines.c", [COMPILER, "-s"], "-DPART=1", "-shared", name="part.dll")
    frames = frames_of(run, build(run, "lines.c", [COMPILER, "-s"], "-DPART=2", "part.dll"))
    assert frames[:2] == [("outer", "", "part.dll"), ("", "", "host.exe")]


def test_a_damaged_pdb_gives_no_lines(run):
    program = build(run, "lines.c", PDB)
    program.with_suffix(".pdb").write_bytes(b"not a PDB")
    assert frames_of(run, program) == [("", "", "host.exe")] * 2


STATICS = [
    "21 bytes from byte 10 of the variable `grid`, which has 30",
    "17 bytes of the variable `pair`, which has 16",
    "29 bytes of the variable `counts`, which has 28",
]
LOCALS = [
    "37 bytes of the variable `local`, which has 36",
    "5 bytes of the variable `parameter`, which has 4",
]
# Clang keeps the parameter at the end of the frame.
FRAME = ["5 bytes on the stack, where the function's frame ends after 4"]


@pytest.mark.parametrize(
    ("compiler", "expected"),
    [
        pytest.param([COMPILER, "-g"], STATICS + LOCALS, id="gcc"),
        pytest.param([COMPILER, "-gdwarf-4", "-O2"], STATICS, id="gcc-O2"),
        pytest.param([*CLANG, "-gdwarf-5"], STATICS + FRAME, id="clang"),
        pytest.param(PDB, STATICS + FRAME, id="pdb"),
    ],
)
def test_a_variable_that_is_too_small_is_named(run, compiler, expected):
    program = build(run, "variables.c", compiler)
    run.program(program).assert_clean()
    messages = [finding["message"] for finding in run.program(program, "more").findings]
    assert messages == [f"clEnqueueWriteBuffer is given {words}" for words in expected]
