"""Captures a launch, and runs scripts of the debugger on it."""

import re
import subprocess

from support import CLSAN, LIMIT_S

MARK = "--next--"


def capture(run, script, checks="api"):
    """Of the first launch in a script for host.py."""
    outcome = run.script(script, [f"--check={checks}", "--capture=kept", "--capture-kernel=."])
    assert (run.folder / "kept").is_dir(), outcome.errors
    return min((run.folder / "kept").iterdir())


def feed(run, typed, *arguments):
    """All that `clsan debug` prints, on both streams, for those bytes of input."""
    done = subprocess.run(
        [CLSAN, "debug", *arguments],
        cwd=run.folder,
        env=run.environment,
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=LIMIT_S,
        check=False,
    )
    assert done.returncode == 0, done.stdout.decode()
    return done.stdout.decode()


class Script:
    """Commands, each with what it must print. One run of the debugger checks them all."""

    def __init__(self, source):
        self.lines, self.steps = source.splitlines(), []

    def line(self, text):
        """The number of the one line that has this text."""
        (number,) = (number for number, line in enumerate(self.lines, 1) if text in line)
        return number

    def says(self, command, *lines):
        """It prints just these lines."""
        self.steps.append((command, "".join(f"{re.escape(line)}\n" for line in lines)))

    def mentions(self, command, *parts):
        """It prints these, in this order, among other things."""
        self.steps.append((command, ".*".join(map(re.escape, ["", *parts, ""]))))

    def stops(self, command, text, *parts):
        """It prints the parts, and then the line that has this text."""
        number = self.line(text)
        self.mentions(command, *parts, f"{number:<6}{self.lines[number - 1]}\n")

    def has(self, values):
        """Each expression has this value, with no note."""
        for expression, value in values.items():
            self.says(f"print {expression}", f"{expression} = {value}")

    def check(self, run, *arguments):
        """Gives what the debugger prints before its first command."""
        typed = "".join(f"echo {MARK}\\n\n{command}\n" for command, _ in self.steps)
        opening, *answers = feed(run, typed.encode(), *arguments).split(f"{MARK}\n")
        wrong = [
            f"(clsan) {command}\n{answer}    expected: {pattern}"
            for (command, pattern), answer in zip(self.steps, answers, strict=True)
            if not re.fullmatch(pattern, answer, re.DOTALL)
        ]
        assert not wrong, "\n".join([opening, *wrong])
        return opening
