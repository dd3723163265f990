#include "support/kernels.h"

#include "rewrite/analysis/flow.h"

static struct list facts_in(const char *statements)
{
    const struct program *program = program_of(
        arena_format("kernel void k(global int *p, int i, int n) { %s }", statements), 0);
    return facts_at(stripped(node_at(program, "p[i]", 0)->children[1]));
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
