"""scripts/check_layout.py, on small trees; and the names that the libraries define."""

import subprocess
import sys
from collections import Counter

import pytest
from support import BUILD, ROOT


def check(run, path, line):
    for name in (path, "os/file.h", "base/text.h", "report/print.h", "layer/api/rule.h"):
        file = run.folder / "src" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{line}\n" if name == path else "")
    return run.execute(sys.executable, ROOT / "scripts" / "check_layout.py")


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("cli/a.c", '#include "report/print.h"'),
        ("layer/entry.c", '#include "layer/api/rule.h"'),
        ("layer/api/a.c", '#include "rule.h"'),
        ("rewrite/tree/a.c", '#include "base/text.h"'),
        ("os/linux/a.c", "#include <unistd.h>"),
        ("inject/a.c", "#include <dlfcn.h>"),
        ("report/a.c", "#include <string.h>"),
        ("rewrite/front/a.c", "#include <clang-c/Index.h>"),
    ],
)
def test_allowed(run, path, line):
    outcome = check(run, path, line)
    assert (outcome.status, outcome.output) == (0, "")


@pytest.mark.parametrize(
    ("path", "line", "words"),
    [
        ("os/a.c", '#include "base/text.h"', "not in a row below os"),
        ("os/a.c", '#include "../base/text.h"', "not in a row below os"),
        ("os/a.c", " # include <base/text.h>", "not in a row below os"),
        ("layer/leaks/a.c", '#include "layer/api/rule.h"', "not in a row below layer/leaks"),
        ("layer/api/a.c", '#include "report/print.h"', "in the command column"),
        ("base/a.c", '#include "report/print.h"', "in the command column"),
        ("inject/a.c", '#include "base/text.h"', "more than inject/ may use"),
        ("report/a.c", "#include <unistd.h>", "a system header"),
        ("report/a.c", '#include "unistd.h"', "a system header"),
        ("os/a.h", "#include <pthread.h>", "a system header"),
        ("rewrite/tree/a.c", "#include <clang-c/Index.h>", "rewrite/front/ alone"),
        ("misc/a.c", "", "in no folder of the layout"),
    ],
)
def test_refused(run, path, line, words):
    outcome = check(run, path, line)
    assert outcome.status == 1
    assert outcome.output.startswith(f"src/{path}") and words in outcome.output


@pytest.mark.parametrize(
    "program", ["clsan", "layer/clsan-layer", "rewrite/clsan-rewrite", "clsan-debugger"]
)
def test_no_name_is_defined_twice(program):
    """From static libraries the linker takes either one, and says nothing."""
    folder, name = (BUILD / "src" / program).parent, program.split("/")[-1]
    words = (folder / "CMakeFiles" / f"{name}.dir" / "link.txt").read_text().split()
    parts = sorted({word for word in words if word.endswith((".a", ".o"))})
    listed = subprocess.check_output(["nm", "--defined-only", "-g", *parts], cwd=folder, text=True)
    names = Counter(line.split()[2] for line in listed.splitlines() if " T " in line)
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
