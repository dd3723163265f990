"""Barriers that a group does not reach as one, and launches that do not end as they should."""

import pytest
from faulty_driver import use_faulty_driver
from marked import check_marks

WAIT = "barrier(CLK_LOCAL_MEM_FENCE)"
HEAD = f"""void wait(void) {{ {WAIT}; }}
kernel void k(global int *out, int n) {{
local int shared[4]; int id = get_local_id(0), sum = id;"""

# Each is right where `n` is 4, and splits the group where it is 2.
BODIES = {
    "branch": f"if (id < n) {WAIT};",
    "two arms": f"if (id < n) {{ {WAIT}; sum++; }} else {{ {WAIT}; sum--; }}",
    "early return": f"if (id >= n) return; shared[id] = id; {WAIT}; sum = shared[0];",
    "loop": f"for (int i = id; i < 8; i += n) {{ sum += i; {WAIT}; }}",
    "break": f"for (int i = 0; i < 3; i++) {{ if (i && id >= n) break; {WAIT}; sum += 2; }}",
    "continue": f"int i = 0; do {{ if (id >= n) continue; {WAIT}; sum *= 3; }} while (++i < 2);",
    "helper": "if (id < n) wait();",
    "switch": f"switch (id / n) {{ case 0: {WAIT}; sum++; default: sum *= 2; }}",
    "goto": f"if (id >= n) goto past; {WAIT}; sum++; past: wait();",
    "goto back": f"int i = 0; again: {WAIT}; sum += i; if (++i < 2 + id / n) goto again;",
    "another round": f"for (int i = 0; i < 2; i++) if (i == id / n) {WAIT};",
    "call in a loop's head": "for (int i = 0; wait(), i < 2 + id / n; i++, wait()) sum += i;",
    "second declarator": "int a = sum + 1, b = id < n ? (wait(), a) : 0; sum = b;",
    "value from memory": f"if (out[get_global_id(0)] % 4 < n) {WAIT};",
}


@pytest.mark.parametrize("name", BODIES)
def test_divergence_is_found_and_agreement_is_left_alone(run, name):
    text = f"{HEAD}\n{BODIES[name]}\nout[get_global_id(0)] = sum; }}"
    start = f"k, out = kernel({text!r}), buffer(8)\n"
    right = f"{start}launch(k, out, 4, size=(8,), group=(4,))\nshow(read(out))"
    checked = run.script(right, ["--check=sync,race"])
    checked.assert_clean()
    assert checked.shown == run.natively(right).shown
    split = run.script(f"{start}launch(k, out, 2, size=(8,), group=(4,))", ["--check=sync,race"])
    assert {finding["kind"] for finding in split.findings} == {"barrier-divergence"}, split.errors
    assert 4 in [place["line"] for place in split.findings[0]["source"]]


def test_a_group_that_parts_where_no_barrier_is_met_comes_together(run):
    text = f"""void maybe(int n) {{ if (n > 9) {WAIT}; }}
    kernel void k(global int *out, int n) {{
        local int shared[4]; int id = get_local_id(0);
        for (int i = 0; i < 3; i++) {{
            shared[id] = id + i; {WAIT};
            out[get_global_id(0)] += shared[3 - id]; {WAIT};
            for (int j = 0; j < id; j++) maybe(n);
        }}
    }}"""
    script = (
        f"out = buffer(4)\nlaunch(kernel({text!r}), out, 0, size=(4,), group=(4,))\nshow(read(out))"
    )
    outcome = run.script(script, ["--check=sync,race"])
    outcome.assert_clean()
    assert outcome.shown == [[13, 11, 9, 7]]


def test_hang_names_its_loop_and_ends_the_run(run):
    text = """kernel void k(volatile global int *p) {
        for (int i = 0; i < 3; i++) p[1]++;
        while (*p) p[2]++;
    }"""
    script = f"launch(kernel({text!r}), buffer(8))\nimport time; time.sleep(600)"
    outcome = run.script(script, ["--check=sync", "--kernel-timeout=0.3"])
    assert (outcome.status, outcome.only("kernel-hang")["source"][0]["line"]) == (66, 3)


def test_work_items_that_a_watchdog_killed_are_counted(run):
    use_faulty_driver(run, "watchdog")
    text = "kernel void k(global int *p) { p[get_global_id(0)] = 7; }"
    script = f"launch(kernel({text!r}), buffer(8), size=(8,), group=(2,))"
    assert (
        "only 4 of its 8" in run.script(script, ["--check=sync"]).only("kernel-aborted")["message"]
    )


def test_first_operation_that_is_not_finite_is_named(run):
    text = """kernel void k(global float *out, float zero) {
        float quotient = 1 / zero; // warning
        out[0] = quotient * 2 + 1;
        out[1] = sqrt(zero - 1); // warning
        out[2] = INFINITY;
        out[3] = ((float2)(1e30f, 1) * (1e30f + zero)).x; // warning
        out[4] = 3e38f;
        out[4] += out[4]; // warning
    }"""
    outcome = check_marks(run, "nan-origin", text, "buffer(8), 0.0", ["--check=nan"])
    assert any("sqrt" in f["message"] and "-1" in f["message"] for f in outcome.findings)
