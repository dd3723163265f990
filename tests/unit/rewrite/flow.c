#include "support/kernels.h"

#include "rewrite/analysis/flow.h"

static struct list facts_in(const char *statements)
{
    const struct program *program = program_of(
        arena_format("kernel void k(global int *p, int i, int n) { %s }", statements), 0);
    const struct node *use = stripped(node_at(program, "p[i]", 0)->children[1]);
    return conditions_at(use, use->variable).facts;
}

static unsigned orders_at(struct list facts, size_t index)
{
    assert_true(index < facts.count);
    return ((const struct fact *)facts.items[index])->orders;
}

TEST(branches_and_early_exits_give_facts)
{
    assert_int_equal(orders_at(facts_in("if (n > i) p[i] = 0;"), 0), ORDER_BELOW);
    assert_int_equal(orders_at(facts_in("if (i < 0) ; else p[i] = 0;"), 0),
                     ORDER_EQUAL | ORDER_ABOVE);
    assert_int_equal(facts_in("if (i < 0 || i >= n) return; p[i] = 0;").count, 2);
}

TEST(a_change_or_an_alternative_ends_a_fact)
{
    assert_int_equal(facts_in("if (i < n) { i++; p[i] = 0; }").count, 0);
    assert_int_equal(facts_in("if (i < n || n < 0) p[i] = 0;").count, 0);
}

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
