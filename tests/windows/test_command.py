"""A run, its exit statuses and its reports; and the commands that need no capture."""

import json
import re
import shutil

import pytest
from harness import INSTALLED, ROOT, SHIFT, STORED, native

DOUBLE = "kernel void k(global int *out) { out[get_global_id(0)] *= 2; }"


@pytest.mark.quick
def test_fault_is_in_every_form_of_report(run):
    sarif, page, log = (run.folder / f"été.{form}" for form in ("sarif", "html", "log"))
    options = [f"--sarif={native(sarif)}", f"--html={page.name}", f"--log={native(log)}"]
    run.environment["CLSAN_OPTIONS"] = " "
    outcome = run.program(run.launcher(), options=options)
    finding = outcome.only("out-of-bounds")
    assert (outcome.status, outcome.output, outcome.coverage) == (66, "0 7 7 7\n", (1, 1))
    assert (finding["source"][0]["file"], finding["source"][0]["line"]) == ("kernel.cl", 1)
    assert finding["host"][0]["file"].endswith("launcher.c")
    assert finding["message"] in log.read_text("utf-8") and SHIFT in log.read_text("utf-8")
    (result,) = json.loads(sarif.read_bytes())["runs"][0]["results"]
    assert result["ruleId"] == "out-of-bounds"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "kernel.cl"
    assert "just past the end" in page.read_text("utf-8")
    merged = run.subcommand("report", run.folder / "report.json")
    assert (merged.status, merged.findings[0]["message"]) == (66, finding["message"])


def test_correct_program_keeps_its_output_and_status(run):
    outcome = run.program(run.launcher(DOUBLE), "3")
    assert (outcome.status, outcome.output, outcome.findings) == (3, "0 2 4 6\n", [])
    assert "1 of 1 launch" in outcome.errors


@pytest.mark.parametrize(
    ("option", "status"), [("--error-exitcode=9", 9), ("--error-exitcode=0", 3), ("--check=api", 3)]
)
def test_options_decide_the_status(run, option, status):
    assert run.program(run.launcher(), "3", options=[option]).status == status


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--no-such-option", "cmd"], 2, "--no-such-option"),
        (["--kernel=(", "cmd"], 2, "--kernel"),
        (["--json=missing\\report.json", "cmd"], 2, "missing\\report.json"),
        (["nöwhere.exe"], 127, "nöwhere.exe"),
        (["text.exe"], 126, "text.exe"),
        (["replay", "nöwhere"], 2, "nöwhere"),
    ],
)
def test_mistake_is_named(run, arguments, status, words):
    (run.folder / "text.exe").write_text("This is no program.")
    outcome = run.clsan(*arguments)
    assert outcome.status == status and words in outcome.errors, outcome


def test_suppressions_that_were_generated_set_the_fault_aside(run):
    program = run.launcher()
    assert run.program(program, options=["--gen-suppressions=known.txt"]).status == 66
    outcome = run.program(program, options=["--suppressions=known.txt"])
    assert (outcome.status, outcome.findings, len(outcome.report["suppressed"])) == (0, [], 1)


@pytest.mark.parametrize(("name", "status"), [("report", 66), ("times", 0)])
def test_report_from_linux_is_printed_as_it_was_there(run, name, status):
    release = STORED / "version-1"
    outcome = run.subcommand("report", release / f"{name}.json")
    printed = (release / f"{name}-printed.txt").read_text("utf-8")
    assert (outcome.status, outcome.output) == (status, printed)


def test_profile_counts_the_launch(run):
    outcome = run.subcommand("profile", run.launcher(DOUBLE))
    assert outcome.status == 0 and re.search(r"\bk\b", outcome.errors), outcome


def test_lint_follows_includes_in_files_from_notepad(run):
    (run.folder / "inclüde").mkdir()
    (run.folder / "inclüde" / "real.h").write_bytes(
        b"\xef\xbb\xbf// wide\r\ntypedef double real;\r\n"
    )
    (run.folder / "k.cl").write_bytes(b'#include "real.h"\r\nkernel void k(global real *p) {}\r\n')
    outcome = run.subcommand("lint", run.folder / "k.cl", "--", "-I", "inclüde")
    finding = outcome.only("non-portable")
    assert "cl_khr_fp64" in finding["message"]
    assert finding["source"][0]["file"].endswith("real.h") and finding["source"][0]["line"] == 2


def test_explain(run):
    page = (ROOT / "docs/kinds/data-race.md").read_text("utf-8")
    assert page.splitlines()[2] in run.clsan("explain", "data-race").output
    assert "CL_INVALID_ARG_INDEX" in run.clsan("explain", "-49").output


@pytest.mark.quick
def test_doctor(run):
    outcome = run.clsan("doctor")
    assert outcome.status == 0 and "clsan works on 1 of 1 device" in outcome.output, outcome


def test_devices_has_the_driver_and_the_profiles(run):
    outcome = run.clsan("devices")
    shipped = [path.stem for path in (ROOT / "src/limits/shipped").glob("*.txt")]
    assert "Intel(R) OpenCL" in outcome.output
    assert shipped and [name for name in shipped if name not in outcome.output] == []


def test_demonstration_in_the_zip(run):
    shutil.copytree(INSTALLED / "demo", run.folder, dirs_exist_ok=True)
    program = run.folder / "tomography.exe"
    errors = run.program(program, "faulty.cl").errors
    assert "faulty.cl:13:16" in errors and "made at tomography.c:" in errors
    run.program(program, "fixed.cl").assert_clean()


def test_annotations(run):
    text = (ROOT / "tests/annotated.c").read_text("utf-8")
    program = run.compile(text)
    assert run.execute(program).output == "0\n"
    outcome = run.program(program, "buffer")
    assert outcome.output == "1\n"
    assert {f["kernel"] for f in outcome.findings} == {"overrun", "returned", "stale", "racing"}
