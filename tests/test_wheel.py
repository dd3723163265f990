"""The wheel that CLSAN_WHEEL names, installed from the package index as a user would."""

import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import BUILD, ROOT, Runner
from tools import need

WHEEL = os.environ.get("CLSAN_WHEEL", "")
FAULTS = {
    "test_guard_that_is_off_by_one": ("test_faulty.py:15:9", "test_faulty.py:22"),
    "test_overrun_inside_a_pools_block": ("test_faulty.py:15:9", "test_faulty.py:29"),
    "test_kernel_from_a_file": ("smooth.cl:5:23", "test_faulty.py:37"),
}
# What every Linux with glibc has.
COMMON = re.compile(r"(linux-vdso|ld-linux.*|lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+))\.so")


def new_environment(folder, *packages, options=()):
    """Gives the folder of its packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-compile", *packages], check=True)
    return next(folder.glob("lib/*/site-packages"))


def assert_doctor_passes(run, environment):
    outcome = run.execute(environment / "bin/clsan", "doctor")
    assert outcome.status == 0 and "clsan works on" in outcome.output, outcome


def assert_examples_fail_at_their_lines(run, environment):
    results = run.folder / "results.xml"
    pytest_command = [environment / "bin/python", "-m", "pytest", "--clsan"]
    outcome = run.execute(*pytest_command, f"--junitxml={results}", cwd=run.folder / "examples")
    tests = list(ElementTree.parse(results).iter("testcase"))
    failed = {test.get("name"): test[0].text for test in tests if len(test)}
    assert (outcome.status, failed.keys()) == (1, FAULTS.keys()), outcome
    assert len(tests) > len(failed)
    for name, (in_kernel, in_python) in FAULTS.items():
        assert re.search(rf"--> {in_kernel}\n.*launch.* at {in_python}\b", failed[name], re.DOTALL)


def assert_carries_its_libraries(run, packages):
    programs = [packages / "clsan/bin/clsan", *packages.glob("clsan/lib/clsan/*clsan*")]
    needed = set(
        re.findall(r"^\t(\S+) => (.*)", run.execute("ldd", *programs).output, re.MULTILINE)
    )
    carried = {name for name, path in needed if path.startswith(str(packages))}
    assert "libclang.so" in carried
    assert [name for name, _ in needed if name not in carried and not COMMON.match(name)] == []
    licences = " ".join(path.name for path in packages.glob("clsan-*/licenses/*"))
    for name in {*carried, "LGPL-3"}:
        assert re.match(r"\w+", name)[0].lower() in licences.lower()


def assert_its_libclang_suits_the_rewriter(run, packages):
    preload = f"LD_PRELOAD={run.folder}/libclang.so"
    (run.folder / "libclang.so").symlink_to(packages / "clang/native/libclang.so")
    for name in ("front", "foreign", "lower", "opaque", "images"):
        outcome = run.execute("env", preload, BUILD / f"tests/unit/bin/rewrite-{name}")
        assert outcome.status == 0, outcome


@pytest.fixture(name="run")
def runner_outside_the_checkout(tmp_path):
    need("the wheel of `make wheel`, in CLSAN_WHEEL,", os.path.isfile(WHEEL))
    run = Runner(tmp_path)
    run.use_empty_cache()
    for name in ("PYTHONPATH", "CLSAN_BUILD", "CLSAN_NO_PYTHON", "PYTEST_ADDOPTS"):
        run.environment.pop(name, None)
    shutil.copytree(ROOT / "python/examples", tmp_path / "examples")
    return run


def test_wheel_with_pypis_pyopencl_and_then_debians(run):
    fresh = run.folder / "fresh environment"
    packages = new_environment(fresh, WHEEL, "pyopencl", "pytest")
    assert_carries_its_libraries(run, packages)
    assert_doctor_passes(run, fresh)
    assert_examples_fail_at_their_lines(run, fresh)
    assert_its_libclang_suits_the_rewriter(run, packages)

    # Here libclang is not beside clsan, as where pip finds it installed already.
    need("pyopencl")
    shared = run.folder / "shared"
    own = new_environment(shared, "--no-deps", WHEEL, options=["--system-site-packages"])
    (run.folder / "elsewhere").mkdir()
    (packages / "clang").rename(run.folder / "elsewhere/clang")
    (own / "elsewhere.pth").write_text(str(run.folder / "elsewhere"))
    assert_doctor_passes(run, shared)
    assert_examples_fail_at_their_lines(run, shared)
