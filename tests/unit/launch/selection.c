#include "layer/launch/selection.h"

#include "fixture.h"
#include "os/strings.h"

/* Each letter is a launch of the kernel of that name. Those that are taken stay. */
static void assert_takes(const char *launches, const char *taken)
{
    const char *pattern = session->settings.kernels;
    struct os_pattern *kernels = *pattern ? os_pattern_new(pattern, NULL, 0) : NULL;
    char found[32] = "";
    for (size_t i = 0; launches[i]; i++) {
        found[i] = launches[i];
        if (!selection_takes(kernels, &found[i]))
            found[i] = '.';
    }
    assert_string_equal(found, taken);
    if (kernels)
        os_pattern_free(kernels);
}

static void choose_launches(uint64_t first, uint64_t last)
{
    session->settings.ranges[session->settings.range_count++] = (struct launch_range){first, last};
}

static void all_are_taken_by_default(void **state)
{
    (void)state;
    assert_takes("abc", "abc");
}

static void a_pattern_chooses_kernels(void **state)
{
    (void)state;
    strcpy(session->settings.kernels, "a|c");
    assert_takes("abcab", "a.ca.");
}

static void ranges_count_from_one_and_include_their_ends(void **state)
{
    (void)state;
    choose_launches(5, 6);
    choose_launches(1, 1);
    assert_takes("aaaaaaa", "a...aa.");
}

static void only_launches_of_chosen_kernels_are_counted(void **state)
{
    (void)state;
    strcpy(session->settings.kernels, "b");
    choose_launches(2, 3);
    assert_takes("ababbab", "...bb..");
}

static void another_process_goes_on_counting(void **state)
{
    (void)state;
    choose_launches(3, 3);
    assert_takes("aa", "..");
    assert_takes("aa", "a.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(all_are_taken_by_default), TEST(a_pattern_chooses_kernels),
        TEST(ranges_count_from_one_and_include_their_ends),
        TEST(only_launches_of_chosen_kernels_are_counted), TEST(another_process_goes_on_counting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
