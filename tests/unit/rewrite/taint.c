#include "support/kernels.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"

static struct program *analysed(const char *source, unsigned checks)
{
    struct program *program = program_of(source, checks);
    find_pointer_facts(program);
    find_taints(program);
    return program;
}

static const char source[] =
    "int same(int v) { return v; } kernel void k(global int *a, global int *b) { int never, first, "
    "copy = same(*b), sum = *a + 1; first = 1; *a = never + first + copy + sum; }";

TEST(what_is_computed_has_a_taint_and_is_no_copy)
{
    const struct program *program = analysed(source, GROUP_UNINIT);
    assert_int_equal(variable_named(program, "copy")->taint, 2);
    assert_int_equal(variable_named(program, "copy")->copied, 2);
    assert_int_equal(variable_named(program, "sum")->taint, 1);
    assert_int_equal(variable_named(program, "sum")->copied, 0);
}

TEST(a_variable_is_tainted_unless_it_is_set_first)
{
    const struct program *program = analysed(source, GROUP_UNINIT);
    assert_int_not_equal(variable_named(program, "never")->taint, 0);
    assert_int_equal(variable_named(program, "first")->taint, 0);
}

TEST(nothing_is_tainted_without_the_group)
{
    assert_int_equal(variable_named(analysed(source, GROUP_RACE), "never")->taint, 0);
}
