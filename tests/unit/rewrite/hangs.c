#include "support/kernels.h"

static const char source[] =
    "kernel void k(int n) { for (;;) { do n--; while (n % 3); if (n < 0) return; } }";

TEST(each_loop_can_be_stopped)
{
    const struct made twin = twin_of(source, REWRITE_STOPPABLE);
    assert_string_equal(sites_of(&twin, "kernel-hang"), "do|for (;;)");
}

TEST(each_way_out_of_a_kernel_is_counted)
{
    assert_int_equal(count_in(twin_of(source, GROUP_SYNC).code, "__clsan_finish"), 2);
}

TEST(a_pragma_stays_with_an_inner_loop_that_has_no_braces_around_it)
{
    const struct made twin = twin_of("kernel void k(int n) { while (n)\n"
                                     "#pragma unroll 2\n"
                                     "for (int i = 0; i < 4; i++) n--; }",
                                     REWRITE_STOPPABLE);
    assert_int_equal(count_in(twin.code, "#pragma unroll 2\nfor"), 1);
}
