"""Signed overflow, and floating values that do not fit an integer type."""

import pytest
from marked import check_marks

ARITHMETIC = """kernel void k(global int *out, int most) {
    const int least = -most - 1, side = 2, area = side * side;
    const long wide = (long)most << 32;
    int cells[area], up = most, down = least;
    short narrow = 32767;
    cells[0] = out[0] = most - 1 + 1;
    out[0] = most + 1; // warning
    out[1] = least - 1; // warning
    out[1] = -1 - least;
    out[2] = most / 2 * 3; // warning
    out[2] = least / 2 * 2;
    out[3] = -least; // warning
    out[3] = up++; // warning
    out[3] = --down; // warning
    out[4] = most;
    out[4] += 1; // warning
    narrow++, narrow *= 9;
    out[5] = (uint)most * 5 + (most << 3) + narrow + cells[0];
    out[5] = (wide + wide) >> 40; // warning
    out[5] = (-wide - wide) >> 40; // warning
    out[5] = (wide * 2) >> 40; // warning
    out[5] = (wide * -1 + (wide - 1) + (long)most * most) >> 40;
    out[6] = ((int3)(1, 2, most) + 1).x; // warning
    out[7] = ((char16)(most & 64) * (char)2).sf; // warning
    out[7] = ((uchar2)(most) + (uchar)1).x + *(out + 1 - 1) * 0;
}"""

CONVERSIONS = """kernel void k(global int *out, float one) {
    int sum = 2000000000;
    out[0] = one * 2147483648.0f; // warning
    out[0] = one * -2147483648.0f;
    out[1] = (uchar)(one * 255.9f) + (uchar)(one * -0.9f);
    out[1] = (uchar)(one * 256); // warning
    out[2] = (uint)-one; // warning
    out[3] = (int)(one * NAN); // warning
    out[4] = convert_uchar_rte(one * 255.5f); // warning
    out[4] = convert_uchar_rtn(one * 255.5f) + convert_uchar_sat(one * 999) + (bool)(one * 999);
    out[5] = convert_short4((float4)(1, 2, 4e4f, 4) * one).x; // warning
    out[6] = (ulong)(one * 1.8e19f) >> 60;
    out[6] = (long)((double)one * 1e19); // warning
    sum -= one * 1e9f;
    sum *= one * 3; // warning
}"""


def messages_of(outcome):
    return {finding["source"][0]["line"]: finding["message"] for finding in outcome.findings}


def test_signed_arithmetic(run):
    outcome = check_marks(run, "overflow", ARITHMETIC, "buffer(8), 2**31 - 1", ["--check=suspect"])
    messages = messages_of(outcome)
    assert messages[7] == "kernel `k` overflows `int`: 2147483647 + 1"
    assert messages[12] == "kernel `k` overflows `int`: -(-2147483648)"
    assert messages[24] == "kernel `k` overflows `char`: 64 * 2, in lane 0"


def test_conversions(run):
    outcome = check_marks(run, "overflow", CONVERSIONS, "buffer(8), 1.0", ["--check=suspect"])
    expected = "kernel `k` converts 40000 to `short`, which cannot hold it, in lane 2"
    assert messages_of(outcome)[11] == expected


@pytest.mark.parametrize(("options", "count"), [([], 0), (["--check=all"], 1)])
def test_only_on_request_and_with_the_native_result(run, options, count):
    text = """kernel void k(global int *out, float x) {
        int id = get_global_id(0), scaled = id;
        scaled += x * id;
        out[id] = scaled + (id * 0x30000000 >> 8) + as_int(x * x + (int)(x * id)) % 1000;
    }"""
    script = f"out = buffer(8); launch(kernel({text!r}), out, 1.1, size=(8,)); show(read(out))"
    outcome = run.script(script, options)
    assert [f["kind"] for f in outcome.findings].count("overflow") == count, outcome.errors
    assert outcome.output == run.natively(script).output
