#include "support/kernels.h"

TEST(regions_say_how_they_are_used)
{
    const struct made twin = twin_of("kernel void k(global int4 *a, global int *b, global int *c) "
                                     "{ a->y = b[*c]; atomic_inc(c); }",
                                     GROUP_HAZARD);
    const struct region_use *uses = twin.manifest.facts.regions;
    assert_true(uses[0].mode == CLSAN_WRITE && uses[0].shift == 2 && uses[0].element == 16);
    assert_true(uses[1].mode == CLSAN_READ && uses[1].kinds == CLSAN_PLAIN);
    assert_true(uses[2].mode == (CLSAN_READ | CLSAN_WRITE) && uses[2].kinds == CLSAN_KIND);
}

TEST(a_local_variable_has_shadows_of_its_own)
{
    const struct made twin =
        twin_of("kernel void k(int n) { local short tile[6]; tile[n] = 1; }", GROUP_RACE);
    assert_int_equal(twin.manifest.shadowed.count, 1);
    assert_true(twin.manifest.shadowed.rows[0].size == 12 &&
                twin.manifest.shadowed.rows[0].is_local);
}
