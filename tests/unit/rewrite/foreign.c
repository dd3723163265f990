#include "support/kernels.h"

#define P QUESTION_PARAMETER

static const char nested[] = "int idle(void) { return unreached(1); }"
                             "float2 help(int n) { return (float2)(outer(inner(n, 3)).y, n); }"
                             "kernel void k(global float2 *a) { a[LIMIT] = help(1); }";

TEST(the_driver_is_asked_from_the_inside_out)
{
    more_macros = "";
    assert_string_equal(questions_of(nested), "LIMIT");
    more_macros = "?LIMIT?LIMIT=int 0x7\n";
    assert_string_equal(questions_of(nested), "inner((int)0, (int)3)");
    more_macros = "?LIMIT?LIMIT=int 0x7\n?inner(int " P "1, int " P "2)?=ushort\n";
    assert_string_equal(questions_of(nested), "outer((ushort)0)");
    more_macros = "?LIMIT?LIMIT=int 0x7\n?inner(int " P "1, int " P "2)?=ushort\n?outer(ushort " P
                  "1)?=float4\n";
    assert_string_equal(questions_of(nested), "");
    const struct made twin = twin_of(nested, GROUP_BOUNDS | GROUP_UNINIT);
    assert_int_equal(twin.manifest.gaps.count, 0);
    assert_true(node_at(twin.program, "inner(n, 3)", 0)->is_foreign);
    assert_int_equal(node_at(twin.program, "LIMIT", 0)->integer, 7);
}

TEST(an_answer_holds_only_for_its_own_types)
{
    more_macros = "?f(int " P "1)?=int\n";
    assert_string_equal(questions_of("kernel void k(global long *a) { *a = f(1) + f(*a); }"),
                        "f((long)0)");
}

TEST(an_overload_that_clang_lacks_is_asked_about)
{
    more_macros = "";
    assert_string_equal(
        questions_of(
            "kernel void k(global long2 *a) { long2 v = intel_sub_group_shuffle(*a, 1u); }"),
        "intel_sub_group_shuffle((long2)0, (uint)1)");
}

TEST(an_image_is_a_parameter_of_the_question)
{
    more_macros = "";
    assert_string_equal(questions_of("kernel void k(read_only image2d_t a) { peek(a, 2); }"),
                        "peek(" P "1, (int)2)");
}

TEST(a_question_with_no_answer_is_not_asked_again)
{
    more_macros = "?f(int " P "1)?f((int)1)\n";
    assert_string_equal(questions_of("kernel void k(global int *a) { *a = f(1); }"), "");
}

TEST(one_that_takes_a_pointer_or_orders_memory_is_a_gap)
{
    more_macros = "?get(int __global * " P "1)?=int\n?__syncthreads(void)?=void\n";
    const struct made reads = twin_of("kernel void k(global int *a) { get(a); }", GROUP_RACE);
    const struct made waits =
        twin_of("kernel void k(local int *a) { *a = 1; __syncthreads(); }", GROUP_RACE);
    assert_int_equal(reads.manifest.gaps.count, 1);
    assert_int_equal(waits.manifest.gaps.count, 1);
    assert_true(waits.manifest.facts.regions[0].is_opaque);
}

TEST(each_lane_of_a_block_read_or_write_is_an_access)
{
    more_macros = "cl_intel_subgroups=1\n";
    const struct made twin =
        twin_of("kernel void k(global uint *a, global uint *b) {"
                "intel_sub_group_block_write2(a, intel_sub_group_block_read2(b)); }",
                GROUP_BOUNDS | GROUP_RACE | GROUP_UNINIT);
    assert_int_equal(twin.manifest.gaps.count, 0);
    assert_int_equal(count_in(sites_of(&twin, "out-of-bounds"), "|"), 3);
    assert_int_equal(count_in(sites_of(&twin, "data-race"), "|"), 3);
    assert_int_equal(twin.manifest.facts.regions[0].carries & 2, 2);
}
