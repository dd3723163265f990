/* The preloaded library's table. It never touches a block, so the addresses here are made up. */
#include "inject/table.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static char *address(uintptr_t terabyte, uintptr_t offset)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (char *)((terabyte << 40) + offset);
}

static void no_block_is_lost_among_millions(void **state)
{
    (void)state;
    enum { COUNT = 3000000 };
    for (size_t i = 0; i < COUNT; i++)
        table_add(address(1, 32 * i), 1 + i % 24);
    for (size_t i = 0; i < COUNT; i++)
        if (table_at(address(1, 32 * i)).size != 1 + i % 24)
            fail_msg("block %zu is lost", i);
}

/* The start is the last before a round address, where the table's own parts meet. */
static void a_block_of_any_size_is_found_from_inside(void **state)
{
    (void)state;
    char *start = address(3, 0) - 16;
    for (size_t power = 2; power < 1ULL << 35; power *= 2) {
        for (size_t size = power == 2 ? 1 : power - 3; size <= power; size++) {
            table_add(start, size);
            const struct block found = table_around(start + size - 1, 2);
            assert_ptr_equal(found.start, start);
            assert_int_equal(found.size, size);
            assert_null(table_around(start + size, 1).start);
            assert_null(table_at(start + 16).start);
            table_remove(start);
            assert_null(table_at(start).start);
        }
    }
}

static void a_mark_lasts_until_the_address_is_given_out_again(void **state)
{
    (void)state;
    const struct block block = table_at(table_add(address(4, 0), 1 << 20));
    table_mark(&block, BLOCK_FREED);
    assert_int_equal(table_at(block.start).state, BLOCK_FREED);
    assert_int_equal(table_at(block.start).size, 1 << 20);
    table_add(block.start, 8);
    table_mark(&block, BLOCK_FREED);
    assert_int_equal(table_at(block.start).state, BLOCK_PLAIN);
}

static void a_block_that_was_freed_out_of_sight_gets_no_wrong_size(void **state)
{
    (void)state;
    table_add(address(5, 0), 1 << 20);
    table_add(address(5, 32), 8);
    assert_null(table_at(address(5, 0)).start);
    assert_null(table_at(address(1 << 20, 0)).start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_block_is_lost_among_millions),
        cmocka_unit_test(a_block_of_any_size_is_found_from_inside),
        cmocka_unit_test(a_mark_lasts_until_the_address_is_given_out_again),
        cmocka_unit_test(a_block_that_was_freed_out_of_sight_gets_no_wrong_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
