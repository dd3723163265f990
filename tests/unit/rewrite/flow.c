#include "support/kernels.h"

#include "rewrite/analysis/flow.h"

TEST(each_comparison_has_its_orders)
{
    assert_int_equal(orders_of("!="), ORDER_BELOW | ORDER_ABOVE);
    assert_int_equal(orders_of(">="), ORDER_ABOVE | ORDER_EQUAL);
    assert_int_equal(orders_of("=="), ORDER_EQUAL);
    assert_int_equal(orders_of("<<"), 0);
}

static bool has_jumps(const char *statements)
{
    return program_of(arena_format("kernel void k(int i) { %s }", statements), 0)
        ->kernel->has_jumps;
}

TEST(only_a_jump_into_a_statement_spoils_the_flow)
{
    assert_false(has_jumps("switch (i) { case 0: case 1: i++; break; default: i--; }"));
    assert_true(has_jumps("switch (i) { case 0: if (i) { case 1: i++; } }"));
    assert_true(has_jumps("goto end; end: i++;"));
}
