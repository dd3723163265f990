#include "support/kernels.h"

TEST(a_product_is_made_after_the_check_of_what_is_added_to_it)
{
    const char *code =
        twin_of("kernel void k(global float *p, float a) { a = a*a + p[1]; }", GROUP_BOUNDS).code;
    assert_null(strstr(code, "a*a"));
    assert_true(strstr(code, "* __clsan") > strstr(code, "__CLSAN_UNLESS"));
}

TEST(a_sum_with_no_check_in_it_is_left_alone)
{
    assert_non_null(strstr(twin_of("kernel void k(float a) { a = a*a + a; }", GROUP_BOUNDS).code,
                           "a = a*a + a;"));
}
