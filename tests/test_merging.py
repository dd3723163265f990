"""`clsan report`, and runs that are ranks of a job."""

import json
import shutil

import pytest
from support import CLSAN, STORED, WRAPPER
from tools import need

FIRST = STORED / "report-first.json"
DETAILED = STORED / "report-detailed.json"


def merge(run, *arguments):
    return run.subcommand("report", *arguments)


def test_first_format_opens_whole(run):
    outcome = merge(run, FIRST)
    assert outcome.status == 66
    del outcome.findings[0]["detail"]
    assert outcome.report == json.loads(FIRST.read_text())
    assert "--> kernel.cl:31:15\n   = launched at host.c:58\n" in outcome.output


def test_detailed_format_opens_whole(run):
    outcome = merge(run, DETAILED)
    assert outcome.report == json.loads(DETAILED.read_text())
    assert "  9 |     part[i] = in[i];\n    |     ^^^^^^^ written here\n" in outcome.output
    assert "110 |     s = part[0];\n    |         ^^^^^^^ and read here\n" in outcome.output
    assert "= `out` is a buffer of 32 bytes, made at src/host.c:12\n" in outcome.output
    assert outcome.output.splitlines()[-1] == (
        "clsan: rank 2: 2 errors, 1 warning; 7 of 10 launches checked on A GPU; 3 left out by "
        "--kernel or --launches; races in local memory were checked on a sample of work-groups "
        "in 3 launches (--exhaustive checks all)"
    )


def test_stored_report_prints_as_its_run_did(run):
    ran = run.script("launch(kernel(SHIFT), buffer(2), size=(4,))")
    *finding, _, capture, debug, summary = ran.errors.splitlines()
    assert " --capture=" in capture and " debug " in debug
    assert run.clsan("report", "report.json").output.splitlines() == [*finding, summary]


def test_thousand_ranks(run):
    report = json.loads(DETAILED.read_text())
    for rank in range(1000):
        for holder in (report, *report["findings"]):
            holder["ranks"] = [rank]
        kept = report["findings"][: 3 if rank in (5, 7, 8) else 2]
        (run.folder / f"run.{rank}.json").write_text(json.dumps({**report, "findings": kept}))
    outcome = merge(run, *run.folder.glob("run.*.json"), "run.0.json")
    assert [(f["count"], f["ranks"]) for f in outcome.findings] == [
        (2000, list(range(1000))),
        (1000, list(range(1000))),
        (3000, [5, 7, 8]),
    ]
    assert (outcome.coverage, outcome.report["times"][0]["calls"]) == ((7000, 10000), 10000)
    assert "= on ranks 5, 7-8\n" in outcome.output
    assert "clsan: 1000 reports from ranks 0-999: 2 errors" in outcome.output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "No such file"),
        (b"", "it is empty"),
        (FIRST.read_bytes()[:200], "not whole JSON: line 6"),
        (FIRST.read_text().encode("utf-16"), "UTF-16"),
        (b"[" * 100000, "not whole JSON"),
        (b'{"runs": []}', "not a report of clsan's"),
        (b'{"version": 2}', "a later version"),
        (
            FIRST.read_bytes().replace(b'"error"', b"7"),
            "entry 1 of `findings` has no valid `severity`",
        ),
        (FIRST.read_bytes().replace(b'"launches": 12', b'"launches": 1'), "coverage is damaged"),
    ],
    ids=range(9),
)
def test_damaged_file_is_named_and_the_rest_are_kept(run, text, words):
    if text is not None:
        (run.folder / "bad.json").write_bytes(text)
    outcome = merge(run, "bad.json", FIRST)
    assert [f["kind"] for f in outcome.findings] == ["unchecked", "out-of-bounds"]
    assert (outcome.status, outcome.coverage) == (66, (12, 12))
    assert "cannot use `bad.json`" in outcome.errors and words in outcome.errors
    assert run.clsan("report", "--error-exitcode=0", "bad.json", FIRST).status == 2


def test_report_saved_on_windows(run):
    (run.folder / "r.json").write_bytes(
        b"\xef\xbb\xbf" + FIRST.read_bytes().replace(b"\n", b"\r\n")
    )
    assert run.clsan("report", "r.json").output == run.clsan("report", FIRST).output


def test_input_is_not_written_over(run):
    shutil.copy(FIRST, run.folder / "all.json")
    outcome = run.clsan("report", "all.json", "--json=all.json")
    assert outcome.status == 2 and "both a report to read and a file to write" in outcome.errors
    assert (run.folder / "all.json").read_text() == FIRST.read_text()


def test_text_makes_way_for_json(run):
    outcome = run.clsan("report", "--json=/dev/stdout", FIRST)
    assert len(json.loads(outcome.output)["findings"]) == 1
    assert "error[out-of-bounds]" in outcome.errors


def test_stored_text_cannot_steer_a_terminal(run):
    text = DETAILED.read_text()
    for word in ("out-of-bounds", "launched", "A GPU", "shift", "host.c", "element"):
        text = text.replace(f'{word}"', f'{word}\\u001b[2J\\u009b\\u202e"')
    (run.folder / "r.json").write_text(text)
    outcome = run.clsan("report", "r.json", "--gen-suppressions", "--html=page")
    assert "[2J" in outcome.output
    assert not set("\x1b\x9b\u202e") & set(outcome.output + (run.folder / "page").read_text())


def test_report_of_a_killed_run_says_so(run):
    wait = "while [ ! -s r.json ]; do sleep 0.02; done; kill -KILL $PPID"
    assert run.clsan("--json=r.json", "sh", "-c", wait).status == -9
    assert "clsan was killed" in merge(run, "r.json").only("unchecked")["message"]


def test_names_for_slurm_and_processes(run):
    run.environment["SLURM_PROCID"] = "17"
    outcome = run.clsan("--json=%r.%p.100%%.%d.json", "sh", "-c", "echo $PPID")
    report = run.folder / f"17.{outcome.output.strip()}.100%.%d.json"
    assert json.loads(report.read_text())["ranks"] == [17]


def test_ranks_that_share_a_name_are_warned(run):
    run.environment["OMPI_COMM_WORLD_RANK"] = "1"
    assert "put %r in the name" in run.clsan("--json=r.json", "true").errors


def test_four_ranks_with_one_cold_cache(run):
    need("mpirun")
    run.use_empty_cache()
    program = run.script_command("""
        is_odd = int(os.environ["OMPI_COMM_WORLD_RANK"]) % 2
        launch(kernel(SHIFT), buffer(4), size=(3 + is_odd,))
    """)
    job = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "4"]
    ran = run.execute(
        *job,
        CLSAN,
        "--json=run.%r.json",
        "--error-exitcode=0",
        "--check=bounds",
        *WRAPPER,
        *program,
    )
    assert ran.status == 0, ran.errors
    outcome = merge(run, *(f"run.{rank}.json" for rank in range(4)))
    assert (outcome.status, outcome.only("out-of-bounds")["ranks"]) == (66, [1, 3])
    assert (outcome.report["ranks"], outcome.coverage) == ([0, 1, 2, 3], (4, 4))
