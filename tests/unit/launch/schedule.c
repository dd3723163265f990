/* Which launches of a kernel with a buffer and a number are watched. */
#include "layer/shadows/schedule.h"

#include "fixture.h"

enum { LONGEST_WAIT = 64, MANY = 2000 };

static struct argument set[2];
static struct kernel kernel = {.count = 2, .arguments = set};
static struct launch_argument arguments[2];
static const struct signature signature;
static struct plan plan;
static struct full_checks full;
static uint32_t number;
static uint64_t scope;

static int set_up(void **state)
{
    start_afresh(state);
    twin.manifest.kernels.rows = &signature;
    twin.manifest.kernels.count = 1;
    twin.manifest.facts.accesses = twin.manifest.facts.likely_accesses = 1;
    twin.manifest.facts.regions[1].steering_bits = UINT64_MAX;
    arguments[0] = (struct launch_argument){.has_word = true, .word = 64, .identity = 1};
    set[1].bytes = (struct text){.bytes = (char *)&number, .length = sizeof number};
    plan = (struct plan){&kernel, &twin, &signature, .range = {1, .global = {1 << 22}},
                         .arguments = arguments};
    full = (struct full_checks){.checks = CHECK_BOUNDS | CHECK_GLOBAL_RACES};
    number = scope = 0;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    object_drop(twin.schedule);
    return 0;
}

static struct turn launch(void)
{
    const struct turn turn = turn_for(&plan, full, scope);
    note_turn(&plan, &turn);
    return turn;
}

static unsigned clean_launch(void)
{
    const struct turn turn = launch();
    note_clean_turn(&plan, &turn, true);
    return turn.omitted;
}

static void each_step_of_a_short_cycle_is_watched_soon(void **state)
{
    enum { LONGEST_CYCLE = 4 };
    unsigned last[LONGEST_CYCLE + 1][LONGEST_CYCLE] = {0}, watched = 0;
    (void)state;
    for (unsigned i = 0; i < MANY; i++) {
        const struct turn turn = launch();
        assert_int_equal(turn.omitted, turn.is_left_out ? CHECK_GLOBAL_RACES : 0);
        assert_true(i || !turn.is_left_out);
        watched += !turn.is_left_out;
        for (unsigned cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
            assert_in_range(i - last[cycle][i % cycle], 0, LONGEST_WAIT);
            last[cycle][i % cycle] = turn.is_left_out ? last[cycle][i % cycle] : i;
        }
    }
    assert_in_range(watched, MANY / 13, MANY / 10);
}

static void no_cycle_keeps_in_step_with_the_watches(void **state)
{
    bool is_watched[MANY * 4];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(is_watched); i++)
        is_watched[i] = !launch().is_left_out;
    for (size_t cycle = 1; cycle <= 40; cycle++) {
        uint64_t seen = 0;
        for (size_t i = 0; i < COUNT_OF(is_watched); i++)
            seen |= (uint64_t)is_watched[i] << i % cycle;
        assert_int_equal(__builtin_popcountll(seen), cycle);
    }
}

static void each_value_of_a_long_cycle_is_watched_within_its_own_launches(void **state)
{
    enum { CYCLE = 130 };
    unsigned waits[CYCLE] = {0};
    (void)state;
    for (unsigned i = 0; i < CYCLE * 200; i++) {
        number = i % CYCLE;
        waits[number] = launch().is_left_out ? waits[number] + 1 : 0;
        assert_in_range(waits[number], 0, LONGEST_WAIT - 1);
    }
}

/* Another kernel rewrites the buffer that steers, so no two launches have the same contents. */
static void each_step_of_a_cycle_is_watched_by_its_second_launch(void **state)
{
    enum { VALUES = 26, BUFFERS = 5, CYCLE = VALUES * BUFFERS };
    static struct memory table;
    unsigned waits[CYCLE] = {0};
    (void)state;
    twin.manifest.facts.steering_contents = 1;
    arguments[0].memory = &table;
    for (unsigned i = 0; i < CYCLE * 60; i++) {
        unsigned *wait = &waits[i % CYCLE];
        number = i % VALUES;
        arguments[0].identity = 1 + i % BUFFERS;
        table.changed_at++;
        *wait = launch().is_left_out ? *wait + 1 : 0;
        assert_in_range(*wait, 0, i < 2 * CYCLE ? 1 : LONGEST_WAIT - 16);
    }
}

static void assert_watched_once(void)
{
    assert_false(launch().is_left_out);
    assert_true(launch().is_left_out);
}

static void what_is_new_is_watched_at_once(void **state)
{
    (void)state;
    twin.manifest.facts.steering_contents = 1;
    assert_watched_once();
    plan.range.global[0]++;
    assert_watched_once();
    arguments[0].word++;
    assert_watched_once();
    arguments[0].identity++;
    assert_watched_once();
    number++;
    assert_watched_once();
    scope++;
    assert_watched_once();
}

static void a_counter_does_not_make_each_launch_new(void **state)
{
    unsigned watched = 0;
    (void)state;
    for (number = 0; number < MANY; number++)
        watched += !launch().is_left_out;
    assert_in_range(watched, 0, MANY / 7);
}

static void small_launches_and_exhaustive_runs_omit_nothing(void **state)
{
    (void)state;
    twin.manifest.facts.has_fixed_pattern = true;
    plan.range.global[0] = 1000;
    assert_int_equal(clean_launch() + clean_launch(), 0);
    plan.range.global[0] = 1 << 20;
    session->settings.is_exhaustive = true;
    assert_int_equal(clean_launch() + clean_launch(), 0);
}

static void only_a_clean_launch_with_a_fixed_pattern_proves_others(void **state)
{
    (void)state;
    clean_launch();
    assert_int_equal(clean_launch(), CHECK_GLOBAL_RACES);
    twin.manifest.facts.has_fixed_pattern = true;
    twin.manifest.facts.regions[1].steering_bits = 1;
    number = 1;
    assert_int_equal(launch().omitted, 0);
    assert_int_equal(clean_launch(), CHECK_GLOBAL_RACES);
    assert_true(launch().is_left_out);
    while (clean_launch() & CHECK_GLOBAL_RACES)
        continue;
    for (number = 1; number < MANY; number += 2) {
        const struct turn turn = launch();
        assert_true(turn.omitted == full.checks && !turn.is_left_out);
    }
    arguments[0].word--;
    assert_int_equal(launch().omitted, 0);
}

static void a_size_of_group_that_the_driver_chooses_proves_nothing(void **state)
{
    (void)state;
    twin.manifest.facts.has_fixed_pattern = twin.manifest.facts.depends_on_groups = true;
    clean_launch();
    assert_int_equal(clean_launch(), CHECK_GLOBAL_RACES);
}

static void local_shadows_stay_where_they_may_find_other_unset_values(void **state)
{
    (void)state;
    full = (struct full_checks){CHECK_LOCAL_SHADOWS, .finds_unset_local = true};
    assert_int_equal(launch().omitted + launch().omitted, 0);
    twin.manifest.facts.has_fixed_local_pattern = true;
    assert_int_equal(launch().omitted, CHECK_LOCAL_SHADOWS);
    full.has_bitmaps = true;
    assert_int_equal(launch().omitted, 0);
    full.has_bitmaps = false;
    for (number = 1; number < 100; number++)
        assert_int_equal(launch().omitted, 0);
}

static void a_variant_is_built_only_for_much_work(void **state)
{
    (void)state;
    plan.range.global[0] = 1 << 16;
    launch();
    for (int i = 0; i < 200; i++)
        assert_false(launch().may_build);
    unsigned builds = 0;
    for (int i = 0; i < 200; i++)
        builds += launch().may_build;
    assert_true(builds);
}

#define SCHEDULE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCHEDULE_TEST(each_step_of_a_short_cycle_is_watched_soon),
        SCHEDULE_TEST(no_cycle_keeps_in_step_with_the_watches),
        SCHEDULE_TEST(each_value_of_a_long_cycle_is_watched_within_its_own_launches),
        SCHEDULE_TEST(each_step_of_a_cycle_is_watched_by_its_second_launch),
        SCHEDULE_TEST(what_is_new_is_watched_at_once),
        SCHEDULE_TEST(a_counter_does_not_make_each_launch_new),
        SCHEDULE_TEST(small_launches_and_exhaustive_runs_omit_nothing),
        SCHEDULE_TEST(only_a_clean_launch_with_a_fixed_pattern_proves_others),
        SCHEDULE_TEST(a_size_of_group_that_the_driver_chooses_proves_nothing),
        SCHEDULE_TEST(local_shadows_stay_where_they_may_find_other_unset_values),
        SCHEDULE_TEST(a_variant_is_built_only_for_much_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
