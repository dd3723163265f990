#include "support/kernels.h"

#include "rewrite/analysis/pointers.h"

static struct program *analysed(const char *source)
{
    struct program *program = program_of(source, 0);
    find_pointer_facts(program);
    return program;
}

TEST(regions_flow_through_choices_and_calls)
{
    const struct program *program =
        analysed("global int *next(global int *q) { return q + 1; } kernel void k(global int *a, "
                 "global int *b, global int *c, int n) { *next(n ? a : c) = *b; }");
    assert_int_equal(regions_of(program, node_at(program, "next(n ? a : c)", 0)), 5);
    assert_int_equal(program->lost_spaces, 0);
}

TEST(a_pointer_from_an_integer_is_lost)
{
    const struct program *program =
        analysed("kernel void k(global ulong *a) { global int *q = (global int *)*a; *q = 1; }");
    assert_true(variable_named(program, "q")->points_to.may_be_lost);
    assert_int_equal(program->lost_spaces, 1 << SPACE_GLOBAL);
}

TEST(room_is_known_until_a_pointer_moves)
{
    const struct program *program = analysed("kernel void k(void) { int a[4] = {0}, *fixed = a + "
                                             "1, *moved = a; moved++; *fixed = *moved; }");
    assert_true(is_proved(variable_named(program, "fixed")->points_to, 8, 4, 4));
    assert_false(is_proved(variable_named(program, "fixed")->points_to, 12, 4, 4));
    assert_false(is_proved(variable_named(program, "moved")->points_to, 0, 4, 4));
}
