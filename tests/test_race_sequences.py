"""Faults in sequences of launches, of which some are left out of the sample or proved by an earlier
one. tests/unit/launch/schedule.c has the rules."""

import pytest

# `state` counts the launches on the device, so the host cannot tell them apart. From launch `begin`
# on, one pair of work-items races in every `cycle`th, at an address that moves.
MOVING = """kernel void k(global int *p, global const int *state, int begin, int cycle) {
    int id = get_global_id(0), t = state[0];
    bool races = t >= begin && t % cycle == cycle - 1 && id == 1 + t * 7919 % 8000;
    p[id - races] = id;
}
kernel void count(global int *state) { state[0]++; }"""


@pytest.mark.parametrize(("begin", "cycle"), [(100, 1), (131, 2), (150, 4)])
def test_a_race_that_begins_late_is_found_within_64_launches(run, begin, cycle):
    outcome = run.script(
        f"""
        program = built(source({MOVING!r}))
        k, count = (cl.CreateKernel(program, name, None) for name in ("k", "count"))
        p, state = buffer(8192), buffer(1)
        set_arguments(k, p, state, {begin}, {cycle})
        set_arguments(count, state)
        for _ in range({begin} + 63):
            ok(enqueue(k, size=(8192,), group=(64,)))
            ok(enqueue(count))
        ok(cl.Finish(queue))""",
        ["--check=race"],
    )
    assert outcome.only("data-race")["launch"]["number"] >= 2 * begin - 1
    coverage = outcome.report["coverage"]
    assert begin < coverage["launches_unwatched"] == coverage["launches_sampled"] < begin + 55
    assert f"left out {coverage['launches_unwatched']} (--exhaustive" in outcome.errors


FLAGGED = """kernel void k(global int *p, global const int *flags) {
    int id = get_global_id(0);
    p[flags[0] == 7 && id == 1234567 ? 5 : id + (flags[1] == 7)] = id;
}"""


def test_a_flag_opens_one_racing_pair_among_millions_and_bounds_are_never_sampled(run):
    outcome = run.script(
        f"""
        size = 1 << 21
        p = Handle(cl.CreateBuffer(context, 0, 4 * size, None, None))
        k, flags = kernel({FLAGGED!r}), buffer(2)
        for number in range(1, 41):
            if number in (20, 21) or number > 30:
                now = ints(7 * (number == 20), 7 * (number == 38))
                ok(cl.EnqueueWriteBuffer(queue, flags, 1, 0, 8, now, 0, None, None))
            launch(k, p, flags, size=(size,), group=(64,))""",
        ["--check=race,bounds"],
    )
    found = [(finding["kind"], finding["launch"]["number"]) for finding in outcome.findings]
    assert found == [("data-race", 20), ("out-of-bounds", 38)], outcome.errors
    assert "1234567" in outcome.findings[0]["message"]


# No proof follows the hash. Bit 8 of `t` moves a work-item out of bounds, and bit 9 onto another.
FIXED = """kernel void k(global int *p, uint t) {
    uint id = get_global_id(0), at = rotate(rotate(id, 7u) ^ 1u << 7, 25u) ^ t % 2;
    p[id == 9 && t & 256 ? -1 : id == 9 && t & 512 ? 0 : at] += t;
}"""


@pytest.mark.parametrize("options", [[], ["--exhaustive"]])
def test_a_clean_launch_proves_only_those_like_it(run, options):
    script = f"""
        k, p, small = kernel({FIXED!r}), buffer(1 << 17), buffer((1 << 17) - 1)
        for number in range(1, {13 if options else 301}):
            t = {{-3: 256, -2: 512}}.get(number - {13 if options else 301}, number % 256)
            launch(k, small if number == {12 if options else 300} else p, t, size=(1 << 17,))
        show(sum(read(p)[32:]))"""
    outcome = run.script(script, ["--check=race,bounds", *options])
    last = 12 if options else 300
    found = {(f["kind"], f["launch"]["number"], f["count"]) for f in outcome.findings}
    assert found == {("out-of-bounds", last - 2, 2), ("data-race", last - 1, 1)}, outcome.errors
    assert outcome.report["coverage"] == {"launches": last, "launches_checked": last}


def test_unset_values_are_found_in_a_launch_that_is_not_watched(run):
    text = """kernel void k(global int *p, global const int *at, global const int *in) {
        p[at[get_global_id(0)] - 1] = in[get_global_id(0)] + 1;
    }"""
    outcome = run.script(
        f"""
        k, p, at, good = kernel({text!r}), buffer(4096), buffer(4096), buffer(4096)
        unset = Handle(cl.CreateBuffer(context, 0, 4 * 4096, None, None))
        for number in range(1, 7):
            launch(k, p, at, unset if number == 5 else good, size=(4096,))""",
        [],
    )
    errors = [finding for finding in outcome.findings if finding["kind"] != "leak"]
    assert [(f["kind"], f["launch"]["number"], f["count"]) for f in errors] == [
        ("uninitialized-read", 5, 4096)
    ]
    assert outcome.report["coverage"]["launches_unwatched"] == 5


@pytest.mark.parametrize(("value", "severity"), [(9, "note"), (8, "error")])
def test_a_large_scatter_of_bytes_has_a_packed_shadow(run, value, severity):
    text = """kernel void k(global uchar *p, global const int *at, int value) {
        int id = get_global_id(0);
        p[id == 700 ? 3000001 : 3000000 + at[id] - 1] = id == 700 ? value : 9;
    }"""
    script = f"""
        k, p = kernel({text!r}), Handle(cl.CreateBuffer(context, 0, 1 << 22, None, None))
        launch(k, p, buffer(1024), {value}, size=(512,))
        launch(k, p, buffer(1024), {value}, size=(1024,))"""
    finding = run.script(script, ["--check=race"]).only("data-race")
    assert (finding["severity"], finding["count"], finding["launch"]["number"]) == (severity, 1, 2)
    assert "element 3000001, and another work-item writes" in finding["message"]


def test_a_struct_that_is_set_member_by_member_steers_alike_in_each_launch(run):
    text = """typedef struct { int own, other; } pair;
    pair pair_of(int id) { pair made; made.own = id; made.other = id ^ 1; return made; }
    kernel void k(global int *out) {
        local int tile[64];
        const pair at = pair_of(get_local_id(0));
        tile[at.own] = at.own;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[at.other];
    }"""
    script = f"""
        k, out = kernel({text!r}), buffer(1 << 16)
        for _ in range(10):
            launch(k, out, size=(1 << 16,), group=(64,))
            ok(cl.Finish(queue))"""
    assert run.script(script, []).report["coverage"]["launches_unwatched"] >= 5


# Memory steers its accesses to `tile`, so no launch proves another. `state[0]` counts the launches.
TABLE = """kernel void k(global int *out, global const int *state) {
    local int tile[64], spare[64];
    const int id = get_local_id(0), is_late = state[0] == 20 && id == 9;
    tile[FILLS] = FILLS;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = tile[(id + state[0]) % 64];
    barrier(CLK_LOCAL_MEM_FENCE);
    LATER;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sum + tile[(id + state[0]) % 64] + 1;
}
kernel void count(global int *state) { state[0]++; }"""


def run_table(run, fills, later, launches):
    return run.script(
        f"""
        program = built(source({TABLE.replace("FILLS", fills).replace("LATER", later)!r}))
        k, count = (cl.CreateKernel(program, name, None) for name in ("k", "count"))
        out, state = buffer(4096), buffer(1)
        for _ in range({launches}):
            launch(k, out, state, size=(4096,), group=(64,))
            launch(count, state)""",
        ["--check=race,uninit,sync"],
    )


@pytest.mark.usefixtures("as_cpu_and_gpu")
@pytest.mark.parametrize(
    ("fills", "later"),
    [("id - is_late", ""), ("id", "if (is_late) tile[id] = spare[id]")],
    ids=["never set", "unset again"],
)
def test_unset_local_memory_is_found_in_one_launch_that_is_not_watched(run, fills, later):
    outcome = run_table(run, fills, later, 22)
    found = {
        (f["kind"], f["launch"]["number"]) for f in outcome.findings if f["severity"] != "note"
    }
    assert found == {("uninitialized-read", 39)}, outcome.errors
    assert outcome.report["coverage"]["launches_unwatched"] >= 15


@pytest.mark.usefixtures("as_cpu_and_gpu")
def test_a_race_in_local_memory_that_begins_late_is_found(run):
    outcome = run_table(run, "id", "tile[state[0] >= 20 ? id / 2 : id] = id", 20 + 13)
    assert outcome.only("data-race")["launch"]["number"] >= 39


@pytest.mark.parametrize(("stored", "is_found"), [("own[0]", True), ("id", False)])
def test_a_buffer_that_is_unset_keeps_local_shadows_if_it_can_reach_them(run, stored, is_found):
    run.environment["CLSAN_KEEP_TWINS"] = str(run.folder)
    text = f"""kernel void k(global int *out, global const int *in) {{
        local int tile[64];
        int id = get_local_id(0), own[1];
        own[0] = in[id];
        tile[id] = {stored} * 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[id ^ 1];
    }}"""
    outcome = run.script(
        f"""
        k, out, good = kernel({text!r}), buffer(1 << 20), buffer(64)
        unset = Handle(cl.CreateBuffer(context, 0, 4 * 64, None, None))
        for number in range(1, 10):
            launch(k, out, unset if number == 9 else good, size=(1 << 20,), group=(64,))""",
        [],
    )
    found = [(f["kind"], f["launch"]["number"]) for f in outcome.findings if f["kind"] != "leak"]
    assert found == [("uninitialized-read", 9)] * is_found
    last = max(run.folder.glob("twin-*.cl")).read_text()
    assert ("#define __CLSAN_RACE_SHADOWS 0ul" in last) != is_found
