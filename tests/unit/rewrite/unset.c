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
    const struct manifest manifest = made_of(statements).manifest;
    struct text uses = {0};
    for (size_t i = 0; i < manifest.sites.count; i++) {
        const struct site *site = &manifest.sites.rows[i];
        if (site->message_count && *site->operation &&
            strcmp(manifest.messages.rows[site->messages].kind, "uninitialized-read") == 0)
            text_format(&uses, "%s %s;", site->place.marked, site->operation);
    }
    return arena_keep(&uses).bytes;
}

TEST(copies_and_arithmetic_are_no_uses)
{
    assert_string_equal(uses_in("int x = same(n ? *a : 0); int2 v = (int2)(x, 1) * 2; x += v.x;"),
                        "");
}

TEST(only_a_copy_takes_unset_bytes_into_a_buffer)
{
    assert_int_equal(made_of("int x = same(*a); *b = x;").manifest.facts.regions[1].carries & 1, 1);
    assert_int_equal(made_of("*b = *a + 1;").manifest.facts.regions[1].carries, 0);
}

TEST(branches_addresses_and_stores_are)
{
    assert_string_equal(uses_in("int x, y; if (x) b[y] = -same(*a);"),
                        "x decides a branch;y decides an address;b[y] goes into what is stored;");
    assert_string_equal(uses_in("atomic_xchg(a, 1); atomic_inc(b);"),
                        "atomic_inc(b) goes to `atomic_inc`;");
}

TEST(a_variable_in_a_loop_is_unset_again)
{
    assert_int_equal(count_in(made_of("while (n--) { int2 x; if (n) x = 1; *b = x.y + 1; }").code,
                              "__CLSAN_DECLARE"),
                     2);
}
