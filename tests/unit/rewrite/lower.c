#include "support/kernels.h"

TEST(a_called_function_gets_provenances_and_gives_one)
{
    const struct made twin = twin_of("global int *at(global int *q, int i) { return q + i; } "
                                     "kernel void k(global int *p) { *at(p, 1) = 0; }",
                                     GROUP_BOUNDS);
    assert_int_equal(count_in(twin.code, "__clsan_given0"), 2);
    assert_int_equal(count_in(twin.code, "__clsan_given1"), 0);
    assert_int_equal(count_in(twin.code, "__clsan_result"), 2);
    assert_false(twin.manifest.facts.needs_svm_ranges);
}

TEST(an_index_with_an_effect_is_evaluated_once)
{
    assert_int_equal(count_in(twin_of("kernel void k(global int *p, int i) { p[i++] += 2; }",
                                      GROUP_BOUNDS | GROUP_RACE)
                                  .code,
                              "i++"),
                     1);
}

TEST(a_lost_pointer_is_looked_up_among_named_objects)
{
    const struct made twin =
        twin_of("struct s { int row[2], n; }; kernel void k(global ulong *p) { struct s own = {0}; "
                "int *q = own.row; *(global int *)*p = q[*p]; }",
                GROUP_BOUNDS);
    assert_true(twin.manifest.facts.needs_svm_ranges);
    assert_string_equal(twin.manifest.variables.rows[0].name, "own");
    assert_string_equal(twin.manifest.parts.rows[0].name, "own.row");
}
