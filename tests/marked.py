"""Runs kernels whose lines say what must be found in them."""

import re
from operator import itemgetter

first, last = itemgetter(0), itemgetter(-1)


def expected_in(text):
    """A line that ends in `// error`, `// warning` or `// note` draws such a finding."""
    found = (re.search(r"// (error|warning|note)$", line) for line in text.splitlines())
    return {number: mark[1] for number, mark in enumerate(found, 1) if mark}


def check_marks(run, kind, text, arguments, options=(), build=""):
    """Launches kernel `k` with `arguments`, which are Python. A race counts at its last line, and
    an unset value where it is used."""
    script = f"launch(kernel({text!r}, {build!r}), {arguments})"
    outcome = run.script(script, ["--check=bounds,race,uninit,sync", *options])
    assert {finding["kind"] for finding in outcome.findings} <= {kind}, outcome.errors
    choose = {"data-race": max, "uninitialized-read": last, "arithmetic": last}.get(kind, first)
    found = {
        choose([place["line"] for place in finding["source"]]): finding["severity"]
        for finding in outcome.findings
    }
    assert found == expected_in(text), outcome.errors
    assert outcome.coverage == (1, 1), outcome.errors
    return outcome
