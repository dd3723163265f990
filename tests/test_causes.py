"""One cause gives one finding, two give two, and a cause comes before its consequences."""

import json
import re
import shlex

from support import CLSAN

KERNEL = """int at(global const int *p, int i) { return p[i]; }
kernel void k(global int *a, global int *b, global int *c, global int *d, global int *out) {
    local int tile[8], unset[8], other[8];
    int i = get_global_id(0), sum = 0;
    sum += a[i + 1] + b[i + 1];
    sum += a[i + 2];
    sum += a[i - 1];
    sum += c[i + 1];
    sum += c[i + 1000];
    sum += 9 / at(d, i + 1);
    if (unset[i]) sum++;
    if (other[i]) sum++;
    if (unset[0] > 1) sum++;
    tile[i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 4) tile[i] += tile[i + 2];
    if (i < 4) tile[i] += tile[i + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[i] += tile[i ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[i];
}"""
SCRIPT = f"launch(kernel({KERNEL!r}), *[buffer(8) for _ in range(5)], size=(8,), group=(8,))"


def lines_of(report):
    return [
        (f["kind"], sorted({place["line"] for place in f["source"]})) for f in report["findings"]
    ]


def test_folding(run):
    outcome = run.script(
        SCRIPT, ["--check=-leak", "--gen-suppressions=known.txt", "--sarif=out.sarif"]
    )
    expected = [
        ("out-of-bounds", [5, 6]),
        ("out-of-bounds", [7]),
        ("out-of-bounds", [8]),
        ("out-of-bounds", [9]),
        ("out-of-bounds", [1]),
        ("arithmetic", [10]),
        ("uninitialized-read", [11, 13]),
        ("uninitialized-read", [12]),
        ("data-race", [16, 17]),
        ("data-race", [19]),
    ]
    assert lines_of(outcome.report) == expected, outcome.errors
    assert re.search(
        r"work-item (\d) updates element \1,", outcome.report["findings"][8]["message"]
    )
    first = outcome.report["findings"][0]
    assert [finding["count"] for finding in (first, *first["folded"])] == [1, 1, 2]
    others = "2 more places have this cause: `b[i + 1]` at line 5, `a[i + 2]` at line 6"
    assert f"   = {others}\n" in outcome.errors
    assert outcome.errors.count("error[") == 10
    assert outcome.errors.splitlines()[-1].startswith("clsan: 10 errors;")
    results = json.loads((run.folder / "out.sarif").read_text())["runs"][0]["results"]
    assert len(results) == 10 and others in results[0]["message"]["text"]

    assert run.subcommand("report", "report.json").report["findings"] == outcome.report["findings"]
    (run.folder / "again.json").write_text(json.dumps(outcome.report))
    merged = run.subcommand("report", "report.json", "again.json")
    assert lines_of(merged.report) == expected and others in merged.output
    assert [f["count"] for f in merged.findings] == [2 * f["count"] for f in outcome.findings]

    assert run.subcommand("report", "--suppressions=known.txt", "report.json").status == 0
    (run.folder / "one.txt").write_text("out-of-bounds at=<source>:5\n")
    rest = run.subcommand("report", "--suppressions=one.txt", "report.json")
    assert lines_of(rest.report) == [("out-of-bounds", [6]), *expected[1:]]


def test_unset_copy_leads_to_its_store(run):
    text = """kernel void k(global int *out, global int *sums, int is_second) {
        local int tile[4];
        int i = get_global_id(0);
        if (i) tile[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        int copy = tile[3 - i];
        if (!is_second) out[i] = copy;
        else sums[i] = out[i] + 1;
    }"""
    outcome = run.script(
        f"""
        k, out = kernel({text!r}), buffer(4)
        set_arguments(k, out, buffer(4), 0)
        ok(enqueue(k, size=(4,), group=(4,)))
        back = ints(0, 0, 0, 0)
        ok(cl.EnqueueReadBuffer(queue, out, 0, 0, 16, back, 0, None, None))
        ok(cl.Finish(queue))
        launch(k, out, buffer(4), 1, size=(4,), group=(4,))
        """,
        ["--check=uninit"],
    )
    found = [(f["severity"], [place["line"] for place in f["source"]]) for f in outcome.findings]
    assert found == [("warning", [7, 6]), ("error", [8, 8, 7, 6])], outcome.errors
    assert "with no value" not in outcome.errors


def test_closing_commands_make_the_capture_that_they_name(run):
    awkward = ["two words", "it's $HOME `id`", "", "\x1b[2J\n", "é"]
    script = """
        import sys
        k = kernel(SHIFT)
        launch(k, buffer(2))
        launch(k, buffer(1))
        show(sys.argv[1:])
    """
    outcome = run.program(*run.script_command(script), *awkward, options=["--check=bounds"])
    capture, debug = outcome.errors.splitlines()[-3:-1]
    assert "\x1b" not in outcome.errors
    assert shlex.split(debug) == [str(CLSAN), "debug", "clsan-captures/0002-k"]
    for folder in ("0002-k", "0002-k-2"):
        again = run.execute("bash", "-c", capture)
        assert again.shown == [awkward]
        assert (run.folder / "clsan-captures" / folder / "capture.json").exists()
        assert shlex.split(again.errors.splitlines()[-2])[1:] == [
            "debug",
            f"clsan-captures/{folder}",
        ]
