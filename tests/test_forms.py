"""A check has several forms, and all must give the same results and the same findings."""

import pytest
from faulty_driver import use_faulty_driver

# `p` has 6 ints. Each of 2 work-items is at fault in several rounds of a loop, at several sites.
KERNEL = """int total(global const int *row, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) sum += row[i];
    return sum;
}
kernel void k(global int *out, global const int *p, global const int2 *pairs, int zero) {
    int own[3] = {10, 20, 30}, sum = 0;
    if (get_global_id(0) > 1) return; else out += 4 * get_global_id(0);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) {
            if (j == 1) continue;
            sum += p[p[j] * 2 - i] + own[j + i] + pairs[p[j] - 1].y;
            out[8 * p[i] - 8] = sum;
        }
    }
    for (int i = 0;; i++) {
        if (!p[i + 4]) break;
        if (i > 5) return;
    }
    out[1] = total(p, -2, 8);
    out[2] = 7 / (zero * p[0]) + vload2(p[2], p).x;
    out[3] = 0 PADDING;
}"""
FOUND = {
    (3, "reads 4 bytes that lie 4 bytes before the start of `p`", 8),
    (12, "reads 4 bytes just past the end of `p`", 8),
    (12, "reads element 3 of `own`, which has 3", 10),
    (12, "reads 4 bytes that lie 4 bytes past the end of `pairs`", 6),
    (13, "writes 4 bytes just past the end of `out`", 12),
    (17, "reads 4 bytes just past the end of `p`", 2),
    (21, "divides an integer by zero", 2),
    (21, "reads 8 bytes just past the end of `p`", 2),
}
MANY_LOADS = "+ p[p[0] - 1]" * 130


def run_kernel(run, padding="", sizes=(2,)):
    """Gives `out`, the findings, and the text of each twin that was built."""
    kept = run.folder / "twins"
    kept.mkdir()
    run.environment["CLSAN_KEEP_TWINS"] = str(kept)
    script = f"""
k, out, p = kernel({KERNEL.replace("PADDING", padding)!r}), buffer(8), buffer(6)
for size in {sizes}: launch(k, out, p, buffer(6), 0, size=(size,), group=(2,))
show(read(out))"""
    outcome = run.script(script)
    found = {
        (one["source"][0]["line"], one["message"].removeprefix("kernel `k` "), one["count"])
        for one in outcome.findings
    }
    return outcome.shown[0], found, [path.read_text() for path in sorted(kept.iterdir())]


@pytest.mark.usefixtures("as_cpu_and_gpu")
def test_regular_accesses(run):
    out, found, (twin,) = run_kernel(run)
    assert "#define __CLSAN_IRREGULAR 0ul" in twin and "#define __CLSAN_COMPACT 0" in twin
    assert out == [51, 21, 0, 0] * 2 and found == FOUND


def test_a_compact_twin_gives_way_to_a_fast_one(run):
    out, found, twins = run_kernel(run, MANY_LOADS, sizes=(2, 1 << 20))
    assert ["#define __CLSAN_COMPACT 1" in twin for twin in twins] == [True, False]
    assert out == [51, 21, 0, 130] * 2
    assert found == {(line, words, 2 * count) for line, words, count in FOUND}


@pytest.mark.usefixtures("as_cpu_and_gpu")
def test_a_later_launch_has_an_element_in_part_outside(run):
    text = """kernel void k(global int2 *out, global const int2 *p) {
        for (int i = 0; i < p[0].y; i++) out[i] = p[i] + 1;
    }"""
    script = f"""
k = kernel({text!r})
for lengths in (4, 4), (4, 3), (3, 4):
    out, p = map(buffer, lengths)
    launch(k, out, p)
    show(read(out))"""
    outcome = run.script(script)
    assert outcome.shown == [[2, 3, 4, 5], [2, 3, 4, 1], [2, 3, 4]]
    assert [finding["count"] for finding in outcome.findings] == [1, 1]


def test_a_pending_fault_names_its_own_object_and_work_item(run):
    """The pointer has another object in each round, and the last loop has a barrier."""
    use_faulty_driver(run, "gpu")
    text = """kernel void k(global int *out, global const int *a, global const int *b) {
        int id = get_local_id(0), sum = 0;
        for (int i = 0; i < 2; i++) {
            global const int *row = i ? b : a;
            #pragma unroll 2
            for (int j = 0; j < a[1] + 2 * id; j++)
                sum += row[j];
        }
        for (int i = 0; i < a[1]; i++) {
            sum += b[9 + i];
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
        out[id] = sum;
    }"""
    script = f"launch(kernel({text!r}), buffer(2), buffer(2), buffer(4), size=(2,), group=(2,))"
    outcome = run.script(script, ["--check=bounds"])
    first, second = (finding for finding in outcome.findings if finding["kind"] == "out-of-bounds")
    assert first["message"].endswith("reads 4 bytes just past the end of `a`")
    assert (first["count"], second["count"]) == (2, 4)
    assert "= work-item 1 of 2, and 1 more time" in outcome.errors, outcome.errors


@pytest.mark.usefixtures("as_cpu_and_gpu")
@pytest.mark.parametrize(
    ("index", "words"),
    [
        ("int i = -2", "that lie 4 bytes before the start of `p`"),
        ("char i = -2", "that lie 4 bytes before the start of `p`"),
        ("int i = 1 << 30", "that lie 4294967280 bytes past the end of `p`"),
        ("uint i = -4", "that lie 17179869152 bytes past the end of `p`"),
        ("long i = 1L << 32", "that lie 17179869168 bytes past the end of `p`"),
    ],
)
def test_an_index_is_judged_by_all_of_its_bits(run, index, words):
    text = f"""kernel void k(global int *out, global const int *p) {{
        {index};
        for (int round = 0; round < p[1]; round++, i++) *out += p[i];
    }}"""
    outcome = run.script(f"launch(kernel({text!r}), buffer(1), buffer(4))")
    finding = outcome.only("out-of-bounds")
    assert words in finding["message"] and finding["count"] == 2


@pytest.mark.usefixtures("as_cpu_and_gpu")
def test_an_argument_that_has_moved_takes_negative_indices(run):
    text = """int back(global const int *p, int count) {
        int sum = 0;
        for (int i = 1; i <= count; i++) sum += p[-i];
        return sum;
    }
    kernel void k(global int *out, global const int *p, global const int *q) {
        q += p[3];
        for (int i = 1; i <= p[3]; i++) *out += q[-i] + back(&p[4], p[i - 1]);
    }"""
    outcome = run.script(
        f"out = buffer(1); launch(kernel({text!r}), out, buffer(4), buffer(4)); show(read(out))"
    )
    assert not outcome.findings and outcome.shown == [[41]], outcome.errors


def test_a_loop_with_a_billion_faults_has_them_all_counted(run):
    use_faulty_driver(run, "gpu")
    text = """kernel void k(global uint *out, global const uint *p) {
        uint sum = 0;
        for (uint i = 0; i < p[0] << 28; i++) sum += p[i + 4];
        out[get_global_id(0)] = sum;
    }"""
    script = f"launch(kernel({text!r}), buffer(4), buffer(4), size=(4,), group=(1,))"
    assert run.script(script, ["--check=bounds"]).only("out-of-bounds")["count"] == 1 << 30


@pytest.mark.usefixtures("as_cpu_and_gpu")
def test_atomics_in_a_loop(run):
    text = """kernel void k(global int *out, global const int *p) {
        local int bins[4];
        for (int i = 0; i < 4; i++) bins[i] = 10;
        for (int i = 0; i < p[5]; i++) {
            out[0] += atomic_inc(&bins[p[i]]);
            atomic_add(out + p[i], 100);
        }
    }"""
    outcome = run.script(
        f"out = buffer(3); launch(kernel({text!r}), out, buffer(6)); show(read(out))"
    )
    found = [
        (one["message"].split("just past the end of ")[1], one["count"]) for one in outcome.findings
    ]
    assert found == [("`bins`", 3), ("`out`", 4)] and outcome.shown == [[31, 102, 103]]


def test_a_negative_index_into_more_elements_than_an_int_can_count(run):
    text = """kernel void k(global int *out, global uchar *p) {
        for (int i = INT_MIN; i < INT_MIN + out[1]; i++) p[i] = 1;
    }"""
    outcome = run.script(f"""
        size = (1 << 31) + 16
        if query(cl.GetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= size:
            launch(kernel({text!r}), buffer(2), Handle(cl.CreateBuffer(context, 0, size, None, None)))""")
    if outcome.coverage == (0, 0):
        pytest.skip("the device's buffers are too small")
    assert "before the start of `p`" in outcome.only("out-of-bounds")["message"]
