"""Hosts that are written in Python: their lines, the pytest plugin, and clsan.enable()."""

import json
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from support import BUILD, ROOT, TESTS, WRAPPER
from tools import need

HOSTS = TESTS / "python_hosts"


@pytest.fixture(name="python")
def runner_for_python(run):
    """The hosts are in its folder, but for library.py, which is installed."""
    run.use_pyopencl()
    shutil.copytree(HOSTS, run.folder, dirs_exist_ok=True)
    installed = run.folder / "site-packages"
    installed.mkdir()
    (run.folder / "library.py").rename(installed / "library.py")
    run.environment |= {"PYTHONPATH": f"{ROOT / 'python'}:{installed}", "CLSAN_BUILD": str(BUILD)}
    for name in ("CLSAN_NO_PYTHON", "PYTEST_ADDOPTS"):
        run.environment.pop(name, None)
    return run


def lines_with(file, text):
    lines = (HOSTS / file).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if text in line]


def at(file, text):
    (line,) = lines_with(file, text)
    return f"{file}:{line}"


def place(entry):
    return f"{entry['file']}:{entry['line']}"


def test_frames(python):
    first, second = python.program(sys.executable, "frames.py").findings
    assert [(frame["function"], place(frame)) for frame in first["host"][:3]] == [
        ("__init__", at("frames.py", "# innermost")),
        ("生成", at("frames.py", "# in a generator")),
        ("work", at("frames.py", "# in a thread")),
    ]
    assert {frame["package"] for frame in first["host"][3:]} == {"python"}
    assert [place(frame) for frame in second["host"]] == [at("frames.py", "# the same call")]


def test_kernels_in_strings_and_files(python):
    text = "\ufeffkernel void k(global int *out)\r\n{\r\n\tout[N] = in_a_file;\r\n}"
    (python.folder / "saved as it is.cl").write_bytes(text.encode())
    (python.folder / "old.supp").write_text('build-error at=<source>:3 says="*after_escapes*"\n')
    outcome = python.program(sys.executable, "strings.py", options=["--suppressions=old.supp"])
    found = {}
    for finding in outcome.findings + outcome.report["suppressed"]:
        name = re.search(r"identifier '(\w+)'", finding["message"])[1]
        found.setdefault(name, []).append(finding["source"][0])
    assert len(outcome.report["suppressed"]) == 1
    assert [place(one) for one in found.pop("put_together")] == ["<source>:1"]
    assert [place(one) for one in found.pop("in_a_file")] == ["saved as it is.cl:3"]
    assert [one["line"] for one in found.pop("written_twice")][::-1] == lines_with(
        "strings.py", "written_twice"
    )
    assert len(found) == 9
    for name, (one,) in found.items():
        line = (HOSTS / one["file"]).read_text().splitlines()[one["line"] - 1]
        assert line[one["column"] - 1 :].startswith(name)


def run_pytest(python, *arguments, start=("-m", "pytest")):
    """Gives the outcome, and for each test how it ended and with what words."""
    options = ("-p", "clsan.pytest_plugin", "--strict-markers", "--junit-xml=tests.xml")
    outcome = python.execute(*WRAPPER, sys.executable, *start, *options, *arguments)
    endings = {}
    for case in ElementTree.parse(python.folder / "tests.xml").iter("testcase"):
        ending = next(iter(case), None)
        endings[case.get("name")] = ("passed", "") if ending is None else (ending.tag, ending.text)
    return outcome, endings


def assert_as_named(endings):
    tags = {"passes": "passed", "fails": "failure", "xfails": "skipped"}
    assert {name: tag for name, (tag, _) in endings.items()} == {
        name: tags[name.split("_")[1]] for name in endings
    }


def test_plugin(python):
    outcome, endings = run_pytest(python, "--clsan", "--clsan-options=--json=run.json", "suite.py")
    assert (outcome.status, len(endings)) == (1, len(lines_with("suite.py", "def test_")))
    assert_as_named(endings)
    says = {name.removeprefix("test_fails_"): text for name, (_, text) in endings.items()}
    text = says["with_work_left_in_the_queue"]
    assert text.startswith("error[out-of-bounds]: kernel `add`")
    assert f"--> {at('suite.py', '// add')}:5\n" in text
    assert f"made at {at('suite.py', '# made')}, from {at('suite.py', 'own line')}\n" in text
    assert f"{at('suite.py', '# launched')}, from {at('suite.py', 'own line')}" in text
    assert "1 + 1" in says["its_assertion_too"] and "error[out-of" in says["its_assertion_too"]
    assert "there was no out-of-bounds finding" in says["without_what_it_expects"]
    assert f"--> {at('suite.py', '// add')}:5\n" in says["in_a_program_from_a_binary"]
    assert "error[build-error]" in says["in_a_build"]
    assert "a block of 28 bytes, which a pool handed out" in says["inside_a_pools_block"]
    assert "reaches byte 28 of its destination" in says["by_writing_past_a_pools_block"]
    assert "error[uninitialized-read]" in says["on_what_a_pool_hands_out_again"]
    assert f"out at {at('suite.py', '# handed out')}" in says["on_what_a_pool_hands_out_again"]
    assert "end of `out`" in says["by_giving_a_package_too_little"]
    assert f"--> {at('suite.py', '# snippet')}:" in says["in_its_part_of_a_generated_kernel"]

    lists = dict(re.findall(r"= clsan: (.*?) =+\n(.*?)\n(?==)", outcome.output, re.DOTALL))
    of_packages, late = (text for title, text in lists.items() if "notes" not in title)
    assert re.match(r"suite.py::\w+packages_fault, suite.py::\w+object:\nerror", of_packages)
    assert "end of `scratch`" in of_packages and "site-packages/library.py:9" in of_packages
    assert late.startswith("suite.py::test_passes_before_its_launch_runs:\nerror[")
    report = json.loads((python.folder / "run.json").read_text())
    assert [finding.get("package") for finding in report["suppressed"]] == ["library"] * 2
    assert report["coverage"]["launches_checked"] == report["coverage"]["launches"] > 15
    assert "error[" not in outcome.errors


def test_plugin_with_workers(python):
    chosen = "same_fault or left_in or after_it or packages_fault or as_expected"
    outcome, endings = run_pytest(python, "--clsan", "-n2", "-k", chosen, "suite.py")
    assert (outcome.status, len(endings)) == (1, 5)
    assert_as_named(endings)
    assert "test_passes_despite_a_packages_fault:\nerror[" in outcome.output


def test_findings_that_are_set_aside_leave_the_run_clean(python):
    chosen = "packages_fault or as_expected or xfails"
    outcome, _ = run_pytest(python, "--clsan", "-k", chosen, "suite.py")
    assert outcome.status == 0 and "clsan: no errors, 3 suppressed; 3 of 3" in outcome.errors


def test_failures_outlive_a_crash_of_pytest(python):
    (python.folder / "crash.py").write_text("import os\ndef test(): os.kill(os.getpid(), 9)\n")
    tests = ("suite.py::test_fails_with_work_left_in_the_queue", "crash.py")
    options = ("-p", "clsan.pytest_plugin", "--clsan")
    outcome = python.execute(*WRAPPER, sys.executable, "-m", "pytest", *options, *tests)
    assert outcome.status == 1 and outcome.errors.count("error[out-of-bounds]") == 1
    assert f"from {at('suite.py', 'own line')}" in outcome.errors


def test_plugin_in_a_script_and_a_package_that_counts(python):
    script = "import pytest, sys; print('once'); sys.exit(pytest.main(sys.argv[1:]))"
    arguments = ("--clsan", "--clsan-packages=other,library", "-k", "packages_fault", "suite.py")
    outcome, endings = run_pytest(python, *arguments, start=("-c", script))
    assert (outcome.status, outcome.output.count("once")) == (1, 1)
    assert "end of `scratch`" in endings["test_passes_despite_a_packages_fault"][1]


def test_examples_and_the_plugin_without_its_option(python):
    examples = shutil.copytree(ROOT / "python" / "examples", python.folder / "examples")
    outcome, endings = run_pytest(python, examples / "test_correct.py")
    assert (outcome.status, len(endings), outcome.errors) == (0, 3, "")
    python.environment["CLSAN_OPTIONS"] = ""
    _, endings = run_pytest(python, "--clsan", examples)
    assert "here i = 100, count = 100" in endings["test_guard_that_is_off_by_one"][1]
    assert "here i = 101, count = 101" in endings["test_overrun_inside_a_pools_block"][1]
    faulty = re.findall(r"def (test_\w+)", (examples / "test_faulty.py").read_text())
    assert [name for name, (tag, _) in endings.items() if tag != "passed"] == faulty
    assert "--> examples/smooth.cl:5:23" in endings["test_kernel_from_a_file"][1]


def test_enable_in_a_script(python):
    (python.folder / "script.py").write_text(
        "import pyopencl, clsan\n"
        "clsan.enable('--check=bounds')\n"
        "import suite\n"
        "suite.add(suite.ones(7))\n"
        "(finding,) = clsan.findings()\n"
        "print(finding.kind, finding.source[0], *finding.host[:2])\n"
    )
    outcome = python.execute(*WRAPPER, sys.executable, "script.py")
    kernel, launch = at("suite.py", "// add"), at("suite.py", "# launched")
    assert outcome.output == f"out-of-bounds {kernel} {launch} script.py:4\n"
    assert "error[out-of-bounds]" in outcome.errors and "1 of 1 launches" in outcome.errors
    assert "--capture" not in outcome.errors


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import pyopencl; pyopencl.get_platforms(); clsan.enable()", "OpenCL is already in use"),
        ("clsan.enable('--check=nonsense')", "has no group `nonsense`"),
        (
            "import ctypes; ctypes.CDLL('./libOpenCL-1.so'); clsan.enable()",
            "libOpenCL-1.so ignores OpenCL layers",
        ),
        ("clsan.findings()", "call clsan.enable() first"),
    ],
)
def test_refusals(python, code, words):
    (python.folder / "empty.c").write_text("int nothing;")
    python.execute("cc", "-shared", "empty.c", "-o", "libOpenCL-1.so")
    outcome = python.execute(*WRAPPER, sys.executable, "-c", f"import clsan; {code}")
    assert outcome.status == 1 and words in outcome.errors


def test_notebook(python):
    need("ipykernel")
    (python.folder / "add.cl").write_text("// From a file.\nkernel void k() { missing(); }\n")
    cells = [
        "import clsan\nclsan.enable()\nimport pyopencl as cl",
        'SOURCE = """\nkernel void add(global int *values)\n{\n'
        '    values[get_global_id(0)] += 1;\n}"""',
        "context = cl.create_some_context(interactive=False)\nqueue = cl.CommandQueue(context)\n"
        "add = cl.Program(context, SOURCE).build().add\n"
        "def zeros(count):\n"
        "    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4 * count))",
        "values = zeros(7)\nadd(queue, (8,), None, values)",
        "add(queue, (8,), None, zeros(8)).wait()",
        "add(queue, (8,), None, values)",
        "cl.Program(context, open('add.cl').read()).build()",
        "print([(at.kind, at.cause, str(at.source[0])) for at in clsan.findings()])",
    ]
    (python.folder / "cells.json").write_text(json.dumps(cells))
    python.environment |= {"IPYTHONDIR": "ipython", "JUPYTER_RUNTIME_DIR": "jupyter"}
    (outputs,) = python.execute(*WRAPPER, sys.executable, "notebook.py", "cells.json").shown
    errors = [cell["stderr"] for cell in outputs]
    assert [text.count("error[") for text in errors] == [0, 0, 0, 1, 0, 1, 1, 0]
    assert "--> In[2]:4:5" in errors[3] and "made at In[3]:5, from In[4]:1" in errors[3]
    assert "at In[4]:2" in errors[3] and "at In[6]:1" in errors[5]
    assert outputs[-1]["stdout"].strip() == str(
        [
            ("out-of-bounds", "In[4]", "In[2]:4"),
            ("out-of-bounds", "In[6]", "In[2]:4"),
            ("build-error", "In[7]", "add.cl:2"),
        ]
    )
