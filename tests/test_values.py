"""A kernel's finding has its stack, the values behind it, and the test that let it through."""

import pytest


@pytest.fixture(autouse=True)
def with_values(run):
    run.environment["CLSAN_OPTIONS"] = ""


def findings(run, text, arguments, options=("--check=bounds",), after=""):
    outcome = run.script(f"k = kernel({text!r})\nlaunch(k, {arguments})\n{after}", options)
    return outcome, {finding["source"][0]["line"]: finding for finding in outcome.findings}


def values(finding):
    return {value["name"]: value["value"] for value in finding.get("values", [])}


def notes(finding):
    return " ".join(note["text"] for note in finding["detail"].get("notes", []))


def test_values_stack_and_hint(run):
    text = """#define CELL(p, i) ((p)[i])
    constant int NOTHING = 0;
    typedef struct { int shift; float scale; } setting;
    int sample(global const int *picture, int2 size, int column, int row) {
        return picture[row * size.x + column];
    }
    int twice(global const int *from, int2 size, int x) { return CELL(from, x * size.y); }
    kernel void k(global int *out, global const int *in, global const int *more, global const int *order, int n) {
        const int id = get_global_id(0); int table[4] = {0, 1, 2, 3}, next = id;
        const setting s = {1, 0.5f}; const int2 size = (int2)(4, n);
        out[id] = sample(in, size, NOTHING, 0);
        for (int row = 0; row <= size.y; row++)
            if (id == 2) out[id] += sample(in, size, id, row);
        if (id == 1) out[id] += twice(more + 1, size, 9);
        if (id == 3) out[id] += table[order[next++] + s.shift];
        printf("ran\\n");
    }"""
    arguments = "out := buffer(4), buffer(12), buffer(8), buffer(4), 3, size=(4,)"
    outcome, found = findings(run, text, arguments, after="show(read(out))")
    assert sorted(found) == [5, 7, 15], outcome.errors

    assert values(found[5]).items() >= {"row": "3", "size.x": "4", "column": "2"}.items()
    assert [frame["function"] for frame in found[5]["stack"]] == ["sample", "k"]
    assert "the test `row <= size.y`" in found[5]["hint"] and "`row` reach 3" in found[5]["hint"]

    assert values(found[7]).items() >= {"from": "&more[1]", "x": "9", "size.y": "3"}.items()
    frames = [(frame["function"], "is_macro" in frame) for frame in found[7]["stack"]]
    assert frames == [("CELL", True), ("twice", False), ("k", False)]

    assert values(found[15]).items() >= {"next": "3", "s.shift": "1", "order[next++]": "4"}.items()
    assert "= here picture = &in[0], row = 3, " in outcome.errors

    # The rerun neither prints nor writes.
    assert outcome.output.count("ran") == 4
    assert outcome.output.splitlines()[-1] == "[1, 1, 22, 1]"


def test_the_call_that_had_the_fault_is_named(run):
    text = """int at(global int *p, int i) { return p[i]; }
    kernel void k(global int *out, global int *in, int n) {
        int sum = at(in, 0);
        sum += at(in, n);
        *out = sum + at(in, 1); }"""
    outcome = run.script(f"launch(kernel({text!r}.encode()), buffer(1), buffer(4), 4)")
    inner, outer = outcome.only("out-of-bounds")["stack"]
    place = outcome.findings[0]["source"][0]
    assert (inner["line"], inner["file"]) == (place["line"], place["file"])
    assert outer["file"] == inner["file"] and "called at" in outcome.errors
    assert outer["line"] == (4 if outer["file"] == "<source>" else inner["line"])


def test_a_value_that_may_be_wrong_is_left_out(run):
    """The rerun finds `seen` at 3, where the launch read 2, and both give the same index."""
    text = """kernel void k(global int *state, global int *out, int n) {
        const int seen = state[1];
        state[1] = seen + 1;
        out[n + seen / 2] = 1; }"""
    outcome, found = findings(
        run, text, "state := buffer(2), buffer(4), 4", after="show(read(state))"
    )
    assert values(found[4]) == {"n": "4"} and "`state` may have changed" in notes(found[4])
    assert outcome.shown == [[1, 3]]


def test_no_values_where_the_fault_does_not_come_again(run):
    text = """kernel void k(global int *state, global int *out, int n) {
        const int seen = state[0]++;
        out[n + seen] = 1; }"""
    _, found = findings(run, text, "buffer(1), buffer(4), 4")
    assert "values" not in found[3] and "did not come again" in notes(found[3])
    assert [frame["function"] for frame in found[3]["stack"]] == ["k"]


def test_memory_that_a_later_command_changes_is_not_trusted(run):
    text = "kernel void k(global const int *in, global int *out, int n) { int v = *in; out[n + v / 8] = 1; }"
    script = f"""
        k, source, out = kernel({text!r}), buffer(1), buffer(4)
        gate = Handle(cl.CreateUserEvent(context, None))
        ok(cl.EnqueueBarrierWithWaitList(queue, 1, sizes(gate), None))
        set_arguments(k, source, out, 4)
        enqueue(k)
        ok(cl.EnqueueFillBuffer(queue, source, ints(5), 4, 0, 4, 0, None, None))
        ok(cl.ReleaseKernel(k))
        ok(cl.SetUserEventStatus(gate, 0))
        ok(cl.Finish(queue))"""
    finding = run.script(script).only("out-of-bounds")
    assert values(finding) == {"n": "4"} and "`in` may have changed" in notes(finding)


def test_faults_of_other_kinds(run):
    text = """kernel void k(global int *out, global int *unset, local int *tile, int n) {
        const int own = get_local_id(0), half_way = own / 2, rest = n - own;
        out[half_way] = own;
        tile[own] = 64 / rest;
        if (own == 5) out[7] = unset[own + 1] + 1;
        if (own < n) barrier(CLK_LOCAL_MEM_FENCE); }"""
    unset = "Handle(cl.CreateBuffer(context, 0, 64, None, None))"
    arguments = f"buffer(8), {unset}, Local(32), 6, size=(8,), group=(8,)"
    outcome, found = findings(run, text, arguments, ["--check=bounds,race,uninit,sync"])
    assert sorted(found) == [3, 4, 5, 6], outcome.errors
    item = {line: int(found[line]["detail"]["item"].split()[1]) for line in found}
    assert values(found[3]) == {"half_way": str(item[3] // 2), "own": str(item[3])}
    assert values(found[4]) == {"rest": "0", "n": "6", "own": "6"}
    assert values(found[5]) == {"own": "5"}
    assert values(found[6]) == {"own": str(item[6]), "n": "6"}


def test_a_race_has_the_values_of_the_work_item_that_is_named(run):
    text = """kernel void k(global int *out, local int *tile) {
        const int own = get_local_id(0), next = own + 1;
        if (own == 1) tile[own] = 7;
        if (own == 0) out[0] = tile[next];
        if (own == 2) out[1] = tile[own - 1]; }"""
    arguments = "buffer(2), Local(16), size=(4,), group=(4,)"
    outcome, _ = findings(run, text, arguments, ["--check=race"])
    assert outcome.findings
    for finding in outcome.findings:
        assert values(finding)["own"] == finding["detail"]["item"].split()[1], outcome.errors


def test_a_vast_range_is_traced_as_far_as_the_fault(run):
    text = (
        "kernel void k(global int *out) { size_t i = get_global_id(0); if (i == 70) out[i] = 1; }"
    )
    _, found = findings(run, text, "buffer(4), size=(1 << 29,), group=(64,)")
    assert values(found[1]) == {"i": "70"}


def test_a_hang_shows_what_has_stopped_changing(run):
    text = """kernel void k(global int *out, int n) {
        for (uint side = n, rounds = 0; side > 0 && rounds != -1; side = (side + 1) / 2, rounds += 2)
            ++*(volatile global int *)out; }"""
    _, found = findings(run, text, "buffer(1), 100", ["--check=sync", "--kernel-timeout=0.3"])
    assert found[2]["kind"] == "kernel-hang" and values(found[2]) == {"side": "1"}


def test_no_rerun_of_a_launch_that_fills_the_device(run):
    text = "kernel void k(global int *out, global int *a, global int *b, int n) { out[n] = 1; }"
    large = "Handle(cl.CreateBuffer(context, 0, 150 << 20, None, None))"
    run.environment["POCL_MEMORY_LIMIT"] = "1"
    if "pthread" not in run.clsan("devices").output:
        pytest.skip("only PoCL can be given so little memory")
    _, found = findings(run, text, f"buffer(1), {large}, {large}, 1")
    assert "values" not in found[1] and "crowd the program out" in notes(found[1])


def test_no_values_when_told(run):
    text = "kernel void k(global int *out, int n) { out[n] = 1; }"
    _, found = findings(run, text, "buffer(1), 1", ["--check=bounds", "--no-values"])
    assert "values" not in found[1] and "values" not in notes(found[1])
    assert found[1]["launch"]["arguments"][1] == {"name": "n", "value": "1"}
