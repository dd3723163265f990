/* Which launches share a build of their twin. The twin has no source, so nothing is compiled. */
#include "layer/twins/variants.h"

#include "fixture.h"

static const struct variant *variant(const char *proved, uint64_t race_regions, bool is_large)
{
    return variant_for(&twin, (struct needs){.proved = {proved, strlen(proved)},
                                             .race_regions = race_regions,
                                             .is_large = is_large});
}

static void a_check_that_was_needed_once_stays(void **state)
{
    (void)state;
    const struct variant *first = variant("110", 0, false);
    assert_ptr_equal(variant("111", 0, false), first);
    assert_string_equal(text_string(&variant("011", 0, false)->proved), "010");
    free_variants(&twin);
}

static void only_a_large_launch_is_worth_a_build_with_fewer_shadows(void **state)
{
    (void)state;
    const struct variant *both = variant("", 3, false);
    assert_ptr_equal(variant("", 1, false), both);
    assert_int_equal(variant("", 1, true)->race_regions, 1);
    free_variants(&twin);
}

static void builds_do_not_go_on_for_ever(void **state)
{
    (void)state;
    char proved[] = "11111111";
    for (size_t i = 0; i < 4; i++) {
        proved[i] = '0';
        assert_string_equal(text_string(&variant(proved, region_bit(i), false)->proved), proved);
    }
    proved[4] = '0';
    const struct variant *last = variant(proved, 0, false);
    assert_string_equal(text_string(&last->proved), "00000000");
    assert_int_equal(last->race_regions, 15);
    free_variants(&twin);
}

static void kernels_that_share_variables_have_one(void **state)
{
    (void)state;
    twin.manifest.facts.shares_variables = true;
    const struct variant *first = variant("", 0, true);
    assert_ptr_equal(variant("", 6, true), first);
    free_variants(&twin);
}

static void a_launch_that_awaits_a_proof_builds_for_it_and_keeps_its_checks(void **state)
{
    (void)state;
    const struct variant *first = variant("0", 1, true);
    const struct needs needs = {{"0", 1}, .is_large = true, .is_lean = true, .awaits_proof = true};
    assert_ptr_equal(variant_for(&twin, needs), first);
    assert_true(twin.variants->is_in_bounds && !twin.variants->race_regions);
    assert_ptr_equal(twin.variants->next, first);
    free_variants(&twin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_check_that_was_needed_once_stays),
        TEST(only_a_large_launch_is_worth_a_build_with_fewer_shadows),
        TEST(a_launch_that_awaits_a_proof_builds_for_it_and_keeps_its_checks),
        TEST(builds_do_not_go_on_for_ever), TEST(kernels_that_share_variables_have_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
