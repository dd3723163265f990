#include "layer/shadows/byte_set.h"

#include "fixture.h"

enum { BYTES = 64 };

static uint64_t bits_of(struct byte_range range)
{
    uint64_t bits = 0;
    for (size_t i = range.start; i < range.end; i++)
        bits |= (uint64_t)1 << i;
    return bits;
}

/* It also checks that the ranges are in order, and neither empty nor touching. */
static uint64_t bits_in(const struct text *list)
{
    uint64_t bits = 0;
    const struct byte_range *last = NULL;
    EACH_IN (const struct byte_range, range, *list) {
        assert_true(range->start < range->end && (!last || last->end < range->start));
        bits |= bits_of(*range);
        last = range;
    }
    return bits;
}

static struct byte_range random_range(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    const size_t start = (*seed >> 8) % BYTES, end = start + (*seed >> 20) % 12;
    return (struct byte_range){start, end < BYTES ? end : BYTES};
}

static void it_agrees_with_a_bit_for_each_byte(void **state)
{
    (void)state;
    struct byte_set set = {0};
    uint64_t model = 0;
    uint32_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        const struct byte_range changed = random_range(&seed), asked = random_range(&seed);
        const bool adds = seed >> 31;
        (adds ? byte_set_add : byte_set_remove)(&set, changed);
        model = adds ? model | bits_of(changed) : model & ~bits_of(changed);
        assert_int_equal(bits_in(&set.list), model);
        assert_int_equal(byte_set_meets(&set, asked), (model & bits_of(asked)) != 0);
        struct text parts = {0};
        if (asked.start < asked.end)
            byte_set_within(&set, asked, &parts);
        assert_int_equal(bits_in(&parts), model & bits_of(asked));
        text_free(&parts);
    }
    text_free(&set.list);
}

/* To lose an unset range may miss a fault. To gain one would accuse a correct program. */
static void too_many_ranges_lose_the_first_and_gain_none(void **state)
{
    (void)state;
    struct byte_set set = {0};
    for (size_t i = 0; i <= MOST_RANGES; i++)
        byte_set_add(&set, (struct byte_range){2 * i, 2 * i + 1});
    const struct byte_range *ranges = (const void *)set.list.bytes;
    const size_t count = set.list.length / sizeof *ranges;
    assert_in_range(count, 1, MOST_RANGES);
    assert_int_equal(ranges[count - 1].start, 2 * MOST_RANGES);
    for (size_t i = 0; i < count; i++)
        assert_true(ranges[i].start % 2 == 0 && ranges[i].end == ranges[i].start + 1);
    text_free(&set.list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(it_agrees_with_a_bit_for_each_byte),
                                       TEST(too_many_ranges_lose_the_first_and_gain_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
