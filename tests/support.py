"""Runs clsan, and gives what it printed and reported."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from outcome import Outcome
from tools import need

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
DOCS, STORED, CASES = ROOT / "docs", TESTS / "stored", TESTS / "cases"
BUILD = Path(os.environ.get("CLSAN_BUILD", ROOT / "build")).resolve()
CLSAN = BUILD / "bin" / "clsan"
SETTINGS = (BUILD / "CMakeCache.txt").read_text()
SANITIZES_THREADS = "CLSAN_SANITIZE_THREADS:BOOL=ON" in SETTINGS
LIMIT_S = int(os.environ.get("CLSAN_TEST_SECONDS", "180"))

# One fault: the last work-item writes one element too far.
SHIFT = "kernel void k(global int *out) { out[get_global_id(0) + 1] = 7; }"
FAULT = "launch(kernel(SHIFT), buffer(1))"


def sanitizer_runtime():
    """A sanitized layer needs its runtime in the program before any other library."""
    if "CLSAN_SANITIZE:BOOL=ON" in SETTINGS:
        library, options = "libasan.so", 'ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"'
    elif SANITIZES_THREADS:
        # It cannot see the atomics that order the driver's and Python's own accesses.
        library, options = "libtsan.so", "TSAN_OPTIONS=ignore_noninstrumented_modules=1"
        options += ":report_thread_leaks=0"  # the driver's
        options += " GLIBC_TUNABLES=glibc.rtld.optional_static_tls=1048576"
    else:
        return []
    found = subprocess.check_output(["cc", f"-print-file-name={library}"], text=True).strip()
    return ["sh", "-c", f'LD_PRELOAD="{found}:$LD_PRELOAD" {options} exec "$@"', "sh"]


WRAPPER = sanitizer_runtime()


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {**os.environ, "PYTHONPATH": str(TESTS), "PYTHONDONTWRITEBYTECODE": "1"}
        # Values cost a compilation for each faulty kernel. The tests of them take this away.
        self.environment.setdefault("CLSAN_OPTIONS", "--no-values")
        # The scripts of host.py stand for hosts in any language.
        self.environment["CLSAN_NO_PYTHON"] = "1"

    def execute(self, *command, report=None, cwd=None):
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=LIMIT_S,
            check=False,
        )
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        parsed = json.loads(report.read_text()) if report else None
        return Outcome(done.returncode, done.stdout, done.stderr, parsed)

    def clsan(self, *arguments):
        return self.execute(CLSAN, *arguments)

    def subcommand(self, name, *arguments, clsan=CLSAN):
        """Runs `clsan NAME`, and reads what it writes with --json."""
        report = self.folder / f"{name}-result.json"
        return self.execute(clsan, name, f"--json={report}", *arguments, report=report)

    def program(self, *command, options=(), cwd=None):
        report = self.folder / "report.json"
        return self.execute(
            CLSAN, f"--json={report}", *options, "--", *WRAPPER, *command, report=report, cwd=cwd
        )

    def script_command(self, text, before=""):
        path = self.folder / "script.py"
        path.write_text(f"{before}\nfrom host import *\nSHIFT = {SHIFT!r}\n{textwrap.dedent(text)}")
        return sys.executable, path

    def script(self, text, options=("--check=bounds",), before=""):
        return self.program(*self.script_command(text, before), options=options)

    def natively(self, text):
        return self.execute(*self.script_command(text))

    def compile(self, source, *flags):
        program, libraries = self.folder / "program", ["-lOpenCL", "-lm", "-pthread"]
        if SANITIZES_THREADS:
            libraries.append("-fsanitize=thread")
        subprocess.run(
            ["cc", "-g", "-w", f"-I{CASES}", source, *flags, "-o", program, *libraries], check=True
        )
        return program

    def example(self, statements):
        """A C program that runs these statements after the set-up of example.c."""
        (self.folder / "example.inc").write_text(statements)
        return self.compile(TESTS / "example.c", f"-I{self.folder}", "-DEXAMPLE")

    def copy_of_clsan(self, name):
        """A folder with bin/ and lib/, whose parts a test may replace."""
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, self.folder / name / part, dirs_exist_ok=True)
        return self.folder / name

    def use_pyopencl(self):
        """A sanitizer's runtime must find, at its start, the library that its exceptions need."""
        need("pyopencl")
        if WRAPPER:
            self.environment["LD_PRELOAD"] = "libstdc++.so.6"
            self.environment["ASAN_OPTIONS"] = "verify_asan_link_order=0"

    def use_empty_cache(self):
        """Gives the folder of clsan's cache, which no other test then shares."""
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        return self.folder / "cache" / "clsan"
