#include "support/kernels.h"

/* Whether the claims of the statements hold for 8 work-items and a buffer of 8 ints. */
static const char *verdicts(const char *statements, int n)
{
    const struct made twin = twin_of(
        arena_format("kernel void k(global int *p, int n) { int id = get_global_id(0); %s }",
                     statements),
        GROUP_BOUNDS);
    return arena_format("%s", solve(&twin, 8, (uint64_t[4]){32, (uint64_t)n}).proved);
}

TEST(terms_follow_arithmetic)
{
    assert_string_equal(
        verdicts("p[id] = 0; p[id + 1] = 0; p[(id + n) & 7] = 0; p[min(id * 2, n)] = 0;", 7),
        "1011");
    assert_string_equal(verdicts("p[0] = 1 / n;", 0), "10");
}

TEST(history_follows_counters_and_assignments)
{
    assert_string_equal(verdicts("for (int i = 0; i < n; i += 2) p[i + 1] = 0;", 8), "1");
    assert_string_equal(verdicts("for (int i = 0; i < n; i += 2) p[i + 1] = 0;", 9), "0");
    assert_string_equal(verdicts("id--; if (id < 0) id = 0; p[id] = 0;", 0), "1");
}

TEST(reach_follows_pointers_that_move)
{
    assert_string_equal(verdicts("for (int i = 0; i < n; i++) *p++ = 0;", 8), "1");
    assert_string_equal(verdicts("for (int i = 0; i < n; i++) *p++ = 0;", 9), "0");
}

TEST(a_guard_after_the_sum_counts)
{
    assert_string_equal(verdicts("int at = id * 2; if (id < n) p[at] = 0;", 4), "1");
    assert_string_equal(verdicts("int at = id * 2; if (id < n) p[at] = 0;", 5), "0");
}

TEST(a_counter_that_is_shifted_stays_within_its_limits)
{
    assert_string_equal(verdicts("for (int i = n; i > 0; i >>= 1) p[i] = 0;", 7), "1");
    assert_string_equal(verdicts("for (int i = n; i > 0; i >>= 1) p[i] = 0;", 8), "0");
}
