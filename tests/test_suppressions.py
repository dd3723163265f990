"""Setting known findings aside."""

import json

import pytest
from support import CLSAN, STORED

REPORT = STORED / "report-detailed.json"
ENTRIES = (STORED / "suppressions.txt").read_bytes()
ALL = ["out-of-bounds", "data-race", "leak"]


def apply(run, text):
    (run.folder / "known").write_bytes(text)
    return run.clsan("report", "--suppressions=known", "--json=/dev/stdout", REPORT)


def left(outcome):
    return [finding["kind"] for finding in json.loads(outcome.output)["findings"]]


@pytest.mark.parametrize(
    "text",
    [
        ENTRIES,
        ENTRIES.replace(b"\n", b"\r\n"),
        ENTRIES.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + ENTRIES.split(b"\n", 1)[1],
        b"\n \t\n" + ENTRIES.replace(b"\n", b"  \n\n\t").rstrip(),
        ENTRIES.replace(b"Known", b"Connu \xe9"),
        ENTRIES.replace(b" ", "\xa0".encode()),
    ],
    ids=["plain", "crlf", "cr", "mark", "spaces", "latin-1", "no-break"],
)
def test_file_as_people_save_it(run, text):
    outcome = apply(run, text)
    assert left(outcome) == ["data-race"]
    assert "1 error, 2 suppressed;" in outcome.errors and "unused" not in outcome.errors


@pytest.mark.parametrize(
    ("entry", "gone"),
    [
        ("leak", ["leak"]),
        ("*", ALL),
        ("* kernel=s*", ALL[:2]),
        ("* kernel=shif", []),
        ("* at=sum.cl:110", ["data-race"]),
        ("* at=./sum.cl:9:5", ["data-race"]),
        ("* at=sum.cl:10", []),
        ("* at=um.cl", []),
        ("* at=host.c:20", ["out-of-bounds"]),
        ("* at=sum.cl:9:999", ["data-race"]),
        ("* at=sum.cl:9 column=999", []),
        ("* at=sum.cl:9 also=sum.cl:110", ["data-race"]),
        ("* at=sum.cl:110 also=sum.cl:9", ["data-race"]),
        ("* at=sum.cl:9 also=sum.cl:9", []),
        ("* code=nothing", []),
        ("leak kernel=shift", []),
        ("* says='* writes *'", ["out-of-bounds"]),
    ],
)
def test_conditions(run, entry, gone):
    outcome = apply(run, f"\n{entry}\n".encode())
    assert left(outcome) == [kind for kind in ALL if kind not in gone]
    assert outcome.status == (0 if set(ALL[:2]) <= set(gone) else 66)
    assert (f"unused suppression at known:2: {entry}\n" in outcome.errors) == (not gone)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("out-of-bound", "`out-of-bound` is no kind"),
        ("leak host.c:3", "`host.c:3` is no condition"),
        ("leak file=host.c", "`file=host.c` is no condition"),
        ("leak kernel=", "has no value"),
        ("leak at=a at=b", "given twice"),
        ("leak at=a:", "is not at=FILE or at=FILE:LINE"),
        ("leak at=:3", "is not at=FILE or at=FILE:LINE"),
        ('leak at="a', "a quote is not closed"),
    ],
)
def test_wrong_line_is_named(run, line, words):
    outcome = apply(run, f"# one\r\n\r\n{line}\r\n".encode())
    assert (outcome.status, outcome.output) == (2, "")
    assert outcome.errors.startswith("clsan: known:3: ") and words in outcome.errors


def test_utf16_is_refused_with_the_cause(run):
    assert "save it as UTF-8" in apply(run, "leak\n".encode("utf-16")).errors


def test_generated_entries_cover_awkward_names(run):
    text = REPORT.read_text().replace("my kernels", "#a \\\"b\\\" 'c' [d]*\\\\e\\n\\u00a0")
    (run.folder / "r.json").write_text(text.replace("data-race", "misaligned"))
    run.clsan("report", "--gen-suppressions=known", "r.json")
    outcome = run.clsan("report", "--suppressions=known", "r.json")
    assert outcome.status == 0 and "no errors, 3 suppressed" in outcome.output
    assert "unused" not in outcome.output


def test_only_new_findings_fail(run):
    old = """
        k = kernel('kernel void k(global int *a, int n) {\\n a[8] = 1;\\n a[n] = 2; }')
        cl.SetKernelArg(k, 7, 4, ints(0))
        launch(k, buffer(8), N)
    """
    checks = "--check=bounds,api"
    first = run.script(old.replace("N", "0"), options=[checks, "--gen-suppressions=known"])
    assert (first.status, len(first.findings)) == (66, 2)
    again = run.script(old.replace("N", "1"), options=[checks, "--suppressions=known"])
    assert (again.status, again.findings, len(again.report["suppressed"])) == (0, [], 2)
    worse = run.script(old.replace("N", "9"), options=[checks, "--suppressions=known"])
    assert (worse.status, worse.only("out-of-bounds")["source"][0]["line"]) == (66, 3)


def test_fail_unchecked_cannot_be_suppressed(run):
    (run.folder / "known").write_text("*\n")
    assert run.execute(CLSAN, "--suppressions=known", "--fail-unchecked", "true").status == 66


def test_each_generated_entry_covers_one_finding(run):
    """All are on one line; two have the same code, and two the same place."""
    text = "#define MOVE(p) p[9] = p[8]\nkernel void k(global int *a, global int *b, int n)"
    text += "{ a[n] = 1; b[n] = 2; a[n] = 3; MOVE(b); }"
    script = f"launch(kernel({text!r}), buffer(1), buffer(1), 4)"
    count = len(run.script(script, ["--check=bounds", "--gen-suppressions=all"]).findings)
    entries = (run.folder / "all").read_text().splitlines()[2:]
    assert len(entries) == count > 2
    for entry in entries:
        (run.folder / "one").write_text(entry)
        assert ", 1 suppressed" in run.clsan("report", "--suppressions=one", "report.json").output
