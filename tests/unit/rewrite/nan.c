#include "support/kernels.h"

static const char source[] =
    "kernel void k(float x, double y) { x = fabs(x) * x + sqrt(x); x -= 1.0f / 3; x = y; }";

TEST(operations_that_can_make_a_nan_are_checked)
{
    const struct made twin = twin_of(source, GROUP_NAN);
    assert_string_equal(sites_of(&twin, "nan-origin"),
                        "fabs(x) * x|sqrt(x)|fabs(x) * x + sqrt(x)|x -= 1.0f / 3|y");
    assert_int_equal(first_site(&twin, "nan-origin")->value_types[1], VALUE_FLOAT);
}

TEST(none_is_without_the_group)
{
    const struct made twin = twin_of(source, GROUP_BOUNDS);
    assert_string_equal(sites_of(&twin, "nan-origin"), "");
}
