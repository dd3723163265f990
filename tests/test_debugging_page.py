"""Replays the hunt of docs/debugging.md from the page's own text."""

import re
import shlex
import sys

from debugging import MARK, feed
from support import CLSAN, DOCS, WRAPPER

PAGE = (DOCS / "debugging.md").read_text()


def typed_and_printed():
    """Each line after a prompt, with the prompt and what follows the line."""
    session = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL))
    parts = re.split(r"^(\$|\(clsan\)) (.*)\n", session, flags=re.MULTILINE)[1:]
    return list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))


def test_hunt(run):
    run.use_pyopencl()
    for language, name in [("c", "shrink.cl"), ("python", "shrink.py")]:
        (run.folder / name).write_text(re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1])
    session, printed = typed_and_printed(), []
    commands = "".join(f"echo {MARK}\n{line}\n" for prompt, line, _ in session if prompt != "$")
    for words in (shlex.split(line) for prompt, line, _ in session if prompt == "$"):
        if words[:2] == ["clsan", "debug"]:
            printed += feed(run, commands.encode(), *words[2:]).split(f"{MARK}\n")
            continue
        python = [*WRAPPER, sys.executable] if words[0] == "clsan" else [sys.executable]
        stand_ins = {"clsan": [CLSAN], "python3": python}
        outcome = run.execute(*(part for word in words for part in stand_ins.get(word, [word])))
        assert outcome.status == 0, outcome.errors
        assert "--capture=saved" not in words or "clsan: no errors" in outcome.errors
        printed.append(outcome.output)
    assert printed == [expected for _, _, expected in session]

    # The fixed program's picture is the one that the host computes.
    def large(x, y):
        return 100 - 3 * abs(x - 32) + 3 * y

    def small(x, y):
        return sum(large(2 * x + i, 2 * y + j) for i in (0, 1) for j in (0, 1)) // 4

    rows = ["".join(".:-=+*#@"[small(x, y) // 16] for x in range(32)) for y in (3, 2, 1, 0)]
    assert printed[-1].splitlines() == rows
    assert f"{large(24, 6)}, {large(25, 6)}" in "".join(printed)


def test_page_has_every_command():
    table = (DOCS.parent / "src" / "debug" / "commands.c").read_text()
    names = set(re.findall(r'^    \{"(?:reverse-)?(\w+)", "', table, re.MULTILINE))
    assert len(names) > 25
    assert names - set(re.findall(r"`(\w+)", PAGE)) == set()
