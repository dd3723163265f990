"""Integers that a floating type cannot hold, and values that a stored half cannot."""

from marked import check_marks

CONVERSIONS = """float same(float x) { return x; }
kernel void k(global float *out, int odd) {
    int count = odd, even = odd + 1;
    const long wide = ((long)odd << 29) + 1;
    out[0] = odd; // warning
    out[0] = even + (float)(odd - 1) + (float)(odd << 31) + (short)odd + (float)INT_MAX;
    out[1] = (float)(-odd - 2); // warning
    out[1] = same(odd); // warning
    out[1] += odd; // warning
    count *= 0.5f; // warning
    out[2] = convert_float4((int4)(1, 2, odd, 4)).x; // warning
    out[2] = convert_float_rtz(odd) + convert_float2_rte((int2)(odd)).x;
    out[3] = ((float2)(count, odd)).y; // warning
    out[3] = ((float2)(1, 2) * odd).y; // warning
    out[4] = (double)odd + (double)(wide - 1);
    out[4] = (double)wide; // warning
    out[5] = (ulong)-odd | (ulong)odd; // warning
    out[6] = (uint)odd / 4294967296.0f + (1.0f / UINT_MAX) * odd + odd * -0x1p-31f + as_float(odd);
}"""

HALVES = """kernel void k(global half *out, float most) {
    vstore_half(most + 15.9f, 0, out);
    vstore_half(most + 16, 0, out); // warning
    vstore_half_rte(-most - 16, 0, out); // warning
    vstore_half_rtz(most * 9, 0, out);
    vstore_half_rtp(most + 1, 0, out); // warning
    vstore_half2_rtp((float2)(most, -most * 9), 0, out);
    vstore_half_rtn(-most - 1, 0, out); // warning
    vstore_half2_rtn((float2)(-most, most * 9), 0, out);
    vstorea_half3((float3)(1, INFINITY, most * 2), 1, out); // warning
    vstore_half2((float2)(NAN, -INFINITY) * most, 0, out);
    vstore_half((double)most * 2, 0, out); // warning
}"""


def messages_of(outcome):
    return {finding["source"][0]["line"]: finding["message"] for finding in outcome.findings}


def test_conversions(run):
    options = ["--check=suspect"]
    outcome = check_marks(run, "precision-loss", CONVERSIONS, "buffer(8), 2**24 + 1", options)
    messages = messages_of(outcome)
    assert messages[5] == "kernel `k` converts 16777217 to `float`, which makes it 16777216"
    assert messages[7].endswith("-16777219 to `float`, which makes it -16777220")
    assert messages[11].endswith("which makes it 16777216, in lane 2")
    assert messages[16].endswith("9007199791611905 to `double`, which makes it 9007199791611904")
    assert messages[17].endswith(f"{2**64 - 1} to `float`, which makes it {2**64}")


def test_stored_halves(run):
    outcome = check_marks(run, "nan-origin", HALVES, "buffer(8), 65504.0", ["--check=nan"])
    assert messages_of(outcome)[10].endswith("vstorea_half3(131008) in lane 2")


def test_sum_in_a_statement_is_checked_beside_unset_values(run):
    text = """kernel void k(global float *out, float most) {
        float sum = out[0];
        sum += most;
        sum += most; // warning
        out[1] = sum;
    }"""
    check_marks(run, "nan-origin", text, "buffer(2), 3e38", ["--check=nan"])
