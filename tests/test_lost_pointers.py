"""A pointer that goes through a private struct keeps the objects that it can have come from."""

import pytest

VIEW = """typedef struct { global int *data; } View;
int at(View view, int i) { return view.data[i]; }
"""
# `a` and `b` lie side by side in one buffer, and hold 1, 2, 3 and so on.
SIDE_BY_SIDE = """
side = query(cl.GetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) // 8
whole, out = buffer(side // 2), buffer(2)
a, b, length = part(whole, 0, side), part(whole, side, side), side // 4
"""


def launch(run, body, index):
    text = (
        VIEW + f"kernel void k(global int *out, global int *a, global int *b, int n) {{ {body} }}"
    )
    script = (
        f"{SIDE_BY_SIDE}launch(kernel({text!r}), out, a, b, {index})\nshow([length, *read(out)])"
    )
    return run.script(script)


@pytest.mark.parametrize("index", ["n", "n * out[0]"], ids=["known", "from memory"])
def test_running_into_a_neighbour_is_found(run, index):
    outcome = launch(run, f"View view = {{a}}; out[1] = at(view, {index});", "length")
    assert "just past the end of `a`" in outcome.only("out-of-bounds")["message"]


@pytest.mark.parametrize("index", ["n", "n * out[0]"], ids=["known", "from memory"])
def test_each_call_reads_its_own_object(run, index):
    body = f"View first = {{a}}, second = {{b}}; out[1] = at(first, {index}) + at(second, {index});"
    outcome = launch(run, body, "length - 1")
    length, _, total = outcome.shown[0]
    assert not outcome.findings and total == 3 * length, outcome.errors


def test_a_pointer_that_memory_chooses_is_still_searched_for(run):
    body = "View view = {a}; if (out[0]) view.data = b; out[1] = at(view, 0); at(view, n);"
    outcome = launch(run, body, "length")
    length, _, first = outcome.shown[0]
    assert first == length + 1 and "`b`" in outcome.only("out-of-bounds")["message"]


def test_a_proved_access_keeps_its_race_shadow(run):
    text = (
        VIEW + "kernel void k(global int *a) { View view = {a}; view.data[0] = get_global_id(0); }"
    )
    outcome = run.script(
        f"launch(kernel({text!r}), buffer(1), size=(2,), group=(1,))", ["--check=race"]
    )
    assert outcome.only("data-race")["severity"] == "error"


def test_local_and_private_arrays(run):
    text = """typedef struct { local int *tile; int *own; } Both;
    int sum(Both both, int i) { return both.tile[i] + both.own[i + 1]; }
    kernel void k(global int *out) {
        local int tile[2];
        int own[2] = {10, 20};
        tile[0] = 3, tile[1] = 4;
        const Both both = {tile, own};
        out[0] = sum(both, out[0] - 1) + sum(both, out[1] - 1);
    }"""
    outcome = run.script(f"out = buffer(2); launch(kernel({text!r}), out); show(read(out))")
    assert "past the end of `own`" in outcome.only("out-of-bounds")["message"]
    assert outcome.shown == [[27, 2]]
