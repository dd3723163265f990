#include "support/kernels.h"

static struct made made_of(const char *statements)
{
    return twin_of(
        arena_format("int meet(int v) { barrier(CLK_LOCAL_MEM_FENCE); return v; } kernel void "
                     "k(global int *p, int n) { int id = get_local_id(0); %s }",
                     statements),
        GROUP_SYNC | GROUP_RACE | GROUP_UNINIT);
}

TEST(a_uniform_kernel_keeps_its_branches)
{
    assert_null(strstr(made_of("if (n) meet(1);").code, "goto"));
}

TEST(each_way_round_a_barrier_is_a_site)
{
    const struct made twin = made_of("while (n--) { if (id == n) continue; p[id] += meet(*p); }");
    assert_string_equal(sites_of(&twin, "barrier-divergence"),
                        "n--|continue|barrier(CLK_LOCAL_MEM_FENCE)");
    assert_int_equal(count_in(twin.code, "n--"), 1);
}

TEST(an_operand_before_a_group_call_is_evaluated_before_it)
{
    const char *code = made_of("if (id) n = n++ + meet(id);").code;
    assert_int_equal(count_in(code, "n++"), 1);
    assert_true(strstr(code, "n++") < strstr(code, "= meet("));
    code = made_of("if (id) vstore2((int2)(n++), meet(id), p);").code;
    assert_true(strstr(code, "n++") < strstr(code, "= meet("));
}

TEST(a_switch_and_a_goto_stay_as_they_are)
{
    const struct made twin = made_of("switch (id) { case 0: meet(1); goto on; } meet(2); on:;");
    assert_int_equal(twin.manifest.gaps.count, 0);
    assert_int_equal(count_in(twin.code, "case 0:"), 1);
}

TEST(all_calls_of_a_function_share_one)
{
    assert_int_equal(count_in(made_of("if (id) n = meet(1); else n = meet(2);").code, "= meet("),
                     1);
}

TEST(a_barrier_that_cannot_be_taken_out_of_its_expression_is_a_gap)
{
    const struct made twin = made_of("if (id) n = ({ meet(1); });");
    assert_int_equal(twin.manifest.gaps.count, 1);
    assert_null(strstr(twin.code, "goto"));
}
