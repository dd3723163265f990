"""Options, exit statuses and what the command prints."""

import json
import os
import pty
import subprocess

import pytest
from support import CLSAN, FAULT, SHIFT, WRAPPER


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--jsno=x"], 2, "no option `--jsno=x`"),
        (["--js=x"], 2, "no option `--js=x`"),
        (["--check=bounds,bonds"], 2, "no group `bonds`"),
        (["--check="], 2, "no group ``"),
        (["--error-exitcode=256"], 2, "from 0 to 255"),
        (["--error-exitcode=1x"], 2, "from 0 to 255"),
        (["--json=missing/report.json"], 2, "cannot write the report to `missing/report.json`"),
        (["--json=."], 2, "Is a directory"),
        (["--json=new.json", "./missing"], 127, "cannot run `./missing`"),
        (["/"], 126, "cannot run `/`"),
    ],
)
def test_mistake_is_refused_before_the_program_starts(run, arguments, status, words):
    outcome = run.clsan(*arguments, "touch", "started")
    assert outcome.status == status
    assert words in outcome.errors
    assert not list(run.folder.iterdir())


def test_no_program(run):
    outcome = run.clsan("--fail-unchecked")
    assert (outcome.status, outcome.errors.splitlines()[0]) == (2, "clsan: no program was named")


@pytest.mark.parametrize(
    ("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -TERM $$", 143)]
)
def test_status_is_the_programs_own(run, script, status):
    outcome = run.program("sh", "-c", script)
    assert (outcome.status, outcome.coverage) == (status, (0, 0))
    assert "clsan: nothing was checked" in outcome.errors


def test_streams_and_arguments_are_untouched():
    done = subprocess.run(
        [CLSAN, "sh", "-c", 'cat; echo "$1"', "-", "--json=x"],
        input=b"in\n",
        capture_output=True,
        check=True,
    )
    assert done.stdout == b"in\n--json=x\n"


def test_no_launch_fails_when_asked(run):
    assert run.script("pass", options=["--fail-unchecked"]).status == 66
    assert run.script("launch(kernel(SHIFT), buffer(2))", options=["--fail-unchecked"]).status == 0


def test_error_exitcode(run):
    assert run.script(FAULT, options=["--error-exitcode=3"]).status == 3


def test_group_can_be_taken_out(run):
    script = "launch(kernel(SHIFT), buffer(2, CL_MEM_READ_ONLY))"
    assert run.script(script, options=["--check=all"]).status == 66
    assert run.script(script, options=["--check=all,-bounds"]).status == 0


def test_report(run):
    outcome = run.script("launch(kernel(SHIFT), buffer(2), size=(2,))")
    finding = outcome.only("out-of-bounds")
    assert set(finding.pop("host")[0]) >= {"function", "file", "line"}
    assert finding.pop("detail")["excerpts"][0]["marked"] == "out[get_global_id(0) + 1]"
    assert len(outcome.report.pop("devices")) == 1
    assert outcome.report == {
        "version": 1,
        "findings": [
            {
                "kind": "out-of-bounds",
                "severity": "error",
                "count": 1,
                "message": "kernel `k` writes 4 bytes just past the end of `out`",
                "hint": "only the last work-item of the range is outside; it needs 3 elements, "
                "and `out` has 2",
                "kernel": "k",
                "source": [{"file": "<source>", "line": 1, "column": SHIFT.index("out[") + 1}],
                "stack": [{"function": "k", "file": "<source>", "line": 1}],
                "launch": {
                    "number": 1,
                    "global": [2],
                    "arguments": [{"name": "out", "value": "8 bytes", "kind": "buffer"}],
                },
            }
        ],
        "coverage": {"launches": 1, "launches_checked": 1},
    }
    assert outcome.errors.splitlines()[-1].startswith("clsan: 1 error; 1 of 1 launches checked on ")


def test_report_to_standard_output_comes_once(run):
    assert json.loads(run.clsan("--json=/dev/stdout", "sleep", "0.2").output)["findings"] == []


@pytest.mark.parametrize(("refusal", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(run, refusal, is_coloured):
    near, far = pty.openpty()
    subprocess.run(
        [CLSAN, "true"],
        stderr=far,
        env={**run.environment, "NO_COLOR": refusal, "TERM": "xterm"},
        check=True,
    )
    assert (b"\x1b[" in os.read(near, 4096)) == is_coloured


def test_doctor(run):
    outcome = run.execute(*WRAPPER, CLSAN, "doctor")
    assert outcome.status == 0, outcome.output
    assert "ok: a planted fault was found" in outcome.output


def test_doctor_with_no_driver(run):
    run.environment["OCL_ICD_VENDORS"] = str(run.folder)
    run.environment.pop("OCL_ICD_FILENAMES", None)
    outcome = run.execute(*WRAPPER, CLSAN, "doctor")
    assert outcome.status == 1
    assert "there is no OpenCL device" in outcome.output


def test_completion_takes_one_shell(run):
    assert run.clsan("--completion=bash zsh").status == 2


@pytest.mark.parametrize(("given", "seen"), [(None, "1"), ("0", "0")])
def test_pyopencls_cache_is_off_unless_asked_for(run, given, seen):
    run.environment.pop("PYOPENCL_NO_CACHE", None)
    run.environment.update({"PYOPENCL_NO_CACHE": given} if given else {})
    assert run.program("printenv", "PYOPENCL_NO_CACHE").output == f"{seen}\n"


def test_visual_studios_format(run):
    launch = """const size_t size = 9999;
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, size, 4, values, 0, NULL, NULL);"""
    outcome = run.program(run.example(launch), options=["--format=msvc"])
    place, _, rest = outcome.errors.partition(": ")
    assert place.endswith("example.inc(2)"), outcome.errors
    assert rest.startswith("error api-error: clEnqueueReadBuffer")
    assert run.clsan("--format=xml", "true").status == 2
