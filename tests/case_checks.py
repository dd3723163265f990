"""What a case's two builds must get from clsan, on any system. docs/building.md has the format."""

import json
import re


def cases_in(folder):
    return sorted(path.parent for path in folder.rglob("case.json"))


def spec_of(case):
    return json.loads((case / "case.json").read_bytes())


def marked(path):
    """A call that is wrapped has its mark on its last line."""
    lines, found = path.read_text("utf-8").splitlines() if path.exists() else [], set()
    for number, line in reversed(list(enumerate(lines, 1))):
        if re.search(r"\bFAULT\b", line) or (number + 1 in found and line.endswith(",")):
            found.add(number)
    return found


def points_at_fault(finding, case):
    places = finding["source"] + finding.get("stack", [])
    in_kernel = {place.get("line") for place in places} & marked(case / "kernel.cl")
    in_host = {frame["line"] for frame in finding["host"] if frame["file"].endswith("host.c")}
    return in_kernel or in_host & marked(case / "host.c")


def assert_named(outcome, case):
    spec = spec_of(case)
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
    assert outcome.status == 66 or found[0]["severity"] != "error"


def is_expected(finding, case):
    kind, spec = finding["kind"], spec_of(case)
    # A faulty program mostly stops early, with its objects alive.
    if kind in spec.get("also", []) or (kind, finding["severity"]) == ("leak", "note"):
        return True
    return kind in spec["expect"] and points_at_fault(finding, case)


def assert_nothing_else(outcome, case):
    assert [f["message"] for f in outcome.findings if not is_expected(f, case)] == []


def assert_left_alone(outcome, case):
    notes = ("leak", "performance")
    alarms = [f for f in outcome.findings if f["severity"] != "note" or f["kind"] not in notes]
    assert (outcome.status, alarms) == (0, []), outcome.errors
    checked, launches = outcome.coverage
    assert checked == launches
    assert launches or not spec_of(case).get("launches", True)
