#include "support/kernels.h"

/* Terms 1 to 3 are the work-item's id, a constant, and an operation on the two. */
static struct interval interval_of(enum term_kind operation, int64_t constant, size_t items)
{
    const struct term terms[] = {{0},
                                 {TERM_GLOBAL_ID, 32, true, .operands = {0}, 0},
                                 {TERM_CONSTANT, 32, true, .operands = {0}, constant},
                                 {operation, 32, true, .operands = {1, 2}, 0}};
    const struct range range = {1, {0}, {items, 1, 1}, {1, 1, 1}};
    const struct solution solution =
        solve_terms(&(struct problem){.terms = terms, .term_count = COUNT_OF(terms)}, &range,
                    whole_box(&range), NULL);
    const struct interval interval = solution.values[3];
    free_solution(solution);
    return interval;
}

TEST(intervals_hold_every_value)
{
    for (int64_t constant = -9; constant <= 9; constant += 2) {
        for (int64_t id = 0; id < 20; id++) {
            const struct {
                enum term_kind operation;
                int64_t value;
            } rows[] = {{TERM_ADD, id + constant},    {TERM_MULTIPLY, id * constant},
                        {TERM_DIVIDE, id / constant}, {TERM_REMAINDER, id % constant},
                        {TERM_AND, id & constant},    {TERM_OR, id ^ constant}};
            for (size_t i = 0; i < COUNT_OF(rows); i++) {
                const struct interval found = interval_of(rows[i].operation, constant, 20);
                assert_true(found.low <= rows[i].value && rows[i].value <= found.high);
                assert_true((rows[i].value - found.low) % found.step == 0);
            }
        }
    }
}

TEST(what_may_wrap_is_its_whole_type)
{
    assert_true(interval_of(TERM_MULTIPLY, 1 << 20, 2048).high == 2047 << 20);
    assert_true(interval_of(TERM_MULTIPLY, 1 << 20, 2049).low == INT32_MIN);
}

static struct footprint footprint_of(const char *statement)
{
    const struct made twin = twin_of(
        arena_format("kernel void k(global int *p) { int id = get_global_id(0); %s }", statement),
        GROUP_RACE);
    return solve(&twin, 8, (uint64_t[4]){400}).footprints[0];
}

TEST(footprints_tell_what_is_written_and_whether_work_items_meet)
{
    const struct footprint own = footprint_of("p[id + 2] = 1;");
    assert_true(own.written.start == 8 && own.written.end == 40 && own.written.is_dense &&
                !own.may_race);
    assert_false(footprint_of("p[id * 2] = 1;").written.is_dense);
    assert_true(footprint_of("p[id] = p[id + 1];").may_race);
}
