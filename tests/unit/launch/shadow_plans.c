/* Which shadows a launch of a kernel with two arguments gets. */
#include "fixture.h"
#include "layer/shadows/init_state.h"
#include "layer/shadows/shadows.h"

enum { SIZE = 4096, GRANULE = 4, BOTH = 3 };

static struct kernel kernel = {.count = 2};
static struct memory memories[2];
static struct launch_argument arguments[2];
static struct argument_init inits[2];
static struct plan plan;
static struct shadows shadows = {.arguments = inits};

static struct region_use *use_of(size_t index)
{
    return &twin.manifest.facts.regions[index];
}

/* Both arguments are buffers that are set, and that the launch does not touch. */
static int set_up(void **state)
{
    start_afresh(state);
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        memories[i] = (struct memory){.facts = {.type = CL_MEM_OBJECT_BUFFER, .size = SIZE},
                                      .init_state = (void *)init_state_new(NULL, SIZE, true)};
        arguments[i] = (struct launch_argument){&memories[i], .has_word = true, .is_global = true,
                                                .word = SIZE, .identity = i + 1};
        use_of(i)->shift = 2;
    }
    plan = (struct plan){&kernel, &twin, .range = {1, .global = {1024, 1, 1}, .local = {64}},
                         .arguments = arguments};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    object_drop(memories[0].init_state);
    object_drop(memories[1].init_state);
    shadows_release(&shadows, kernel.count);
    return 0;
}

static void reads(size_t index, size_t start, size_t end)
{
    use_of(index)->mode |= CLSAN_READ;
    use_of(index)->kinds |= CLSAN_PLAIN;
    arguments[index].footprint.read = (struct extent){start, end, false};
}

static void writes(size_t index, size_t start, size_t end, bool may_race)
{
    use_of(index)->mode |= CLSAN_WRITE;
    use_of(index)->kinds |= CLSAN_KIND;
    arguments[index].footprint.written = (struct extent){start, end, !may_race};
    arguments[index].footprint.may_race = may_race;
}

static void leave_unset(size_t index, size_t start, size_t end)
{
    byte_set_add(&init_slice_of(&memories[index]).state->unset, (struct byte_range){start, end});
}

/* The second argument becomes local memory, which each group writes and reads. */
static void use_local_memory(size_t groups)
{
    arguments[1] = (struct launch_argument){.has_word = true, .is_local = true, .word = 256};
    reads(1, 0, 0);
    writes(1, 0, 0, true);
    plan.range.global[0] = groups * plan.range.local[0];
}

static const struct clsan_plan *planned(void)
{
    shadows_release(&shadows, kernel.count);
    shadows_plan(&shadows, &plan, false, 0);
    return (const struct clsan_plan *)shadows.layout.bytes;
}

static void accesses_that_cannot_race_need_no_shadow(void **state)
{
    (void)state;
    reads(0, 0, SIZE);
    writes(1, 0, SIZE, false);
    planned();
    assert_int_equal(shadows.race_regions | shadows.words, 0);
    assert_int_equal(shadows.init_regions & BOTH, 0);
}

static void a_race_shadow_covers_only_what_is_written(void **state)
{
    (void)state;
    reads(1, 0, SIZE);
    writes(1, 1002, 2000, true);
    assert_true(planned()->has_global_race_shadows);
    assert_int_equal(shadows.race_regions, region_bit(1));
    assert_int_equal(race_shadow_start(&shadows, &arguments[1]), 1000);
    assert_int_equal(shadows.words, 1000 / GRANULE);
}

static void aliases_share_one_with_the_smaller_granule(void **state)
{
    (void)state;
    arguments[1].identity = arguments[0].identity;
    use_of(1)->shift = 0;
    writes(0, 0, 100, true);
    reads(1, 0, 100);
    planned();
    assert_int_equal(shadows.race_regions, BOTH);
    assert_int_equal(shadows.words, 100);
}

static void one_work_item_cannot_race(void **state)
{
    (void)state;
    writes(0, 0, SIZE, true);
    plan.range.global[0] = plan.range.local[0] = 1;
    planned();
    assert_int_equal(shadows.race_regions, 0);
}

static void what_cannot_be_checked_has_a_reason(void **state)
{
    (void)state;
    writes(0, 0, SIZE, true);
    plan.range.global[0] = (size_t)1 << 33;
    planned();
    assert_string_equal(shadows.shortfall, "it has too many work-items to tell apart");
    twin.has_wide_atomics = false;
    planned();
    assert_string_equal(shadows.shortfall, "the device has no 64-bit atomics");
    assert_int_equal(shadows.race_regions | shadows.words, 0);
}

static void few_groups_all_have_a_slot(void **state)
{
    (void)state;
    use_local_memory(64);
    assert_int_equal(planned()->slot_words, 256 / GRANULE);
    assert_false(shadows.is_sampled);
    assert_int_equal(shadows.words, 64 * 256 / GRANULE);
    assert_true(shadows.init_regions & region_bit(1));
}

static void the_sample_of_many_groups_thins_as_launches_repeat(void **state)
{
    (void)state;
    use_local_memory(4096);
    assert_int_equal(planned()->slot_bits, 5);
    assert_true(shadows.is_sampled && planned()->has_corners);
    plan.launches = 32;
    assert_int_equal(planned()->slot_bits, 0);
    session->settings.is_exhaustive = true;
    assert_int_equal(planned()->slot_bits, 12);
    assert_false(shadows.is_sampled);
}

static void a_bitmap_is_for_a_read_that_may_meet_unset_bytes(void **state)
{
    (void)state;
    leave_unset(0, 100, 200);
    reads(0, 0, 100);
    planned();
    assert_false(inits[0].wants_bitmap);
    reads(0, 0, 101);
    planned();
    assert_true(inits[0].wants_bitmap);
    assert_int_equal(shadows.init_regions & BOTH, region_bit(0));
}

static void a_write_needs_a_bitmap_only_if_it_may_leave_gaps(void **state)
{
    (void)state;
    leave_unset(0, 0, SIZE);
    writes(0, 0, SIZE, false);
    planned();
    assert_true(inits[0].is_filled && !inits[0].wants_bitmap);
    arguments[0].footprint.written.is_dense = false;
    planned();
    assert_true(inits[0].wants_bitmap);
}

static void a_copy_of_unset_bytes_gives_its_destination_a_bitmap(void **state)
{
    (void)state;
    leave_unset(0, 0, 4);
    reads(0, 0, SIZE);
    writes(1, 0, SIZE, false);
    use_of(1)->carries = region_bit(0);
    planned();
    assert_true(inits[1].gets_unset && inits[1].wants_bitmap && !inits[1].is_filled);
}

static void what_goes_to_unchecked_code_counts_as_set(void **state)
{
    (void)state;
    leave_unset(0, 0, SIZE);
    reads(0, 0, SIZE);
    use_of(0)->is_opaque = true;
    planned();
    assert_false(inits[0].wants_bitmap);
    assert_int_equal(init_slice_of(&memories[0]).state->unset.list.length, 0);
}

#define PLAN_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(accesses_that_cannot_race_need_no_shadow),
        PLAN_TEST(a_race_shadow_covers_only_what_is_written),
        PLAN_TEST(aliases_share_one_with_the_smaller_granule),
        PLAN_TEST(one_work_item_cannot_race),
        PLAN_TEST(what_cannot_be_checked_has_a_reason),
        PLAN_TEST(few_groups_all_have_a_slot),
        PLAN_TEST(the_sample_of_many_groups_thins_as_launches_repeat),
        PLAN_TEST(a_bitmap_is_for_a_read_that_may_meet_unset_bytes),
        PLAN_TEST(a_write_needs_a_bitmap_only_if_it_may_leave_gaps),
        PLAN_TEST(a_copy_of_unset_bytes_gives_its_destination_a_bitmap),
        PLAN_TEST(what_goes_to_unchecked_code_counts_as_set)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
