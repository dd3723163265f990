#include "support/kernels.h"

static const char *checked(const char *statements)
{
    const struct made twin = twin_of(
        arena_format(
            "kernel void k(global int *p, int n, uint u, short s, float x, double4 v) { %s }",
            statements),
        GROUP_SUSPECT | GROUP_NAN | GROUP_UNINIT);
    return sites_of(&twin, "overflow");
}

TEST(only_signed_arithmetic_is_checked)
{
    assert_string_equal(checked("p[n * 2]++; s *= s; n = -n;"), "n * 2|p[n * 2]++|s *= s|-n");
    assert_string_equal(checked("u = u * n; s++; p += n; n = p - p; n <<= 3 + 4; x = -x;"), "");
}

TEST(conversions_are_checked_unless_they_saturate)
{
    assert_string_equal(
        checked("n = x; *p += x * x; convert_long4_rtp(v); convert_int_sat(x); s = n;"),
        "x|*p += x * x|convert_long4_rtp(v)");
}

TEST(a_long_sum_does_not_nest)
{
    struct text sum = {0};
    for (int i = 0; i < 400; i++)
        text_add(&sum, " + n");
    assert_int_equal(count_in(checked(arena_format("n = 1%s;", arena_keep(&sum).bytes)), "|"), 399);
}
