"""Files that a release wrote still open whole. Each folder stored/version-N has those of one release,
and in NAME-printed.txt what that release printed for them."""

import json

import pytest
from support import STORED

pytestmark = pytest.mark.parametrize(
    "release", sorted(STORED.glob("version-*")), ids=lambda folder: folder.name
)


def printed(release, name):
    return (release / f"{name}-printed.txt").read_text()


def holds(new, old):
    """Whether all of `old` is in `new`, whose objects may have more members."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(("name", "status"), [("report", 66), ("times", 0)])
def test_report(run, release, name, status):
    path = release / f"{name}.json"
    outcome = run.subcommand("report", "--sarif=out.sarif", "--html=out.html", path)
    assert outcome.status == status
    assert holds(outcome.report, json.loads(path.read_text()))
    assert outcome.output == printed(release, name)


def test_suppressions(run, release):
    report = release / "report.json"
    outcome = run.subcommand("report", f"--suppressions={release / 'suppressions.txt'}", report)
    assert (outcome.status, outcome.findings) == (0, [])
    assert holds(outcome.report["suppressed"], json.loads(report.read_text())["findings"])
    assert "unused_suppressions" not in outcome.report


def test_capture(run, release):
    outcome = run.subcommand("replay", release / "capture")
    # The first line names the device.
    assert outcome.output.splitlines()[1:] == printed(release, "capture").splitlines()[1:]
    (stored,) = json.loads((release / "capture" / "capture.json").read_text())["findings"]
    assert outcome.only(stored["kind"])["source"][0]["line"] == stored["line"]


def test_device_profile(run, release):
    outcome = run.clsan("devices", release / "device-profile.txt")
    assert set(printed(release, "device-profile").splitlines()) <= set(outcome.output.splitlines())
