/* Boxes, against sets of bytes that are written out. */
#include "layer/objects/box.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { SPACE = 512, BOXES = 300 };

struct bytes {
    bool has[SPACE];
};

static size_t pick(size_t below)
{
    static uint32_t seed = 1;
    seed = seed * 1664525 + 1013904223;
    return (seed >> 16) % below;
}

static struct box any_box(struct bytes *bytes)
{
    struct rectangle given = {
        {pick(9), pick(3), pick(2)}, {1 + pick(4), 1 + pick(3), 1 + pick(3)}, .unit = 1 + pick(2)};
    const size_t width = given.region[0] * given.unit, row = width + pick(4);
    const size_t slice = row * given.region[1] + pick(2) * pick(9);
    struct box box;
    given.row_pitch = row == width ? 0 : row;
    given.slice_pitch = slice == row * given.region[1] ? 0 : slice;
    *bytes = (struct bytes){0};
    for (size_t z = 0; z < given.region[2]; z++)
        for (size_t y = 0; y < given.region[1]; y++)
            for (size_t x = 0; x < width; x++)
                bytes->has[(given.origin[2] + z) * slice + (given.origin[1] + y) * row +
                           given.origin[0] * given.unit + x] = true;
    assert_int_equal(box_of_rectangle(&box, &given), FLAW_NONE);
    return box;
}

static void a_box_lists_its_bytes_in_order(void **state)
{
    (void)state;
    for (int i = 0; i < BOXES; i++) {
        struct bytes bytes;
        const struct box box = any_box(&bytes);
        size_t count = 0, end = 0;
        for (size_t at = 0; at < SPACE; at++) {
            if (bytes.has[at]) {
                assert_int_equal(box_byte(&box, count++), at);
                end = at + 1;
            }
        }
        assert_int_equal(box.width * box.rows * box.slices, count);
        assert_int_equal(box_end(&box), end);
    }
}

static void boxes_meet_exactly_where_they_share_a_byte(void **state)
{
    (void)state;
    int meetings = 0, coverings = 0;
    for (int i = 0; i < 20 * BOXES; i++) {
        struct bytes in_a, in_b;
        const struct box a = any_box(&in_a), b = any_box(&in_b);
        bool meet = false, covers = true;
        for (size_t at = 0; at < SPACE; at++) {
            meet |= in_a.has[at] && in_b.has[at];
            covers &= in_a.has[at] || !in_b.has[at];
        }
        assert_int_equal(boxes_meet(&a, &b), meet);
        assert_true(covers || !box_covers(&a, &b));
        meetings += meet;
        coverings += box_covers(&a, &b);
    }
    assert_in_range(meetings, BOXES, 19 * BOXES);
    assert_true(coverings > 0);
}

static void runs_that_touch_or_are_empty_do_not_meet(void **state)
{
    (void)state;
    const struct box first = box_of_run(0, 8), next = box_of_run(8, 8), empty = box_of_run(4, 0);
    assert_false(boxes_meet(&first, &next));
    assert_false(boxes_meet(&first, &empty));
    assert_true(boxes_meet(&first, &first));
}

static enum flaw flaw_of(struct rectangle rectangle)
{
    struct box box;
    return box_of_rectangle(&box, &rectangle);
}

static void a_rectangle_that_is_no_box_says_why(void **state)
{
    (void)state;
    assert_int_equal(flaw_of((struct rectangle){{0}, {4, 0, 1}, .unit = 1}), FLAW_EMPTY);
    assert_int_equal(flaw_of((struct rectangle){{0}, {4, 2, 1}, 2, 7, 0}), FLAW_ROW_PITCH);
    assert_int_equal(flaw_of((struct rectangle){{0}, {4, 2, 2}, 2, 8, 15}), FLAW_SLICE_PITCH);
    assert_int_equal(flaw_of((struct rectangle){{0}, {4, 2, 2}, 2, 8, 16}), FLAW_NONE);
    assert_int_equal(flaw_of((struct rectangle){{0}, {SIZE_MAX, 1, 1}, .unit = 2}), FLAW_OVERFLOW);
    assert_int_equal(flaw_of((struct rectangle){{SIZE_MAX}, {1, 1, 1}, .unit = 1}), FLAW_OVERFLOW);
    assert_int_equal(flaw_of((struct rectangle){{0, SIZE_MAX / 2}, {4, 1, 1}, .unit = 1}),
                     FLAW_OVERFLOW);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_lists_its_bytes_in_order),
        cmocka_unit_test(boxes_meet_exactly_where_they_share_a_byte),
        cmocka_unit_test(runs_that_touch_or_are_empty_do_not_meet),
        cmocka_unit_test(a_rectangle_that_is_no_box_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
