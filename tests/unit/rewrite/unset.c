#include "support/kernels.h"

static struct made made_of(const char *statements)
{
    return twin_of(arena_format("int same(int v) { return v; } kernel void k(global int *a, global "
                                "int *b, int n) { %s }",
                                statements),
                   GROUP_UNINIT);
}

static const char *uses_in(const char *statements)
{
    const struct made twin = made_of(statements);
    return sites_of(&twin, "uninitialized-read");
}

TEST(copies_are_no_uses)
{
    assert_string_equal(
        uses_in("int x = same(n ? *a : 0); int2 v = (int2)(x, 1); *b = v.x; vstore2(v, 0, b);"),
        "");
    assert_int_equal(made_of("int x = same(*a); *b = x;").manifest.facts.regions[1].carries & 1, 1);
}

TEST(branches_addresses_and_arithmetic_are)
{
    assert_string_equal(uses_in("int x, y; if (x) b[y] = -same(*a); b[1]++;"), "x|same(*a)|y|b[1]");
    assert_string_equal(uses_in("atomic_xchg(a, 1); atomic_inc(b);"), "atomic_inc(b)");
}

TEST(a_variable_in_a_loop_is_unset_again)
{
    assert_int_equal(count_in(made_of("while (n--) { int x; if (n) x = 1; *b = x + 1; }").code,
                              "__CLSAN_DECLARE"),
                     2);
}
