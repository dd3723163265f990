/* Vector clocks, and the order of commands that is kept with them. */
#include "layer/hazards/order.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct test_queue {
    struct queue_order *order;
    bool is_in_order;
};

static struct test_queue new_queue(bool is_in_order)
{
    return (struct test_queue){queue_order_new(), is_in_order};
}

/* What the tests make stays reachable from here. */
static struct command *commands[256];
static size_t command_count;

static struct command *new_command(enum command_kind kind)
{
    assert_true(command_count < COUNT_OF(commands));
    return commands[command_count++] = command_new(kind, "test");
}

static struct command *enqueue(struct test_queue queue, enum command_kind kind,
                               struct command *after)
{
    struct command *command = new_command(kind);
    command->is_in_order = queue.is_in_order;
    command->queue = queue.order;
    const struct text listed = {(char *)&after, .length = after ? sizeof after : 0};
    HOLD_ORDER_LOCK;
    command_enter(command, &listed, kind != COMMAND_PLAIN);
    return command;
}

static void finish(struct test_queue queue)
{
    note_queue_complete(queue.order);
    object_drop(queue.order);
}

static void a_join_takes_the_later_tick_of_each_chain(void **state)
{
    (void)state;
    struct clock a = {{3, 1}}, b = {{2, 5, [CHAINS - 1] = 1}};
    assert_false(clock_covers(&a, &b));
    assert_false(clock_covers(&b, &a));
    clock_join(&a, &b);
    assert_memory_equal(&a, (&(struct clock){{3, 5, [CHAINS - 1] = 1}}), sizeof a);
    assert_true(clock_covers(&a, &b));
    assert_true(clock_covers(&a, &a));
}

static void queues_are_ordered_only_by_events(void **state)
{
    (void)state;
    const struct test_queue one = new_queue(true), other = new_queue(true);
    struct command *first = enqueue(one, COMMAND_PLAIN, NULL),
                   *second = enqueue(one, COMMAND_PLAIN, NULL);
    struct command *apart = enqueue(other, COMMAND_PLAIN, NULL),
                   *joined = enqueue(other, COMMAND_PLAIN, second);
    assert_true(command_precedes(first, second));
    assert_false(command_precedes(first, apart));
    assert_true(command_precedes(first, joined));
    assert_true(command_precedes(apart, joined));
    finish(one);
    finish(other);
}

static void a_barrier_orders_a_queue_and_a_marker_does_not(void **state)
{
    (void)state;
    const struct test_queue queue = new_queue(false);
    struct command *first = enqueue(queue, COMMAND_PLAIN, NULL);
    assert_true(command_precedes(first, enqueue(queue, COMMAND_MARKER, NULL)));
    assert_false(command_precedes(first, enqueue(queue, COMMAND_PLAIN, NULL)));
    enqueue(queue, COMMAND_BARRIER, NULL);
    assert_true(command_precedes(first, enqueue(queue, COMMAND_PLAIN, NULL)));
    finish(queue);
}

static void what_the_host_has_waited_for_precedes_all_later_commands(void **state)
{
    (void)state;
    const struct test_queue one = new_queue(true), other = new_queue(true);
    struct command *first = enqueue(one, COMMAND_PLAIN, NULL),
                   *second = enqueue(one, COMMAND_PLAIN, NULL);
    struct command *third = enqueue(one, COMMAND_PLAIN, NULL);
    note_command_complete(second);
    assert_true(is_known_complete(first));
    assert_false(is_known_complete(third));
    struct command *later = enqueue(other, COMMAND_PLAIN, NULL);
    assert_true(command_precedes(first, later));
    assert_false(command_precedes(third, later));
    finish(one);
    finish(other);
}

static void a_user_event_blocks_until_it_is_set(void **state)
{
    (void)state;
    const struct test_queue one = new_queue(true), other = new_queue(true);
    struct command *user = new_command(COMMAND_USER_EVENT);
    struct command *blocked = enqueue(one, COMMAND_PLAIN, user),
                   *behind = enqueue(one, COMMAND_PLAIN, NULL);
    struct command *meanwhile = enqueue(other, COMMAND_PLAIN, NULL);
    assert_true(behind->is_blocked && unset_user_events);
    assert_ptr_equal(user_event_before(behind), user);
    note_command_complete(meanwhile);
    set_user_event(user, false);
    assert_false(behind->is_blocked || unset_user_events);
    assert_true(command_precedes(meanwhile, blocked));
    assert_false(is_known_complete(behind));
    finish(one);
    finish(other);
}

static void a_failed_user_event_cancels_all_behind_it(void **state)
{
    (void)state;
    const struct test_queue queue = new_queue(true);
    struct command *user = new_command(COMMAND_USER_EVENT);
    enqueue(queue, COMMAND_PLAIN, user);
    struct command *behind = enqueue(queue, COMMAND_PLAIN, NULL);
    set_user_event(user, true);
    assert_true(behind->is_cancelled && is_known_complete(behind));
    finish(queue);
}

static void no_order_is_lost_when_the_chains_run_out(void **state)
{
    (void)state;
    enum { PAIRS = 2 * CHAINS };
    const struct test_queue queue = new_queue(false);
    struct command *firsts[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        firsts[i] = enqueue(queue, COMMAND_PLAIN, NULL);
    for (int i = 0; i < PAIRS; i++)
        assert_true(command_precedes(firsts[i], enqueue(queue, COMMAND_PLAIN, firsts[i])));
    finish(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_join_takes_the_later_tick_of_each_chain),
        cmocka_unit_test(queues_are_ordered_only_by_events),
        cmocka_unit_test(a_barrier_orders_a_queue_and_a_marker_does_not),
        cmocka_unit_test(what_the_host_has_waited_for_precedes_all_later_commands),
        cmocka_unit_test(a_user_event_blocks_until_it_is_set),
        cmocka_unit_test(a_failed_user_event_cancels_all_behind_it),
        cmocka_unit_test(no_order_is_lost_when_the_chains_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
