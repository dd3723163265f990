"""`clsan debug` and `clsan trace`. Values are exact on any device, and come from the host."""

import os
import pty
import re
import select
import signal
import struct
import subprocess

from debugging import Script, capture
from support import CLSAN, LIMIT_S

TILES = """#define SIDE 4
typedef struct {
    int id;
    float2 at;
    short marks[3];
    union { uint bits; float weight; };
} cell;
constant int primes[4] = {2, 3, 5, 7};

int twice(int value)
{
    int doubled = 2 * value;
    return doubled;
}

void bump(int *counter, int by)
{
    *counter += twice(by);
}

kernel void k(global int *out, global const int *in, global cell *cells, local int *tile, float scale)
{
    const int x = get_global_id(0), y = get_global_id(1);
    const int at = y * WIDTH + x, own = get_local_id(1) * SIDE + get_local_id(0);
    int total = 0, later;
    tile[own] = in[at] * primes[x % 4];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < 3; i++) {
        int other = tile[(own + i) % 8];
        bump(&total, other);
    }
    float4 v = (float4)(x, y, at, total) * scale;
    v.yz = v.zy;
    cell c = {at, v.xw, {1, 2, 3}, {0}};
    c.weight = scale;
    global cell *mine = cells + at;
    *mine = c;
    mine->marks[1] = -own;
    later = total + 1; later *= 2;
    for (int j = 0; j < 4; j++) later += j;
    if (x == 5)
        atomic_add(&out[32], y);
    out[at ^ 1] = later;
}
"""
LAUNCH_TILES = f"""
launch(kernel({TILES!r}, "-DWIDTH=8"), buffer(34), buffer(32), buffer(32 * 8), Local(32), 0.5,
       size=(8, 4), group=(4, 2))
"""


class Item:
    """What a work-item of TILES computes. Element i of each buffer begins as i + 1."""

    def __init__(self, x, y):
        self.at, self.own = y * 8 + x, y % 2 * 4 + x % 4
        group = [(x // 4 * 4 + i % 4, y // 2 * 2 + i // 4) for i in range(8)]
        self.tile = [(row * 8 + column + 1) * [2, 3, 5, 7][column % 4] for column, row in group]
        self.others = [self.tile[(self.own + i) % 8] for i in range(3)]
        self.totals = [2 * sum(self.others[:count]) for count in range(4)]
        self.v = [x / 2, self.at / 2, y / 2, self.totals[3] / 2]
        self.later = (self.totals[3] + 1) * 2 + sum(range(4))


def listed(values, brackets="{}"):
    return brackets[0] + ", ".join(map(str, values)) + brackets[1]


def walk_forwards(script, item):
    script.stops("next 2", "int total = 0")
    script.says(
        "info locals", "x = 5", "y = 3", "at = 29", "own = 5", "total = <unset>", "later = <unset>"
    )
    script.says(
        "info args",
        "out = &out[0]",
        "in = &in[0]",
        "cells = &cells[0]",
        "tile = &tile[0]",
        "scale = 0.5",
    )
    script.says("p later + 1", "`later` is not set yet.")
    script.says("p other", "No variable `other` is in scope here.")
    script.stops("n\n\n", "for (int i")
    script.has(
        {"tile[0]@8": listed(item.tile), "primes": "{2, 3, 5, 7}", "in[at - 1]@3": "{29, 30, 31}"}
    )
    script.has({"y * WIDTH + SIDE": 28, "get_local_id(1)": 1, "get_group_id(0)": 1})
    script.says("break twice", f"Breakpoint 1 at <source>:{script.line('int doubled')}")
    script.stops("continue 2", "int doubled", f"Breakpoint 1, twice (value={item.others[1]})")
    script.says(
        "bt",
        f"#0  twice (value={item.others[1]}) at <source>:{script.line('int doubled')}",
        f"#1  bump (counter=&total, by={item.others[1]}) at <source>:{script.line('*counter +=')}",
        "#2  k (out=&out[0], in=&in[0], cells=&cells[0], tile=&tile[0], scale=0.5) at "
        f"<source>:{script.line('bump(&total')}",
    )
    script.has({"in[7]": 8})
    script.stops("up", "*counter +=", "#1  bump")
    script.has({"*counter": item.totals[1], "counter": "&total"})
    script.stops("frame 2", "bump(&total")
    script.has({"i": 1, "other": item.others[1]})
    script.mentions("up", "cannot go up")
    script.stops("down 2", "int doubled", "#0  twice")
    script.mentions("finish", "bump (counter=&total", f"Value returned is {2 * item.others[1]}\n")
    script.says("delete")
    script.stops("next", "for (int i", "k (out=")
    script.has({"total": item.totals[2]})
    script.stops("step 3", "*counter +=", f"bump (counter=&total, by={item.others[2]})")
    script.stops("advance 39", "mine->marks[1]")


def look_at_aggregates(script, item):
    bits = struct.unpack("I", struct.pack("f", 0.5))[0]
    cell = f"{{id = 29, at = (2.5, {item.v[3]}), marks = {{1, 2, 3}}, {{bits = {bits}, weight = 0.5}}}}"
    script.has({"v": listed(item.v, "()"), "v.y": "14.5", "v.s3": item.v[3], "v.zx": "(1.5, 2.5)"})
    script.has(
        {"v.lo * 2 + 1": "(6.0, 30.0)", "v.xyz > 2.0f": "(-1, -1, 0)", "-v.even": "(-2.5, -1.5)"}
    )
    script.has({"c": cell, "*mine": cell, "cells[at].at.x": "2.5", "mine->weight": "0.5"})
    script.has(
        {"mine": "&cells[29]", "mine - cells": 29, "&mine[1].marks[2]": "&cells[30].marks[2]"}
    )
    script.has({"sizeof(cell)": 32, "((global int *)mine)[0]": 29, "as_uint(scale)": bits})
    script.says("print/x c.marks", "c.marks = {0x1, 0x2, 0x3}")
    script.says("p/x -at", f"-at = {-29 & 0xFFFFFFFF:#x}")
    script.says("p/t own", "own = 101")
    script.says("whatis v.xy + 1", "type = float2")
    script.says("p c.size", "There is no `size` in `cell`.")
    script.says("p in[32] + 1", "`in[32]` is not within the 128 bytes of `in`.")
    script.says("p in[31]@2", "in[31]@2 = {32, <outside>}")
    script.stops("next", "later = total + 1")
    script.has({"cells[29].marks": "{1, -5, 3}"})
    script.mentions("stepi", "later *= 2;\n", " ^^^^^^^^^^\n")
    script.has({"later": item.totals[3] + 1})
    script.mentions(f"tbreak {script.line('int j')} if j == 3", "Temporary breakpoint 2")
    script.stops("c", "int j", "Temporary breakpoint 2, k")
    script.has({"later": item.later - 3})
    script.stops("rn", "int j")
    script.has({"j": "<unset>", "later": item.later - 6})
    script.stops("next", "if (x == 5)")


def look_at_other_items(script, item):
    neighbour = Item(2, 1)
    script.says(
        "p out[11]",
        "out[11] = 12",
        f"  note: out[11] is shown as it was before the launch; the launch leaves {neighbour.later} there",
    )
    script.has({"out[33]": 34})
    script.says(
        "who out[11]",
        "out[11] is written in this launch by:",
        f"  (2, 1) at <source>:{script.line('out[at ^ 1]')}",
    )
    script.says(
        "who out[32]",
        "out[32] is written in this launch by:",
        *(f"  (5, {y}) at <source>:{script.line('atomic_add')}" for y in range(4)),
    )
    script.says("who out[33]", "No work-item writes out[33] in this launch.")
    script.says(
        "who tile[2]",
        "tile[2] is written in this work-group by:",
        f"  (6, 2) at <source>:{script.line('tile[own] =')}",
    )
    script.mentions("who total", "global or local memory")
    script.mentions("continue", "The work-item has ended.")
    script.has({"out[28]": item.later, "later": item.later})
    script.says("item 8 0", "Cannot change: there is no work-item 8 0 in a launch of 8x4.")
    script.stops("item 2 1", "const int x", "Work-item (2, 1) of 8x4")
    script.mentions("c", "has ended")
    script.has({"out[11]": neighbour.later, "tile[0]@8": listed(neighbour.tile)})
    return neighbour


def walk_backwards(script, item):
    script.stops("reverse-next", "out[at ^ 1]")
    script.mentions("p out[11]", "out[11] = 12\n", "before the launch")
    script.stops("rn", "if (x == 5)")
    script.says("watch total", "Watchpoint 3: total")
    for count in (3, 2):
        change = f"Old value = {item.totals[count]}\nNew value = {item.totals[count - 1]}\n"
        script.stops("reverse-continue", "*counter +=", change, "bump (")
    script.stops("reverse-finish", "bump(&total")
    script.has({"i": 1, "total": item.totals[1]})
    script.says("disable 3")
    script.stops("reverse-step 3", "return doubled")
    script.says("enable 3")
    script.has({"doubled": 2 * item.others[0]})
    script.stops("continue", "for (int i", f"Old value = 0\nNew value = {item.totals[1]}\n")
    script.mentions(f"b <source>:{script.line('bump(&total')} if i == 2", "Breakpoint 4")
    script.says("disable 3")
    script.stops("c", "bump(&total", "Breakpoint 4")
    script.has({"other": item.others[2]})
    script.mentions(
        "info b", "3   watchpoint  keep n   total", "hit 3 times", "only if i == 2", "hit 1 time\n"
    )
    script.says("d 3 4")
    script.stops("rc", "const int x", "first line")
    script.stops("until 31", "bump(&total", "k (")
    script.says("display total", "1: total = 0")
    script.stops("until", "float4 v")
    script.says("display", f"1: total = {item.totals[3]}")
    script.says("list 12,13", "12        int doubled = 2 * value;", "13        return doubled;")
    script.mentions("list", "14    }\n15\n", "23    ")
    script.says("break 16", "Breakpoint 5 at <source>:18")
    script.mentions("watch -l out[at ^ 1]", "Watchpoint 6")
    script.mentions("c", "Old value = 12\n  note: out[11]", f"New value = {item.later}\n")
    script.mentions("break 999", "no statement at <source>:999")
    script.mentions("break 13 if nothing", "No variable `nothing`")
    script.mentions("frobnicate", "no command `frobnicate`")
    script.mentions("help", "reverse-finish", "who BUFFER[INDEX]")


def test_commands_and_trace(run):
    folder, script, item = capture(run, LAUNCH_TILES), Script(TILES), Item(5, 3)
    walk_forwards(script, item)
    look_at_aggregates(script, item)
    walk_backwards(script, look_at_other_items(script, item))
    assert script.check(run, "--item=5,3", folder).startswith(
        "Work-item (5, 3) of 8x4, in kernel `k`.\n"
    )

    rows = re.sub(r",\n +", ", ", run.clsan("trace", "--item=5,3", folder).output).splitlines()

    def values_at(text):
        return [row.split("  ")[-1].strip() for row in rows if text in row]

    assert values_at("const int x") == ["x = 5, y = 3"]
    assert values_at("tile[own] =") == ["in[29] is 30, primes[1] is 3, tile[5] = 90"]
    assert values_at("for (int i") == [
        "i = 0, 0 < 3",
        "i = 1, 1 < 3",
        "i = 2, 2 < 3",
        "i = 3, 3 >= 3",
    ]
    assert values_at("return doubled") == [f"returns {2 * other}" for other in item.others]
    assert values_at("mine->marks") == ["cells[29].marks[1] = -5"]
    assert rows[-1].endswith(f"out[28] = {item.later}")


BUILT_INS = """#include "my help.h"
#ifdef OTHER
#define CHOSEN 1
#else
#define CHOSEN 2
#endif
kernel void k(global int *out, global int *same, global half *halves)
{
    local int count, tile[4];
    float whole, part = fract(2.75f, &whole);
    int pair[4];
    vstore2((int2)(5, 6), 1, pair);
    event_t copied = async_work_group_copy(tile, out, 4, 0);
    wait_group_events(1, &copied);
    if (get_local_id(0) == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    vstore_half(plus(whole, part), get_global_id(0), halves);
    out[4 + get_global_id(0)] = BIAS + CHOSEN;
}
"""


def test_built_ins_headers_and_shared_memory(run):
    header = ["#define BIAS (N + 1)", "float plus(float a, float b)", "{", "return a +", "b;", "}"]
    (run.folder / "my help.h").write_bytes("\r\n".join(header).encode())
    arguments = "both, both, buffer(2), size=(4,), group=(4,)"
    folder = capture(
        run, f"both = buffer(8); launch(kernel({BUILT_INS!r}, '-I. -DN=3'), {arguments})"
    )
    script = Script(BUILT_INS)
    script.says("break my help.h:5", "Breakpoint 1 at my help.h:4")
    script.says("c", "Breakpoint 1, plus (a=2.0, b=0.75) at my help.h:4", "4     return a +")
    script.mentions("list", "1     #define BIAS", "6     }\n")
    script.mentions("c", "has ended")
    script.has({"pair": "{<unset>, <unset>, 5, 6}", "halves[1] * 2": 5.5, "same[5]": 6, "BIAS": 4})
    script.mentions("p tile", "tile = {1, 2, 3, 4}\n")
    script.mentions("p count", "note: count is shown as this work-item last saw it")
    script.mentions("p CHOSEN", "several definitions")
    script.mentions("break <source>:13", "at <source>:13\n")
    script.mentions("who count", "(0) at <source>:16", *(f"({x}) at <source>:18" for x in range(4)))
    script.check(run, "--item=1", folder)


class Terminal:
    def __init__(self, run, *arguments):
        self.own, other = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", CLSAN, "debug", *arguments],
            env={**run.environment, "TERM": "xterm", "TMPDIR": str(run.folder / "scratch")},
            stdin=other,
            stdout=other,
            stderr=other,
        )
        os.close(other)

    def type(self, keys, until):
        """Gives what is printed up to the prompt that follows those words."""
        os.write(self.own, keys.encode())
        printed = b""
        while not re.search(re.escape(until.encode()) + rb".*\(clsan\) ", printed, re.DOTALL):
            assert select.select([self.own], [], [], LIMIT_S)[0], printed
            printed += os.read(self.own, 4096)
        return printed.decode()


def test_terminal_has_history_and_completion(run):
    (run.folder / "scratch").mkdir()
    terminal, item = Terminal(run, "--item=5,3", capture(run, LAUNCH_TILES)), Item(5, 3)
    try:
        terminal.type("", "const int x")
        terminal.type("adva\tbu\t\n", f"bump (counter=&total, by={item.others[0]})")
        terminal.type("p *cou\t\n", "*counter = 0")
        terminal.type("next\n", "for (int i")
        terminal.type("\x1b[A\x1b[A\n", "No variable `counter`")
        terminal.type("p cells[at].mar\t\n", "cells[at].marks = {")
        terminal.type("half a line\x03", "\n")
        terminal.type("reverse-ne\t\n", "bump(&total")
        terminal.type("\n", "int other")
        terminal.type("i lo\t\n", "own = 5")
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.process.wait(LIMIT_S) == 128 + signal.SIGTERM
        assert list((run.folder / "scratch").iterdir()) == []
    finally:
        terminal.process.kill()
        os.close(terminal.own)


def test_only_the_debugger_needs_libedit(run):
    debugger = CLSAN.parent.parent / "lib" / "clsan" / "clsan-debugger"
    assert "libedit" in run.execute("ldd", debugger).output
    assert "libedit" not in run.execute("ldd", CLSAN).output
