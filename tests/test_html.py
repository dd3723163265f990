"""The page, as headless Chromium draws it."""

import html
import json
import re
import subprocess

from support import STORED
from test_kernel_state import report_with_state
from tools import need

AWKWARD = "</script><img src=x onerror=alert(1)><!--"
# It runs after the page's own script, and leaves its answer in the title.
PROBE = """<script nonce="clsan">
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
function shownWith(id, member, value) {
  const control = document.getElementById(id), old = control[member];
  control[member] = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  const shown = all(".finding").filter((card) => card.offsetHeight);
  control[member] = old;
  return shown.map((card) => card.querySelector(".kind").textContent);
}
document.title = JSON.stringify(%s);
</script>"""


def ask(run, question):
    need("chromium")
    page = run.folder / "page.html"
    assert not re.search(r"<(link|img|iframe)|<script[^>]* src", page.read_text())
    page.write_text(page.read_text().replace("</body>", PROBE % question + "</body>"))
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"]
    private = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={run.folder / 'browser'}",
    ]
    done = subprocess.run(
        [*browser, *private, "--enable-logging=stderr", "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    assert "CONSOLE" not in done.stderr, done.stderr
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout)[1]))


def test_filters(run):
    run.clsan("report", "--html=page.html", STORED / "report-detailed.json")
    seen = ask(
        run,
        """{severity: shownWith("error", "checked", false), kind: shownWith("kind", "value", "data-race"),
            kernel: shownWith("kernel", "value", "shift"), words: shownWith("search", "value", "HOST.C:41"),
            none: shownWith("search", "value", ""), marks: texts(".finding mark"),
            coverage: texts("#coverage"), items: all(".items .fault").map((cell) => cell.x.baseVal.value)}""",
    )
    assert seen == {
        "severity": ["warning[leak]"],
        "kind": ["error[data-race]"],
        "kernel": ["error[out-of-bounds]"],
        "words": ["warning[leak]"],
        "none": ["error[out-of-bounds]", "error[data-race]", "warning[leak]"],
        "marks": ["out[i + 2]", "part[i]", "part[0]"],
        "coverage": ["Coverage: 7 launches checked, 3 left out by choice, 0 not checked."],
        "items": [1 + 6 * 32, 1 + 7 * 32],
    }


def test_state_of_the_kernel(run):
    run.clsan("report", "--html=page.html", report_with_state(run))
    assert ask(run, 'texts("#finding-0 li")')[1:] == [
        "here at = 4032, row = 63",
        "in macro AT, used at kernel.cl:31",
        "in sample, called at kernel.cl:44",
        "launch 3 over 64 \u00d7 16 in groups of 8 \u00d7 8, at host.c:58, "
        "with picture = 16384 bytes, side = 64",
    ]


def test_folded_findings(run):
    report = json.loads((STORED / "report-detailed.json").read_text())
    first = report["findings"][0]
    first["detail"]["fold_key"] = "one"
    report["findings"] = [first, {**first, "source": [{**first["source"][0], "line": 99}]}]
    (run.folder / "two.json").write_text(json.dumps(report))
    run.clsan("report", "--html=page.html", "two.json")
    assert ask(
        run, '[all(".finding").length, texts(".folded summary"), texts(".folded mark")]'
    ) == [
        1,
        ["1 more place has this cause"],
        ["out[i + 2]"],
    ]


def test_source_and_timeline_of_a_run_stay_text(run):
    lines = [f"/* {AWKWARD} \x1b[2J */", "kernel void k(global int *a) {", "  a[9] = 1;", "}"]
    text = "\r\n".join(lines)
    run.script(
        f"launch(kernel({text!r}), buffer(8))", options=["--html=page.html", "--check=bounds"]
    )
    seen = ask(
        run,
        """{lines: texts("#sources .line"), hit: all("#sources .hit").map((line) => line.dataset.number),
            foreign: all("img").length, times: texts("#times td code"),
            painted: document.getElementById("lanes").getContext("2d").getImageData(150, 0, 999, 48).data.some(Boolean)}""",
    )
    assert seen.pop("lines") == [line.replace("\x1b", "?") for line in lines]
    assert {"k", "clBuildProgram"} <= set(seen.pop("times"))
    assert seen == {"hit": ["3"], "foreign": 0, "painted": True}


def test_map_has_the_faults_that_come_after_the_first_is_printed(run):
    text = """kernel void k(global int *a) {
        for (volatile int i = 0; i < 300000000 * get_global_id(0); i++) {}
        a[9] = 1;
    }"""
    outcome = run.script(
        f"launch(kernel({text!r}), buffer(1), size=(2,), group=(1,))",
        options=["--html=page.html", "--check=bounds"],
    )
    assert sorted(outcome.only("out-of-bounds")["detail"]["map"]["items"]) == [0, 1]


def test_map_is_drawn_from_all_of_the_faults(run):
    """Of 64x64 work-items, those of the last 16 columns fault, each at its own distance."""
    text = "kernel void k(global int *a) { a[get_global_id(0) - 5] = 1; }"
    outcome = run.script(
        f"launch(kernel({text!r}), buffer(48), size=(64, 64), offset=(5, 3))",
        options=["--html=page.html", "--check=bounds"],
    )
    drawn = outcome.only("out-of-bounds")["detail"]["map"]
    assert (drawn["range"], drawn["size"], drawn["object"]) == ([64, 64], 192, "`a`")
    assert {item % 64 for item in drawn["items"]} == set(range(48, 64))
    assert {item // 64 // 16 for item in drawn["items"]} == {0, 1, 2, 3}
    assert set(drawn["offsets"]) == set(range(192, 256, 4))
