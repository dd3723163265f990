"""Jumps into the middle of loops, which a CPU's twin sends by the loops' heads."""

import pytest

HEAD = """kernel void k(global int *out, global const int *in, local int *tile, int n) {
const int own = get_local_id(0), id = get_global_id(0); int x = in[id], t = 1 + id % 3, u = 2;"""
WAIT = "barrier(CLK_LOCAL_MEM_FENCE);"
SUM, MIX = "x += in[(x + t) & 63];", "x = x * 3 % 1009 ^ in[t & 63];"

JUMPS = {
    "duff": f"switch (x % 4) {{ case 0: do {{ {SUM} case 3: case 2: {MIX} default: x++; }} while (--t); }}",
    "for": f"switch (x & 1) {{ case 0: for (t = 2, x++; x++, t > 0; t--) {{ {SUM} case 1: {MIX} }} }}",
    "endless for": f"if (x & 1) goto in; for (;;) {{ {SUM} in: {MIX} if (!--t) break; }}",
    "two deep": f"""if (x & 1) goto in; if (x & 2) goto mid;
        while (t-- > 0) {{ {SUM} mid: u = 2; while (u-- > 0) {{ if (x & 4) continue; {MIX} in: x++; }} }}""",
    "goto loop": f"if (x & 1) goto in; top: {SUM} in: {MIX} if (--t > 0) goto top;",
    "case in a goto loop": f"switch (x & 1) {{ case 0: top: {SUM} case 1: {MIX} if (--t > 0) goto top; }}",
    "hinted": f"""if (x & 1) goto in;
        #pragma unroll 1
        while (t-- > 0) {{ {SUM} in: {MIX} }}
        if (x & 1) goto on;
        __attribute__((opencl_unroll_hint(1))) do {{ {SUM} on: {MIX} }} while (u-- > 0);""",
}


def script(text):
    return f"""
        out = buffer(64)
        launch(kernel({text!r}), out, buffer(64), Local(64), 61, size=(64,), group=(16,))
        show(read(out))"""


@pytest.mark.parametrize("options", [[], ["--kernel-timeout=60"]])
def test_results_are_native(run, options):
    functions = "\n".join(
        f"int f{i}(global const int *in, int x, int t, int u) {{ {body}\nreturn x; }}"
        for i, body in enumerate(JUMPS.values())
    )
    calls = "".join(f"x = f{i}(in, x, t, u);" for i in range(len(JUMPS)))
    text = script(f"{functions}\n{HEAD} {calls} out[id] = x; }}")
    outcome = run.script(text, ["--check=-leak", *options])
    outcome.assert_clean()
    assert len(outcome.shown) == 1 and outcome.shown == run.natively(text).shown


def test_hinted_loop_with_a_barrier(run):
    hint = "__attribute__((opencl_unroll_hint(2)))"
    loop = f"{hint} for (int i = 0; i < n; i++) {hint} while (u++ < i) {{ {SUM} {WAIT} }}"
    text = script(f"{HEAD} {loop} out[id] = x; }}")
    outcome = run.script(text, ["--check=-leak", "--kernel-timeout=60"])
    outcome.assert_clean()
    assert len(outcome.shown) == 1 and outcome.shown == run.natively(text).shown


def test_two_entries_between_barriers(run):
    """PoCL's compiler crashes on the original, unless it happens to optimise the loop away."""
    duff = "switch (x & 1) { case 0: do { x += in[t]; case 1: u *= 3; } while (--t); }"
    text = f"{HEAD} tile[own] = x; {WAIT} {duff} x += tile[15 - own]; {WAIT} out[id] = x + u; }}"
    outcome = run.script(script(text), ["--check=-leak"])
    outcome.assert_clean()
    expected = []
    for item in range(64):
        x, rounds = item + 1, 1 + item % 3
        x += sum(t + 1 for t in range(1, rounds + 1 - x % 2))
        expected.append(x + (item ^ 15) + 1 + 2 * 3**rounds)
    assert outcome.shown == [expected]
