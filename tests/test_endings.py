"""What the command claims and leaves behind when a run does not go as it should."""

import json
import subprocess
import time

import pytest
from support import CLSAN, FAULT, LIMIT_S, STORED, WRAPPER

CLEAN = "launch(kernel(SHIFT), buffer(2))"


def closing_line(outcome):
    return (outcome.errors or outcome.output).splitlines()[-1]


@pytest.mark.parametrize(
    ("script", "start"),
    [
        (CLEAN, "clsan: no errors; 1 of 1 launches checked"),
        ("pass", "clsan: no kernel was launched"),
        (f"{CLEAN}; os.kill(os.getpid(), 9)", "clsan: the run was cut short; 1 of 1 launches"),
        (f"{CLEAN}; os._exit(128 + 15)", "clsan: the run was cut short; 1 of 1 launches"),
    ],
)
def test_no_errors_is_said_only_of_a_whole_run(run, script, start):
    assert closing_line(run.script(script)).startswith(start)
    assert closing_line(run.clsan("report", "report.json")).startswith(start)


def test_replay_with_no_checks_does_not_claim_any(run):
    outcome = run.subcommand("replay", "--check=none", STORED / "capture-1")
    assert closing_line(outcome).startswith("clsan: 1 launch ran with no checks on ")
    assert closing_line(run.clsan("report", "replay-result.json")) == closing_line(outcome)


def test_reports_of_an_earlier_run_do_not_outlive_a_kill(run):
    files = {form: run.folder / f"old.{form}" for form in ("json", "sarif", "html", "trace")}
    for path in files.values():
        path.write_text("earlier")
    options = [f"--{form}={path}" for form, path in files.items()]
    assert run.clsan(*options, "./missing").status == 127
    assert all(path.read_text() == "earlier" for path in files.values())
    with subprocess.Popen(
        [CLSAN, *options, "sleep", "1000"], env=run.environment | {"TMPDIR": str(run.folder)}
    ) as process:
        deadline = time.monotonic() + LIMIT_S
        while files["trace"].read_text() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.kill()
    assert json.loads(files.pop("json").read_text())["unfinished"]
    assert [path.read_text() for path in files.values()] == [""] * 3


@pytest.mark.parametrize(("script", "status"), [(CLEAN, 125), (FAULT, 66)])
def test_log_on_a_full_disk(run, script, status):
    outcome = run.script(script, ["--check=bounds", "--log=/dev/full"])
    assert outcome.status == status
    assert outcome.errors.count("cannot write the log to `/dev/full`: No space left") == 1
    assert ("error[out-of-bounds]" in outcome.errors) == (script == FAULT)
    assert "1 of 1 launches checked" in closing_line(outcome)


def test_result_with_no_line_anywhere_is_placed_in_the_script(run):
    run.script(FAULT, ["--check=bounds", "--sarif=out"])
    (result,) = json.loads((run.folder / "out").read_text())["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("script.py", 1)


def test_result_about_the_whole_run_has_a_location(run):
    run.clsan("--sarif=out", "--fail-unchecked", "true")
    (result,) = json.loads((run.folder / "out").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "true"


def test_doctor_names_the_drivers_that_do_not_load(run):
    vendors = run.folder / "vendors"
    vendors.mkdir()
    entries = {
        "gone": ("libgone.so\n", "libgone.so: cannot open shared object file"),
        "other": ("libm.so.6", "it is not an OpenCL driver"),
        "windows": ("libm.so.6\r\n", "carriage return"),
        "empty": ("", "names no library"),
    }
    for name, (text, _) in entries.items():
        (vendors / f"{name}.icd").write_text(text)
    run.environment["OCL_ICD_VENDORS"] = f"{vendors}/"
    outcome = run.execute(*WRAPPER, CLSAN, "doctor")
    assert outcome.status == 1
    for name, (_, reason) in entries.items():
        (line,) = (line for line in outcome.output.splitlines() if f"vendors/{name}.icd" in line)
        assert reason in line
