"""Runs the Windows build: under Wine, or on Windows itself. docs/building.md has the variables."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

from outcome import Outcome
from tools import need

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
CASES, STORED = TESTS / "cases", TESTS / "stored"
BUILD = Path(os.environ.get("CLSAN_BUILD", ROOT / "build")).resolve()
LIBRARIES = Path(os.environ.get("CLSAN_WINDOWS_LIBRARIES", BUILD / "windows-libraries")).resolve()
LIMIT_S = int(os.environ.get("CLSAN_TEST_SECONDS", "180"))
WINE = [] if sys.platform == "win32" else ["wine"]
COMPILER = "x86_64-w64-mingw32-gcc" + ("-win32" if WINE else "")

# It has a space, and letters that no one legacy code page has.
AWKWARD_NAME = "zoë 日本"
UNPACKED = BUILD / "windows-tests" / AWKWARD_NAME
INSTALLED = Path(os.environ.get("CLSAN_WINDOWS_BUILD", UNPACKED)).resolve()
CLSAN = INSTALLED / "bin" / "clsan.exe"
PROGRAMS = BUILD / "windows-tests" / "programs"

# One fault: the last work-item writes one element too far.
SHIFT = "kernel void k(global int *out) { out[get_global_id(0) + 1] = 7; }"


def native(path):
    """The path as a Windows program knows it."""
    return "Z:" + str(path).replace("/", "\\") if WINE and Path(path).is_absolute() else str(path)


def linux_part(name):
    """A file of the Linux build, for the tests that need both."""
    need("the Linux build", (BUILD / name).exists())
    return BUILD / name


def compile_program(source, *flags, compiler=COMPILER):
    """Gives the program of a source file. A flag that is a Path is a folder of headers."""
    folders = [flag for flag in flags if isinstance(flag, Path)] + [CASES, ROOT / "include"]
    words = [flag for flag in flags if not isinstance(flag, Path)]
    files = [source, *(header for folder in folders for header in sorted(folder.glob("*.h")))]
    key = hashlib.sha256(repr([compiler, words, [file.read_bytes() for file in files]]).encode())
    program = PROGRAMS / f"{source.stem}-{key.hexdigest()[:16]}.exe"
    if not program.exists():
        draft = program.with_name(f"draft-{os.getpid()}.exe")
        includes = [f"-I{folder}" for folder in [*folders, LIBRARIES / "include"]]
        libraries = [f"-L{LIBRARIES / 'lib'}", "-static", "-lOpenCL", "-lpthread"]
        subprocess.run(
            [compiler, "-gdwarf-4", "-w", *includes, source, *words, "-o", draft, *libraries],
            check=True,
        )
        draft.replace(program)
    return program


@contextlib.contextmanager
def captured():
    """Gives a pipe, and a function for what was written to it. That does not wait long for the
    pipe's end, since a service that Wine starts on demand may keep it open."""
    (reader, writer), data = os.pipe(), bytearray()

    def drain():
        while block := os.read(reader, 1 << 16):
            data.extend(block)
        os.close(reader)

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        yield writer, lambda: data.decode(errors="replace").replace("\r\n", "\n")
    finally:
        os.close(writer)
        thread.join(5)


class Runner:
    """An argument that is a Path becomes a Windows path. Output has its lines end in LF."""

    def __init__(self, folder):
        self.folder = folder
        # Values cost a compilation for each faulty kernel.
        self.environment = {"CLSAN_OPTIONS": "--no-values", **os.environ}

    def execute(self, *command, report=None, cwd=None, typed=""):
        with captured() as (output, read_output), captured() as (errors, read_errors):
            status = subprocess.run(
                [*WINE, *(native(word) if isinstance(word, Path) else word for word in command)],
                cwd=cwd or self.folder,
                env=self.environment,
                input=typed.encode(),
                stdout=output,
                stderr=errors,
                timeout=LIMIT_S,
                check=False,
            ).returncode
        printed = read_output(), read_errors()
        assert not report or report.exists(), f"status {status}\n{printed[1]}"
        return Outcome(status, *printed, json.loads(report.read_bytes()) if report else None)

    def clsan(self, *arguments, **how):
        return self.execute(CLSAN, *arguments, **how)

    def subcommand(self, name, *arguments):
        """Runs `clsan NAME`, and reads what it writes with --json."""
        report = self.folder / f"{name}-result.json"
        return self.clsan(name, f"--json={native(report)}", *arguments, report=report)

    def program(self, *command, options=(), cwd=None):
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        arguments = [f"--json={native(report)}", *options, "--", *command]
        return self.clsan(*arguments, report=report, cwd=cwd)

    def compile(self, text, *flags, name="host.c", compiler=COMPILER):
        """Gives the program of this text, which may include case.h and clsan.h."""
        source = self.folder / name
        source.write_bytes(text.encode())
        return compile_program(source, *flags, compiler=compiler)

    def launcher(self, kernel=SHIFT):
        """Gives launcher.c's program, and leaves its kernel in this test's folder."""
        (self.folder / "kernel.cl").write_bytes(kernel.encode())
        return compile_program(TESTS / "windows" / "launcher.c")


def unpack():
    archives = sorted(BUILD.glob("clsan-*-windows-x64.zip"), key=os.path.getmtime)
    assert archives, f"{BUILD} has no zip; `make windows` makes it"
    shutil.rmtree(UNPACKED, ignore_errors=True)
    with zipfile.ZipFile(archives[-1]) as archive:
        archive.extractall(UNPACKED)


def prepare():
    """Once, before all tests."""
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    if INSTALLED == UNPACKED.resolve():
        unpack()
    if WINE:
        # Wine would else start its services anew for each program.
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in ("wineserver -p30", "wine cmd /c exit"):
            subprocess.run(command.split(), **nowhere, start_new_session=True, check=False)
    # Wine's own loader would lead to Linux's drivers, and all would seem well.
    named = Runner(BUILD).execute(compile_program(TESTS / "windows" / "platform.c"))
    assert named.output.startswith("Intel(R) OpenCL") and "WINDOWS" in named.output, named
