"""A twin has other forms on a GPU. The faulty driver has a CPU build those, and they must find the
same. On a real GPU the other tests cover them."""

import pytest
from faulty_driver import use_faulty_driver
from marked import check_marks

# Most of the 512 groups take the lane that has no shadows of local memory.
LANES = """kernel void k(global int *out, local int *given) {
    const int id = get_local_id(0);
    int sum = id;
    BEFORE
    local int tile[4];
    tile[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 4; i++) sum += tile[i] * (i + 1);
    AFTER
    out[get_global_id(0)] = sum + get_group_id(0);
}"""
SHAPES = {
    "plain": ("", ""),
    "early barrier": ("given[id] = 1; barrier(CLK_LOCAL_MEM_FENCE); sum += given[id ^ 1];", ""),
    "label": ("", "if (id) goto on; sum++; on: sum *= 2;"),
    "constant": ("", "constant int table[] = {3, 5, 7, 9}; sum += table[id];"),
    "type": ("", "struct pair { int a, b; } two = {sum, 2}; sum = two.a * two.b;"),
}


@pytest.fixture(autouse=True)
def as_a_gpu(run):
    use_faulty_driver(run, "gpu")


@pytest.mark.parametrize("shape", SHAPES)
def test_both_lanes_give_the_native_result(run, shape):
    text = LANES.replace("BEFORE", SHAPES[shape][0]).replace("AFTER", SHAPES[shape][1])
    script = f"""
out = buffer(2048); launch(kernel({text!r}), out, Local(16), size=(2048,), group=(4,))
show(read(out))"""
    outcome = run.script(script, [])
    assert not [f for f in outcome.findings if f["kind"] != "leak"], outcome.errors
    assert outcome.coverage == (1, 1) and outcome.output == run.natively(script).output


def test_the_fast_lane_checks_bounds_and_global_races(run):
    text = """kernel void k(global int *out) {
        local int tile[4];
        const int id = get_local_id(0), group = get_group_id(0);
        tile[id + (group == 201)] = id;
        out[group == 301 ? 0 : get_global_id(0) + 1] = id;
    }"""
    script = f"launch(kernel({text!r}), buffer(2049), size=(2048,), group=(4,))"
    outcome = run.script(script, ["--check=bounds,race"])
    found = [(finding["kind"], finding["source"][0]["line"]) for finding in outcome.findings]
    assert found == [("out-of-bounds", 4), ("data-race", 5)]


def test_accesses_in_part_outside(run):
    text = """kernel void k(global int *p, global int *out) {
        int own[2] = {0};
        out[0] = vload4(1, p).x; // error
        out[1] = own[p[0] + 2]; // error
        p[6] += 1; // error
        vstore2((int2)1, 2, p);
    }"""
    check_marks(run, "out-of-bounds", text, "buffer(6), buffer(2)")


def test_races_in_both_memories(run):
    text = """kernel void k(global int *p) {
        local int tile[4];
        const int id = get_local_id(0);
        tile[id] = p[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        int next = tile[id ^ 1];
        tile[id] = next + id; // error
        p[1] = 7; // note
        p[2 + id] = get_group_id(0); // error
    }"""
    check_marks(run, "data-race", text, "buffer(8), size=(8,), group=(4,)")


def test_a_required_size_still_holds(run):
    """NVIDIA's twin does without the attribute where a launch gives that size."""
    text = """kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int *p) {
        p[p[8] - 9 + get_global_id(0)] = get_local_size(0);
    }"""
    script = f"""
k, out = kernel({text!r}), buffer(9); set_arguments(k, out)
for group in ((4,), (2,), None, (4,)):
    show([enqueue(k, size=(8,), group=group), read(out)])"""
    outcome = run.script(script)
    outcome.assert_clean()
    assert outcome.output == run.natively(script).output
    assert outcome.shown[0] == [0, [4] * 8 + [9]] and outcome.shown[1][0] != 0
