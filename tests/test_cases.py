"""The programs in cases/: each faulty build is diagnosed, and each correct one is left alone."""

import json
import re

import pytest
from support import TESTS, WRAPPER

SPECS = {
    path.parent: json.loads(path.read_text()) for path in sorted(TESTS.glob("cases/*/*/case.json"))
}
FAULTY = [case for case, spec in SPECS.items() if spec["expect"]]


def run_case(run, case, *flags):
    program = run.compile(case / "host.c", *flags)
    return run.program(program, options=SPECS[case].get("options", []), cwd=case)


def marked(path):
    """A call that is wrapped has its mark on its last line."""
    lines, found = path.read_text().splitlines() if path.exists() else [], set()
    for number, line in reversed(list(enumerate(lines, 1))):
        if re.search(r"\bFAULT\b", line) or (number + 1 in found and line.endswith(",")):
            found.add(number)
    return found


def points_at_fault(finding, case):
    in_kernel = {place["line"] for place in finding["source"]} & marked(case / "kernel.cl")
    in_host = {frame["line"] for frame in finding["host"] if frame["file"].endswith("host.c")}
    return in_kernel or in_host & marked(case / "host.c")


def is_expected(finding, case):
    kind, spec = finding["kind"], SPECS[case]
    # A faulty program mostly stops early, with its objects alive.
    if kind in spec.get("also", []) or (kind, finding["severity"]) == ("leak", "note"):
        return True
    return kind in spec["expect"] and points_at_fault(finding, case)


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.name)
def test_fault_is_named_at_its_line(run, case):
    if WRAPPER and case.name.startswith("write-source-"):
        pytest.skip("the sanitizer may end the program when the driver reads the dead source")
    spec, outcome = SPECS[case], run_case(run, case)
    found = [
        finding
        for finding in outcome.findings
        if finding["kind"] in spec["expect"]
        and (finding["severity"] != "note" or finding["kind"] == "performance")
        and points_at_fault(finding, case)
        and all(
            re.search(word, f"{finding['message']} {finding['hint']}")
            for word in spec.get("mentions", [])
        )
    ]
    assert found, outcome.errors
    assert [f["message"] for f in outcome.findings if not is_expected(f, case)] == []
    assert outcome.status == 66 or found[0]["severity"] != "error"


@pytest.mark.parametrize("case", SPECS, ids=lambda case: case.name)
def test_correct_program_is_left_alone(run, case):
    outcome = run_case(run, case, "-DFIXED")
    notes = ("leak", "performance")
    alarms = [f for f in outcome.findings if f["severity"] != "note" or f["kind"] not in notes]
    assert (outcome.status, alarms) == (0, []), outcome.errors
    checked, launches = outcome.coverage
    assert checked == launches
    assert launches or not SPECS[case].get("launches", True)
