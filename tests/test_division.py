"""Integer division that is undefined, in scalars and in the lanes that are used."""

from marked import check_marks


def test_scalars(run):
    text = """kernel void k(global int *out, int zero, int minus_one) {
        out[0] = 1 / zero; // error
        out[1] = (INT_MIN + zero) / minus_one; // error
        out[2] = (LONG_MIN + zero) % minus_one; // error
        out[3] = (INT_MIN + zero) / -1; // error
        out[4] = (INT_MIN + 1) / minus_one + (char)-128 / minus_one + 0x80000000u / minus_one;
    }"""
    outcome = check_marks(run, "arithmetic", text, "buffer(8), 0, -1")
    assert "least `int` by -1" in outcome.findings[1]["message"]


def test_only_a_lane_that_is_used_counts(run):
    text = """kernel void k(global int4 *out, int zero) {
        int4 by = (int4)(1, zero, 2, -1), all = 8;
        out[0] = by != 0 ? 8 / by : 7;
        out[1] = select(8 % by, 7, by == 0) + (8 / by & by != 0) + (8 / by).xzwx;
        all /= by;
        all.y = 0;
        out[2] = all;
        out[3] = 8 / by; // error
        out[4] = INT_MIN / (by | 1); // error
        out[5] /= by; // error
    }"""
    script = f"out = buffer(24)\nlaunch(kernel({text!r}), out, 0)\nshow(read(out)[:4])"
    bounds_alone = run.script(script)
    assert bounds_alone.shown == [[8, 7, 4, -8]]
    assert sorted(finding["source"][0]["line"] for finding in bounds_alone.findings) == [8, 9, 10]
    check_marks(run, "arithmetic", text, "buffer(24), 0")
