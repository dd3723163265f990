"""PyOpenCL under Windows Python. Its wheel has a loader of its own, under another name."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import INSTALLED, LIBRARIES, ROOT, WINE, native
from tools import need

PYTHON = LIBRARIES / "python" / "python.exe" if WINE else Path(sys.executable)

SCRIPT = '''import contextlib
import numpy as np
import pyopencl as cl

SOURCE = """
kernel void k(global int *out) {
    out[get_global_id(0) + 1] = 7;
}"""


@contextlib.contextmanager
def launched(queue, out):
    yield cl.Program(queue.context, SOURCE).build().k(queue, (4,), None, out)


queue = cl.CommandQueue(context := cl.create_some_context(False))
result = np.zeros(4, np.int32)
out = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=result)
with launched(queue, out):
    cl.enqueue_copy(queue, result, out)
print(*result)
'''


@pytest.fixture(autouse=True)
def windows_python(run):
    need("Python for Windows", PYTHON.exists())
    run.environment["PYTHONPATH"] = native(INSTALLED / "python")
    run.environment["PYTHONUTF8"] = "1"
    run.environment["PYOPENCL_CTX"] = "0"
    if WINE:
        # NumPy needs functions that Wine's own runtime lacks.
        run.environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"
        run.environment["WINEPATH"] += f";{native(PYTHON.parent / 'Library' / 'bin')}"


def test_a_kernels_finding_has_the_scripts_lines(run):
    (run.folder / "script.py").write_text(SCRIPT)
    outcome = run.program(PYTHON, "script.py")
    finding = outcome.only("out-of-bounds")
    assert (outcome.status, outcome.output, outcome.coverage) == (66, "0 7 7 7\n", (1, 1))
    assert (finding["source"][0]["file"], finding["source"][0]["line"]) == ("script.py", 7)
    own = [(at["file"], at["line"]) for at in finding["host"] if "package" not in at]
    assert own == [("script.py", 13), ("script.py", 19)]
    assert "made at script.py:18" in outcome.errors


def test_pytest_fails_the_faulty_tests(run):
    shutil.copytree(ROOT / "python" / "examples", run.folder, dirs_exist_ok=True)
    outcome = run.execute(PYTHON, "-m", "pytest", "-p", "clsan.pytest_plugin", "--clsan", "-rA")
    assert outcome.status == 1 and "--> test_faulty.py:15:9" in outcome.output, outcome
    assert set(re.findall(r"^([A-Z]+) (\S+)::", outcome.output, re.MULTILINE)) == {
        ("PASSED", "test_correct.py"),
        ("FAILED", "test_faulty.py"),
    }


def test_enable_needs_the_command(run):
    script = "import clsan; clsan.enable(); print(sum((clsan.findings() for _ in range(200)), []))"
    refused = run.execute(PYTHON, "-c", script)
    assert refused.status == 1 and "`clsan python script.py`" in refused.errors
    assert run.program(PYTHON, "-c", script).output == "[]\n"
