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

/* The same after some declarations. */
static const char *verdicts_after(const char *declarations, const char *statements, int n)
{
    const struct made twin = twin_of(
        arena_format("%s kernel void k(global int *p, int n) { int id = get_global_id(0); %s }",
                     declarations, statements),
        GROUP_BOUNDS);
    return arena_format("%s", solve(&twin, 8, (uint64_t[4]){32, (uint64_t)n}).proved);
}

/* In each, the greatest index is `n`. */
TEST(an_index_is_followed_to_the_edge_and_not_past_it)
{
    static const char *const rows[][2] = {
        {"int last(int n) { if (n < 0) return 0; return n; }", "p[last(n)] = 0;"},
        {"void put(int *to, int n) { *to = n; }", "int i = 99; put(&i, n); p[i] = 0;"},
        {"void set(global int *q, int i) { q[i] = 0; }", "set(p + 1, -1); set(p - 9, n + 9);"},
        {"struct s { int a, b[2]; };", "struct s x = {99, 0, n}, y = x; p[y.b[1]] = 0;"},
        {"struct s { global int *q; };", "struct s x = {p + 1}; x.q[n - 1] = 0;"},
        {"", "int4 v = (int4)(99, (int2)(id, n), 99); v.xw = v.zy; p[(v + 1).x - 1] = 0;"},
        {"constant char down[] = {-3, 0, -7, -1};", "p[n + down[id & 3]] = 0;"},
        {"", "int a[3]; for (int i = 0; i < 3; i++) a[i] = n - i; p[a[id % 3]] = 0;"},
        {"", "p[((id & 1) << 2 | id >> 1) + n - 7] = 0;"},
        {"", "uint x = id; p[(x - 1 + 8) % 8 + n - 7] = 0;"},
        {"", "int x = 3 * id - 2; if ((uint)x <= n) p[x / 7 * n] = 0;"},
        {"", "for (int i = 0; i + 2 <= n; i++) p[i + 2] = 0;"},
        {"", "int i = 0; do p[i] = 0; while (i++ != n);"},
        {"", "for (int i = 0; i < min(4, n + 1 - id); i++) p[id + i] = 0;"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *inside = verdicts_after(rows[i][0], rows[i][1], 7),
                   *outside = verdicts_after(rows[i][0], rows[i][1], 8);
        if (!*inside || strchr(inside, '0') || !strchr(outside, '0'))
            fail_msg("`%s` gives %s and %s", rows[i][1], inside, outside);
    }
}

/* In each, `p[i]` can be outside. */
TEST(nothing_is_proved_of_what_may_have_changed_unseen)
{
    static const char *const rows[][2] = {
        {"", "int i = 0, j = 0; *(n ? &i : &j) = 9;"},
        {"", "int i = 0; *(int *)(size_t)&i = 9;"},
        {"", "int i = 0; ((char *)&i)[1] = 1;"},
        {"", "int i = 0; frexp(1024.0f, &i);"},
        {"", "int2 v = 0; v.yx[n] = 9; int i = v.x;"},
        {"void f(int *i) { goto on; on: *i = 9; }", "int i = 0; f(&i);"},
        {"void f(int *i, int n) { if (n) f(i, n - 1); else *i = 9; }", "int i = 0; f(&i, n);"},
        {"", "int a[1] = {0}, i = 0; for (int j = 0; j <= n; j++) { i = a[0]; a[0] = 9; }"},
        {"", "int i = 0; switch (n) { case 1: i = 9; case 2: break; default: i = 0; }"},
        {"", "uchar i = 0; for (char j = 127; j <= 127 && !i; j++) i = j < 0 ? 9 : 0;"},
        {"", "int a[2][2] = {{0, 0}, {9, 0}}; a[0][2] = 0; int i = a[1][0];"}, /* it is dropped */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct made twin =
            twin_of(arena_format("%s kernel void k(global int *p, int n) { %s p[i] = 0; }",
                                 rows[i][0], rows[i][1]),
                    GROUP_RACE);
        if (solve(&twin, 8, (uint64_t[4]){400, 1}).footprints[0].written.end < 40)
            fail_msg("`%s` is taken to leave `i` below 9", rows[i][1]);
    }
}

static struct footprint footprint_of(const char *statements, int n)
{
    const struct made twin = twin_of(
        arena_format("kernel void k(global int *p, int n) { int id = get_global_id(0); %s }",
                     statements),
        GROUP_RACE);
    return solve(&twin, 16, (uint64_t[4]){400, (uint64_t)n}).footprints[0];
}

TEST(footprints_tell_what_is_written)
{
    const struct extent own = footprint_of("p[id + 2] = 1;", 0).written;
    assert_true(own.start == 8 && own.end == 72 && own.is_dense);
    const char *rows = "for (int i = 0; i < 3; i++) p[get_group_id(0) * n + i * 4 + id % 4] = 1;";
    assert_true(footprint_of(rows, 12).written.is_dense);
    assert_false(footprint_of(rows, 13).written.is_dense);
    assert_false(footprint_of("if (p[99]) p[id] = 1;", 0).written.is_dense);
    assert_false(footprint_of("while (p[99]) if (p[98]) return; p[id] = 1;", 0).written.is_dense);
}

TEST(work_items_are_apart_until_an_argument_lets_them_meet)
{
    static const struct {
        const char *statements;
        int apart, meeting;
    } rows[] = {
        {"p[id] = p[id + n];", 16, 15},
        {"p[(id % 4 + 1) % n + id / 4 * 4] = 1;", 4, 3},
        {"int low = (id & ~3) << 1 | (id & 3); p[low] = p[low ^ n];", 4, 2},
        {"int other = id ^ 4; if (other > id + n) p[id] = p[other];", 0, -9},
        {"for (int i = id; i < 99; i += n) p[i]++;", 16, 15},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (footprint_of(rows[i].statements, rows[i].apart).may_race ||
            !footprint_of(rows[i].statements, rows[i].meeting).may_race)
            fail_msg("`%s`", rows[i].statements);
}

static bool starts_unset(const char *statements)
{
    const struct made twin =
        twin_of(arena_format("void fill(float *a, int n) { for (int i = 0; i < n; i++) a[i] = i; }"
                             "kernel void k(global float *p, int n) { float a[4]; %s }",
                             statements),
                GROUP_UNINIT);
    LIST_EACH (const struct variable, variable, twin.program->kernel->locals)
        if (variable->type->kind == TYPE_ARRAY)
            return variable->starts_unset;
    return false;
}

TEST(a_variable_that_is_set_before_each_read_needs_no_mask)
{
    assert_false(starts_unset("fill(a, 4); *p = a[n];"));
    assert_false(starts_unset("if (n) a[1] = 1; else fill(a, 2); *p = a[1];"));
    assert_true(starts_unset("fill(a, 3); *p = a[n];"));
    assert_true(starts_unset("fill(a, n); *p = a[0];"));
    assert_true(starts_unset("if (n) fill(a, 4); *p = a[0];"));
    assert_true(starts_unset("fill(a, 3); vstore4(vload4(0, a), 0, p);"));
    assert_true(starts_unset("for (int i = 0; i < n; i++) { *p = a[0]; a[0] = 1; }"));
}

TEST(a_volatile_private_variable_is_followed)
{
    assert_string_equal(verdicts("volatile int at = id; p[at] = 0; p[at + 1] = 0;", 0), "10");
}
