"""A finding, as an object."""

import re
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Place:
    """A line of a kernel, which has a column; or a frame of the host, which has a function."""

    file: str
    line: int
    column: int = 0
    function: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Finding:
    """One fault at one place. str() gives it as the command prints it."""

    kind: str
    severity: str
    message: str
    count: int = field(repr=False)
    hint: str = field(repr=False)
    kernel: str = field(repr=False)
    #: Places in the kernel, the faulting one first.
    source: tuple[Place, ...] = field(repr=False)
    #: The host's frames: the user's own first, and each part innermost first.
    host: tuple[Place, ...] = field(repr=False)
    #: The installed package whose kernel is at fault, or nothing.
    package: str = field(repr=False)
    #: The test or the cell that caused it, or nothing.
    cause: str = field(repr=False)
    #: All of it, as in the JSON report.
    json: dict[str, Any] = field(repr=False, compare=False)

    def __str__(self) -> str:
        # The command colours it if its own output is a terminal.
        return re.sub("\033\\[[0-9;]*m", "", self.json["text"]).rstrip()


def finding_from(stored: dict[str, Any], cause: str) -> Finding:
    def places(member: str) -> tuple[Place, ...]:
        return tuple(
            Place(at["file"], at["line"], at.get("column", 0), at.get("function", ""))
            for at in stored[member]
        )

    return Finding(
        **{name: stored[name] for name in "kind severity message count hint kernel".split()},
        source=places("source"),
        host=places("host"),
        package=stored.get("package", ""),
        cause=cause,
        json=stored,
    )
