#include "support/kernels.h"

TEST(shared_accesses_have_sites_in_one_row)
{
    const struct made twin = twin_of("kernel void k(global int *p, local int *l) { int own[2] = "
                                     "{0}; *l = *p; barrier(CLK_LOCAL_MEM_FENCE); own[*l] = 1; }",
                                     GROUP_RACE);
    const struct twin_facts *facts = &twin.manifest.facts;
    assert_string_equal(sites_of(&twin, "data-race"), "*p|*l|*l");
    assert_int_equal(facts->race_site_count, 3);
    for (size_t i = 0; i < facts->race_site_count; i++)
        assert_string_equal(twin.manifest.messages
                                .rows[twin.manifest.sites.rows[facts->first_race_site + i].messages]
                                .kind,
                            "data-race");
}

TEST(the_first_guess_of_a_swap_is_no_plain_read)
{
    const struct made twin = twin_of("kernel void k(global int *p) { int old; do old = *p; while "
                                     "(atomic_cmpxchg(p, old, old + 1) != old); }",
                                     GROUP_RACE);
    assert_int_equal(first_site(&twin, "data-race")->detail, CLSAN_LOADS | CLSAN_SEEDS);
}

TEST(only_a_global_fence_moves_global_time)
{
    const struct made local =
        twin_of("kernel void k(void) { barrier(CLK_LOCAL_MEM_FENCE); }", GROUP_RACE);
    assert_int_equal(local.manifest.barriers.rows[0].fences, FENCE_LOCAL);
    assert_false(local.manifest.facts.has_global_phases);
    assert_true(twin_of("kernel void k(int f) { barrier(f); }", GROUP_RACE)
                    .manifest.facts.has_global_phases);
}

TEST(the_unsampled_path_repeats_what_follows_the_last_local_variable)
{
    const struct made twin = twin_of(
        "kernel void k(int n) { n += 111; local int tile[4]; tile[0] = n; n += 222; }", GROUP_RACE);
    assert_int_equal(count_in(twin.code, "111"), 1);
    assert_int_equal(count_in(twin.code, "222"), 2);
}
