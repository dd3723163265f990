/* What steers a kernel's accesses. A pattern that is wrongly called fixed loses faults. */
#include "support/kernels.h"

enum { P, IN, T, U };

static struct twin_facts facts_with(const char *body, unsigned checks)
{
    SCOPED struct text source =
        text_new("int same(int x) { return x; }\n"
                 "int sign_of(int x) { if (x < 0) return -1; return 1; }\n"
                 "void put(int *to, int x) { *to = x; }\n"
                 "void store(global int *p, int x) { if (x) return; p[99] = 0; }\n"
                 "typedef struct { int a, b; } pair;\n"
                 "constant int table[] = {3, 1, 2};\n"
                 "kernel void k(global int *p, global const int *in, uint t, int u)\n"
                 "{ int id = get_global_id(0); %s }",
                 body);
    return twin_of(text_string(&source), checks).manifest.facts;
}

static struct twin_facts facts_of(const char *body)
{
    return facts_with(body, GROUP_BOUNDS | GROUP_RACE | GROUP_UNINIT);
}

TEST(values_that_are_only_stored_steer_nothing)
{
    const struct twin_facts facts = facts_of("int v = in[id], n = 0; if (v > u) v = sign_of(v);"
                                             "while (n < v) if (++n * 0.5f > t) break;"
                                             "p[table[id % 3]] = n; vstore2((int2)v, id, p);");
    assert_true(facts.has_fixed_pattern);
    assert_false(facts.depends_on_groups);
    assert_int_equal(facts.regions[T].steering_bits | facts.regions[U].steering_bits, 0);
}

TEST(only_the_bits_that_reach_an_address_count)
{
    static const struct {
        const char *body;
        uint32_t t, u;
    } cases[] = {{"p[t % 2 ? id : 0] = u;", 1, 0},
                 {"p[same(id + u) & 6] = 0; if (t % 3) p[0] = 0;", ~0U, 7},
                 {"p[u % 4] = 0; p[(id + t) % 4] = 0;", 3, 0x80000003},
                 {"p[(u + 1) % 4] = 0; t++; p[t & 2] = 0;", ~0U, ~0U},
                 {"p[(long)u & 1ul << 40] = 0; p[t >> 1 & 1] = 0;", ~0U, 0x80000000},
                 {"if (id >= u) return; p[(bool)t & 1] = 0;", ~0U, ~0U}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct twin_facts facts = facts_of(cases[i].body);
        assert_true(facts.has_fixed_pattern);
        assert_int_equal((uint32_t)facts.regions[T].steering_bits, cases[i].t);
        assert_int_equal((uint32_t)facts.regions[U].steering_bits, cases[i].u);
    }
}

TEST(contents_steer_by_every_way)
{
    static const char *const bodies[] = {
        "p[in[id]] = 0;",
        "if (in[0]) return; p[id] = 0;",
        "store(p, in[0]);",
        "p[sign_of(in[0])] = 0;",
        "int at = 0; if (in[0]) at++; p[at] = 0;",
        "int at = 0; for (; at < 9; at++) if (in[0]) break; p[at] = 0;",
        "for (int i = 0; i < 9; i++) { if (in[0]) continue; p[i] = 0; }",
        "int at = 0; if (in[0]) goto on; at = 9; on: p[at] = 0;",
        "int at = 0; switch (in[0]) { case 1: at = 9; } p[at] = 0;",
        "int at = 0; put(&at, in[0]); p[at] = 0;",
        "int at[2] = {0}; at[in[0] & 1] = 9; p[at[1]] = 0;",
        "int at[2] = {0}; vstore2(vload2(0, in), 0, at); p[at[1]] = 0;",
        "pair two = {0}; two.b = in[0]; p[two.b] = 0;",
        "int at = 0; in[0] && (at = 9); p[at] = 0;",
        "int v = in[0] ?: p[99]; p[0] = v;",
        "p[({ int v = in[0]; v; })] = 0;",
        "int own[2] = {0}; p[0] = own[in[0]];",
        "if (in[0]) barrier(CLK_GLOBAL_MEM_FENCE); p[id] = 0;",
        "(in[0] ? p : p + 9)[0] = 0;"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (facts_of(bodies[i]).has_fixed_pattern)
            fail_msg("%s", bodies[i]);
    assert_int_equal(facts_of(bodies[0]).steering_contents, 1 << IN);
}

TEST(what_may_differ_between_equal_launches_is_not_fixed)
{
    static const char *const bodies[] = {"p[atomic_inc(p)] = 0;", "p[(int)(id * 0.1f + u)] = 0;",
                                         "p[(size_t)in >> 20 & 1] = 0;", "p[p < in] = 0;",
                                         "global int *two[] = {p, p}; two[id & 1][0] = 0;"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (facts_of(bodies[i]).has_fixed_pattern)
            fail_msg("%s", bodies[i]);
    assert_false(facts_with("int at; if (u) at = 0; p[at] = 0;", GROUP_BOUNDS).has_fixed_pattern);
    assert_false(facts_of("local int l[8]; event_t e = async_work_group_copy(l, in, 8, 0);"
                          "if (in[9]) wait_group_events(1, &e); p[id] = l[0];")
                     .has_fixed_local_pattern);
    assert_true(facts_of("p[get_local_id(0)] = 0;").depends_on_groups);
}

TEST(local_memory_has_a_pattern_of_its_own)
{
    const struct twin_facts gather = facts_of("local int l[8]; l[id] = in[in[id]]; p[id] = l[0];");
    assert_true(gather.has_fixed_local_pattern && !gather.has_fixed_pattern);
    assert_false(
        facts_of("local int l[8]; int v = l[id]; p[id] = in[0] ? v : 0;").has_fixed_local_pattern);
    assert_false(facts_of("local int l[8]; int v; if (in[0]) v = 0; l[id] = v; p[id] = l[id];")
                     .has_fixed_local_pattern);
}

TEST(a_store_that_may_repeat_counts_as_many)
{
    assert_int_equal(facts_of("store(p, in[id]);").regions[P].accesses, 1);
    assert_true(facts_of("store(p, 0); store(p, 0);").regions[P].accesses > 1);
    assert_true(facts_of("while (u--) store(p, 0);").regions[P].accesses > 1);
    assert_true(facts_of("again: *p = 0; if (u--) goto again;").regions[P].accesses > 1);
}
