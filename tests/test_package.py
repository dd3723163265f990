"""Installing, the package, the man page, completion, and the recipes of docs/ci.md."""

import re
import shutil
import subprocess

import pytest
from support import BUILD, CLSAN, ROOT, WRAPPER
from tools import need


def assert_finds_the_fault(run, prefix):
    demo = prefix / "share/doc/clsan/demo"
    program = run.compile(demo / "tomography.c")
    outcome = run.execute(
        prefix / "bin/clsan", "--check=bounds", *WRAPPER, program, demo / "faulty.cl"
    )
    assert outcome.status == 66 and "faulty.cl:13:16" in outcome.errors


def test_installation_can_be_moved(run):
    run.execute("cmake", "--install", BUILD, "--prefix", run.folder / "first")
    prefix = (run.folder / "first").rename(run.folder / "moved to: here")
    parts = [{path.name for path in (root / "lib/clsan").iterdir()} for root in (BUILD, prefix)]
    assert parts[0] == parts[1]
    assert_finds_the_fault(run, prefix)


@pytest.mark.skipif(bool(WRAPPER), reason="a sanitized build is not for packaging")
def test_debian_package(run):
    need("dpkg-shlibdeps")
    made = run.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", run.folder)
    assert made.status == 0, made.errors
    (package,) = run.folder.glob("clsan_*.deb")
    depends = run.execute("dpkg-deb", "--field", package, "Depends").output
    for name in (
        "libclang1-",
        "libclang-common-",
        "libdw1",
        "libedit2",
        "libjansson",
        "libopencl",
    ):
        assert re.search(name, depends)
    run.execute("dpkg-deb", "--extract", package, "root")
    assert_finds_the_fault(run, run.folder / "root/usr")


def test_every_option_is_in_the_man_page(run):
    need("man")
    page = run.execute("man", "--warnings", "-Tascii", "-l", BUILD / "share/man/man1/clsan.1")
    assert (page.status, page.errors) == (0, "")
    plain = re.sub(".\x08|\x1b.*?m", "", page.output)
    forms = re.findall(r"^  (--[\w-]+|clsan \w+)", run.clsan("--help").output, re.MULTILINE)
    assert len(forms) > 20
    assert [form for form in forms if form not in plain] == []


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("--sar", "--sarif="),
        ("--check = api,-bo", "api,-bounds"),
        ("explain out", "out-of-bounds"),
        ("profile --tra", "--trace="),
        ("--json = x ./program --sar", ""),
    ],
)
def test_bash_completes(run, words, offered):
    script = f"""source {BUILD}/share/bash-completion/completions/clsan
        COMP_WORDS=(clsan {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _clsan; echo "${{COMPREPLY[*]}}" """
    assert run.execute("bash", "-c", script).output.strip() == offered


def recipe(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]


@pytest.mark.skipif(bool(WRAPPER), reason="the recipe has no place for the sanitizer's runtime")
def test_ctest_recipe(run):
    for name in ("tomography.c", "faulty.cl", "fixed.cl"):
        shutil.copy(ROOT / "demo" / name, run.folder)
    (run.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user C)\nenable_testing()\n"
        f"{recipe('cmake')}\nadd_executable(solver tomography.c)\n"
        "target_link_libraries(solver OpenCL m)\n"
        "foreach(name faulty fixed)\nadd_checked_test(${name} solver ../${name}.cl)\nendforeach()\n"
    )
    subprocess.run(["cmake", "-B", "b", f"-DCLSAN={CLSAN}"], cwd=run.folder, check=True)
    subprocess.run(["cmake", "--build", "b"], cwd=run.folder, check=True)
    outcome = run.execute("ctest", "--test-dir", "b")
    assert re.search(r"faulty \.+\*+Failed.*fixed \.+ +Passed", outcome.output, re.DOTALL)
    assert run.clsan("report", *run.folder.glob("b/*.clsan.json")).status == 66


@pytest.mark.skipif(bool(WRAPPER), reason="the recipe has no place for the sanitizer's runtime")
def test_pytest_recipe(run):
    need("pyopencl")
    (run.folder / "test_user.py").write_text(
        "import numpy, pyopencl as cl\n"
        "def test_shift():\n"
        "    context = cl.create_some_context(interactive=False)\n"
        "    queue, values = cl.CommandQueue(context), numpy.zeros(8, 'i')\n"
        "    out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)\n"
        "    text = 'kernel void k(global int *a) { a[get_global_id(0) + 1] = 7; }'\n"
        "    cl.Program(context, text).build().k(queue, (8,), None, out)\n"
        "    cl.enqueue_copy(queue, values, out)\n"
        "    assert values[1] == 7\n"
    )
    run.environment["PATH"] = f"{CLSAN.parent}:/usr/bin:/bin"
    run.environment.update(PYTHONPATH=str(ROOT / "python"), PYTEST_PLUGINS="clsan.pytest_plugin")
    run.environment.update(CLSAN_BUILD=str(BUILD), PYTEST_ADDOPTS="")
    outcome = run.execute("sh", "-c", recipe("sh"))
    assert outcome.status == 1 and "1 failed" in outcome.output
    assert "error[out-of-bounds]: kernel `k`" in outcome.output
    assert '"out-of-bounds"' in (run.folder / "clsan.json").read_text()
