"""Traces that are too long to keep whole."""

import re

from debugging import Script, capture
from support import LIMIT_S

LONG = """uint churn(uint state, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        state = state * 1664525u + 1013904223u;
        if (i == 400000)
            state ^= 1;
    }
    return state;
}

kernel void k(global uint *out, global const uint *in, int rounds)
{
    out[1] = 77;
    uint first = churn(in[0], rounds);
    out[0] = first;
}
"""


def test_millions_of_statements(run):
    rounds, states = 750_000, [1]
    for i in range(rounds):
        states.append((states[-1] * 1664525 + 1013904223) % 2**32 ^ (i == 400_000))
    folder = capture(run, f"launch(kernel({LONG!r}), buffer(2), buffer(2), {rounds})")
    script = Script(LONG)
    script.stops("next 2", "out[0] = first", "were dropped; the launch runs again")
    script.has({"first": states[-1], "in[1]": 2})
    script.mentions("p out[1]", "out[1] = <dropped>\n  note:")
    script.mentions("break 6", "Breakpoint 1")
    script.stops("reverse-continue", "state ^= 1", "were dropped", "Breakpoint 1")
    script.has({"i": 400_000, "state": states[400_001] ^ 1})
    script.stops("reverse-next 450001", "if (i ==", "were dropped")
    script.has({"i": 250_000, "state": states[250_001]})
    script.stops("c", "state ^= 1", "Breakpoint 1")
    script.mentions("finish", f"Value returned is {states[-1]}\n")
    script.says("delete")
    script.stops("rc", "out[1] = 77", "first line")
    script.mentions("break 4 if i == 123456", "Breakpoint 2")
    script.stops("c", "1664525u", "Breakpoint 2")
    script.has({"state": states[123_456]})
    script.mentions("info item", f"at step {2 + 4 * 123_456 + 3} of {4 * rounds + 7}.")
    script.says("delete")
    script.says("watch i / 250000", "Watchpoint 3: i / 250000")
    script.stops("c", "for (int i", "are needed.\nWatchpoint 3", "Old value = 0\nNew value = 1\n")
    script.has({"state": states[250_000]})
    opening = script.check(run, f"--time-limit={LIMIT_S}", folder)
    assert re.search(rf"Of its {4 * rounds + 7} steps .* has dropped", opening)


ENDLESS = """kernel void k(global volatile uint *out)
{
    for (uint i = 0; i != out[0]; i += 2)
        out[1] = i;
}
"""


def test_endless_kernel_is_stopped(run):
    options = ["--check=sync", "--kernel-timeout=0.2", "--capture=kept"]
    run.script(f"launch(kernel({ENDLESS!r}), buffer(2))", options)
    script = Script(ENDLESS)
    script.has({"i % 2": 0, "out[0]": 1})
    script.mentions("continue", "The trace ends here")
    script.mentions("tbreak 4 if i == 10", "breakpoint 1")
    script.stops("run", "out[1] = i")
    script.mentions("print out[1]", "out[1] = 8\n")
    opening = script.check(run, "--time-limit=0.2", "kept")
    assert opening.startswith("error[kernel-hang]") and "It was stopped" in opening
