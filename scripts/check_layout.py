#!/usr/bin/env python3
"""check_layout.py [SRC]: holds the includes of src/ to the layout that docs/design.md draws.

A folder includes only from rows below its own, in its own column or in the shared one. That also
rules out a cycle. Only os/ and inject/ include the system's headers.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each column's rows, from the top. A name stands for all that is under it and has no name here.
COLUMNS = {
    "command": ["cli", "compare advice lint doctor", "debug", "supervise", "report trace"],
    "layer": [
        "layer/entry.c layer/client.c",
        "layer/api layer/hazards layer/leaks layer/emulate layer/portability layer/record"
        " layer/timing layer/launch layer/tracking layer/uninit layer/command_buffers"
        " layer/python layer/suspect",
        "layer/tracing",
        "layer/wording layer/describe",
        "layer/shadows",
        "layer/plan",
        "layer/twins",
        "layer/call",
        "layer/objects",
        "layer/driver",
    ],
    "rewriter": [
        "rewrite/main.c",
        "rewrite/survey rewrite/lint rewrite/emit",
        "rewrite/checks rewrite/preprocess",
        "rewrite/lower",
        "rewrite/analysis",
        "rewrite/front",
        "rewrite/tree",
        "rewrite/source",
        "rewrite/util",
    ],
    "inject": ["inject"],
    "shared": ["diagnostics", "protocol", "capture limits solver", "finding", "device base", "os"],
}
PLACES = {
    folder: (column, depth)
    for column, rows in COLUMNS.items()
    for depth, row in enumerate(rows)
    for folder in row.split()
}

SYSTEM_FOLDERS = ("os/common/", "os/linux/", "os/windows/", "inject/")
# ISO C's, less <signal.h> and <threads.h>, which differ too much between systems.
STANDARD_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|string|time"
    r"|std(align|arg|atomic|bool|def|int|io|lib|noreturn))\.h"
)
LIBRARY_HEADER = re.compile(r"CL/\w+\.h|(clsan|jansson|xxhash|uthash|utlist)\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def folder_of(path: str) -> str | None:
    named = [name for name in PLACES if path == name or path.startswith(name + "/")]
    return max(named, key=len) if named else None


def judge_own_header(path: str, header: str) -> str | None:
    user, used = folder_of(path), folder_of(header)
    if user is None or user == used:
        return None
    if used is None:
        return "is in no folder of the layout"
    (column, depth), (used_column, used_depth) = PLACES[user], PLACES[used]
    if column == used_column:
        return None if used_depth > depth else f"is not in a row below {user}"
    if used_column != "shared":
        return f"is in the {used_column} column"
    # What is injected runs before the program's own start, and inside its allocator.
    return "is more than inject/ may use" if column == "inject" and used != "os" else None


def judge_outside_header(path: str, header: str) -> str | None:
    if header.startswith("editline/"):
        return None if path.startswith("debug/program/") else "is for debug/program/ alone"
    if header.startswith("clang-c/"):
        return None if path.startswith("rewrite/front/") else "is for rewrite/front/ alone"
    is_portable = STANDARD_HEADER.fullmatch(header) or LIBRARY_HEADER.fullmatch(header)
    return None if is_portable or path.startswith(SYSTEM_FOLDERS) else "is a system header"


def faults_in(source: Path) -> Iterator[str]:
    for file in sorted(source.rglob("*.[ch]")):
        path = file.relative_to(source).as_posix()
        if folder_of(path) is None:
            yield f"{file}: is in no folder of the layout"
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if not (found := INCLUDE.match(line)):
                continue
            header = found[2]
            beside = (file.parent / header).resolve()
            if found[1] == '"' and beside.exists():
                fault = judge_own_header(path, beside.relative_to(source.resolve()).as_posix())
            elif (source / header).exists():
                fault = judge_own_header(path, header)
            else:
                fault = judge_outside_header(path, header)
            if fault:
                yield f"{file}:{number}: {header} {fault}"


def main() -> int:
    faults = list(faults_in(Path(sys.argv[1] if len(sys.argv) > 1 else "src")))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
