"""Captures, the commands that work on them, and their way between Windows and Linux."""

import json
import subprocess

import pytest
from harness import STORED, WINE, compile_program, linux_part

SCALE = """kernel void k(global int *out)
{
    int at = get_global_id(0);
    int next = at + 1;
    out[next] = at * 771;
}
"""


@pytest.fixture(name="capture")
def captured_launch(run):
    run.program(run.launcher(SCALE), options=["--capture=gardé"]).only("out-of-bounds")
    (folder,) = (run.folder / "gardé").iterdir()
    assert folder.name == "0001-k"
    return folder


@pytest.mark.quick
def test_replay_finds_the_fault_and_takes_a_fix(run, capture):
    assert run.subcommand("replay", capture).only("out-of-bounds")["source"][0]["line"] == 5
    (run.folder / "fixed.cl").write_text(SCALE.replace("at + 1", "at"))
    run.subcommand("replay", "--source=fixed.cl", capture).assert_clean()


def test_compare(run, capture):
    assert run.subcommand("compare", capture).report["verdict"] == "program"
    options = ["--capture=correct", "--capture-kernel=^k$"]
    run.program(run.launcher(SCALE.replace("at + 1", "at")), options=options).assert_clean()
    report = run.subcommand("compare", "correct\\0001-k").report
    assert (report["verdict"], {one["outcome"] for one in report["runs"]}) == ("agree", {"ran"})


def test_debug_begins_at_the_fault_and_steps_back(run, capture):
    outcome = run.clsan("debug", capture, typed="print next\nreverse-step\nprint at * 771\nquit\n")
    assert outcome.status == 0, outcome
    for words in ("Work-item (3)", "next = 4", "int next = at + 1;", "at * 771 = 2313"):
        assert words in outcome.output, outcome


def test_trace(run, capture):
    outcome = run.clsan("trace", "--item=1", capture)
    assert "next = 2" in outcome.output and "out[2] = 771" in outcome.output, outcome


def test_exported_program_builds_and_prints_what_replay_does(run):
    stored, folder = STORED / "version-1" / "capture", run.folder / "für sie"
    assert run.clsan("export", stored, folder).status == 0
    assert "verdict" in (folder / "report.md").read_text("utf-8")
    exported = run.execute(compile_program(folder / "reproduce.c"), cwd=folder)
    replayed = run.clsan("replay", "--check=none", stored)
    assert exported.output == replayed.output != ""


def test_reduce_is_refused_by_name(run):
    outcome = run.clsan("reduce", STORED / "version-1" / "capture")
    assert outcome.status == 2 and "reduce" in outcome.errors and "Windows" in outcome.errors


def test_capture_from_linux_opens(run):
    release = STORED / "version-1"
    outcome = run.subcommand("replay", release / "capture")
    # The first line names the device.
    printed = (release / "capture-printed.txt").read_text("utf-8")
    assert outcome.output.splitlines()[1:] == printed.splitlines()[1:]
    (stored,) = json.loads((release / "capture" / "capture.json").read_bytes())["findings"]
    assert outcome.only(stored["kind"])["source"][0]["line"] == stored["line"]


@pytest.mark.quick
@pytest.mark.skipif(not WINE, reason="this is not Linux")
def test_capture_opens_on_linux(run, capture):
    command = [linux_part("bin/clsan"), "replay", "--no-values", capture]
    there = subprocess.run(command, capture_output=True, text=True, check=False)
    assert there.returncode == 66 and "kernel.cl:5:5" in there.stderr, there
    assert there.stdout.splitlines()[1:] == run.clsan("replay", capture).output.splitlines()[1:]
