#include "support/kernels.h"

TEST(an_unknown_access_is_a_gap_and_the_rest_is_checked)
{
    const struct made twin = twin_of("void outside(global int *); kernel void k(global int *a, "
                                     "global int *b) { outside(b + *a); printf(\"%d\", 1); }",
                                     GROUP_BOUNDS);
    assert_int_equal(twin.manifest.gaps.count, 1);
    assert_string_equal(twin.manifest.gaps.rows[0].reason, "a call of `outside`");
    assert_true(twin.manifest.facts.regions[1].is_opaque &&
                !twin.manifest.facts.regions[0].is_opaque);
    assert_string_equal(sites_of(&twin, "out-of-bounds"), "*a");
}
