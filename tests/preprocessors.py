"""Runs the rewriter's preprocessor and Clang's, and reads what they write as placed tokens."""

import re
import subprocess
from pathlib import Path

from fields import fields, split_fields
from support import BUILD, LIMIT_S, SETTINGS

CLANG = Path(re.search("CLSAN_LLVM:PATH=(.*)", SETTINGS)[1], "bin/clang")
MARKER = re.compile(rb'# (\d+) "(.*)"( \d)*$')
TOKEN = re.compile(
    rb"""L?"(?:\\.|[^"\\])*"|L?'(?:\\.|[^'\\])*'|\.?\d(?:[eEpP][+-]|[\w.$])*|[\w$\x80-\xff]+"""
    rb"|%:%:|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|<:|:>|<%|%>|%:|/[*/]|[-+*/%&|^<>=!]=|\S"
)


class Refused(Exception):
    """Its argument is the log."""


def ask(*request):
    rewriter = BUILD / "lib/clsan/clsan-rewrite"
    reply = subprocess.check_output([rewriter], input=fields(*request), timeout=LIMIT_S)
    verdict, answer, *_ = split_fields(reply)
    if verdict != b"ok":
        raise Refused(answer.decode(errors="replace"))
    return answer


def unit_of(source, folder, options=(), macros=""):
    """The fields of protocol/rewriting.h's unit."""
    order = fields(b"", bytes(folder), " ".join(options).encode(), b"64", source, b"")
    return split_fields(ask(b"preprocess", f"__OPENCL_C_VERSION__=120\n{macros}".encode(), order))


def by_clsan(source, folder, options=(), macros=""):
    return unit_of(source, folder, options, macros)[2]


def by_clang(source, folder, options=()):
    flags = "-E -xcl --target=spir64 -cl-std=CL1.2 -undef -nostdinc -cl-no-stdinc -w"
    command = [CLANG, *flags.split(), "-ferror-limit=0", "-fno-caret-diagnostics", *options]
    done = subprocess.run(
        [*command, "-I.", "-"],
        input=source,
        cwd=folder,
        capture_output=True,
        timeout=LIMIT_S,
        check=False,
    )
    if done.returncode:
        raise Refused(done.stderr.decode(errors="replace"))
    return done.stdout


def placed_tokens(text):
    """Each line that has any, as its file, its number and its tokens."""
    lines, file, number = [], b"", 1
    for line in text.split(b"\n"):
        if marker := MARKER.match(line):
            number, file = int(marker[1]), marker[2]
            continue
        if tokens := TOKEN.findall(line):
            lines.append((file, number, tokens))
        number += 1
    return lines
