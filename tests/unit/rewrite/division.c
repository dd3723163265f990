#include "support/kernels.h"

TEST(only_integers_that_may_be_zero_are_checked)
{
    const struct made twin = twin_of("kernel void k(int n, float x, int4 v) { n = n / 2 + n % (n - "
                                     "1); x /= x; v /= v; v = v / 3; n /= 0; }",
                                     GROUP_BOUNDS);
    assert_string_equal(sites_of(&twin, "arithmetic"), "n % (n - 1)|v /= v|v /= v|n /= 0");
    assert_string_equal(first_site(&twin, "arithmetic")->operand, "(n - 1)");
}

TEST(a_faulty_update_does_not_divide_unchecked)
{
    assert_null(strstr(
        twin_of("kernel void k(global int *p, int n) { p[n] /= n; }", GROUP_BOUNDS).code, "/="));
}
