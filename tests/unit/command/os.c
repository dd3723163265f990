/* What each system's folder of src/os must do. */
#include "base/files.h"
#include "base/process.h"
#include "os/channel.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/module.h"
#include "os/stack.h"
#include "os/strings.h"
#include "os/thread.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define SHELL(script) ((const char *[]){"sh", "-c", script, NULL})

static struct os_lock recursive = OS_RECURSIVE_LOCK;
static bool other_thread_got_it;

static void try_from_another_thread(void)
{
    other_thread_got_it = os_try_lock(&recursive, 1);
    if (other_thread_got_it)
        os_unlock(&recursive);
}

static void a_recursive_lock_is_free_only_after_its_last_unlock(void **state)
{
    (void)state;
    os_lock(&recursive);
    assert_true(os_try_lock(&recursive, 0));
    for (int held = 2; held >= 0; held--) {
        assert_true(os_run_on_stack(try_from_another_thread, 4 << 20));
        assert_int_equal(other_thread_got_it, !held);
        if (held)
            os_unlock(&recursive);
    }
}

static struct os_lock plain;
static struct os_once once;
static int sum, beginnings;
static atomic_int finished;

static void begin(void)
{
    beginnings++;
}

static void add_under_lock(void)
{
    os_once(&once, begin);
    for (int i = 0; i < 20000; i++) {
        os_lock(&plain);
        sum += beginnings;
        os_unlock(&plain);
    }
    finished++;
}

static void threads_take_turns_at_a_lock_of_zeros(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        assert_true(os_start_thread(add_under_lock));
    while (finished < 4)
        os_sleep(1000);
    assert_int_equal(sum, 80000);
}

static void a_child_gets_its_input_variables_and_folder(void **state)
{
    (void)state;
    struct text output = {0}, errors = {0};
    os_set_variable("GONE", "here");
    os_set_variable("GONE_NOT", "kept");
    assert_true(make_folders("inner"));
    assert_true(replace_file("inner/name", (struct span){"!", 1}));
    const struct os_command command = {
        .arguments = SHELL("cat - name; echo \"$SET,$GONE,$GONE_NOT\" >&2; exit 3"),
        .variables = (const char *[]){"SET=a b", "GONE", NULL},
        .folder = "inner"};
    assert_int_equal(run_for_output(command, (struct span){"in", 2}, 100, &output, &errors), 3);
    assert_string_equal(output.bytes, "in!");
    assert_string_equal(errors.bytes, "a b,,kept\n");
    text_free(&output);
    text_free(&errors);
}

static int failure_of(const char *const *arguments)
{
    struct text output = {0};
    const int status = run_for_output((struct os_command){.arguments = arguments},
                                      (struct span){"", 0}, 100, &output, NULL);
    const int reason = errno;
    text_free(&output);
    return status < 0 ? reason : 0;
}

static void a_missing_or_endless_child_says_why(void **state)
{
    (void)state;
    assert_int_equal(failure_of((const char *[]){"./no such program", NULL}), ENOENT);
    assert_int_equal(failure_of(SHELL("while :; do echo more; done")), EFBIG);
}

static void a_crash_is_told_from_an_exit_status(void **state)
{
    (void)state;
    struct os_ending ending;
    const int child = os_start(&(struct os_command){
        .arguments = SHELL("kill -SEGV $$"), .streams = {-1, -1, -1}, .is_helper = true});
    assert_int_equal(os_wait(child, true, &ending), child);
    assert_int_equal(os_signal_kind(ending.signal), OS_SIGNAL_BAD_ADDRESS);
    assert_int_equal(ending.status, 128 + ending.signal);
    assert_false(os_is_alive(child));
    assert_true(os_is_alive(os_process_id()));
}

static void ending_a_tree_ends_the_grandchildren(void **state)
{
    (void)state;
    int ends[2];
    char byte;
    struct os_ending ending;
    assert_true(os_make_pipe(ends));
    const int child = os_start(&(struct os_command){
        .arguments = SHELL("sleep 1000 & printf x; wait"), .streams = {-1, ends[1], -1}});
    os_close(ends[1]);
    assert_int_equal(os_read(ends[0], &byte, 1), 1);
    os_end_tree(child);
    /* The pipe ends only when nothing holds it. */
    assert_int_equal(os_read(ends[0], &byte, 1), 0);
    assert_int_equal(os_wait(child, true, &ending), child);
    os_close(ends[0]);
}

static void messages_stay_apart_in_a_folder_with_a_long_path(void **state)
{
    (void)state;
    char folder[200] = "", got[8];
    memset(folder, 'f', sizeof folder - 1);
    assert_true(os_make_folder(folder, true));
    const int channel = os_listen(folder, "channel", OS_MESSAGES);
    assert_true(os_send(folder, "channel", "one", 3));
    assert_true(os_send(folder, "channel", "three", 5));
    assert_true(os_await(&channel, 1, 0));
    assert_int_equal(os_receive(channel, got, sizeof got), 3);
    assert_int_equal(os_receive(channel, got, sizeof got), 5);
    assert_int_equal(os_receive(channel, got, sizeof got), -1);
    os_stop_listening(channel, OS_MESSAGES);
    assert_false(os_send(folder, "channel", "late", 4));
}

static void a_request_gets_its_reply(void **state)
{
    (void)state;
    struct text heard = {0};
    const int listener = os_listen(".", "requests", OS_REQUESTS);
    assert_int_equal(os_accept(listener), -1);
    const int asker = os_request(".", "requests", "why", 3), answerer = os_accept(listener);
    assert_true(read_all(answerer, 10, &heard));
    assert_true(os_write(answerer, " not", 4) && os_close(answerer));
    assert_true(read_all(asker, 10, &heard));
    assert_string_equal(heard.bytes, "why not");
    text_free(&heard);
}

static void memory_is_shared_and_bad_addresses_are_survived(void **state)
{
    (void)state;
    static char variable[8];
    static const char zeros[4096];
    assert_true(os_replace_file("shared", zeros, sizeof zeros, false));
    const int file = os_open("shared", OS_TO_UPDATE);
    char local[8], *one = os_map(file, sizeof zeros, true);
    const char *other = os_map(file, sizeof zeros, false);
    os_close(file);
    one[7] = 'x';
    assert_int_equal(other[7], 'x');
    assert_true(os_is_mapped(one, 4096));
    os_unmap(one, 4096);
    errno = EDOM;
    assert_false(os_is_mapped(one, 1));
    assert_int_not_equal(os_peek(local, one, 1), OS_PEEK_DONE);
    assert_int_equal(errno, EDOM);
    assert_false(os_is_in_frames(variable, 1));
    assert_true(os_room_in_module(variable) >= sizeof variable);
    assert_int_equal(os_room_in_module(other), 0);
}

__attribute__((noinline)) static int depth_from(bool begins_here)
{
    struct stack stack;
    void *const *before = stack_begin_at(begins_here ? STACK_FRAME : NULL);
    stack_capture(&stack);
    stack_begin_at(before);
    return stack.count;
}

static void a_stack_leaves_out_what_is_inside_its_beginning(void **state)
{
    (void)state;
    for (volatile int round = 0; round < 2; round++)
        assert_int_equal(depth_from(false), depth_from(true) + 1);
}

static void only_a_plain_file_is_opened_as_one(void **state)
{
    (void)state;
    assert_int_equal(os_open(".", OS_TO_READ_PLAIN), -1);
    assert_int_equal(errno, EINVAL);
}

static void a_folder_lists_only_its_own_names(void **state)
{
    (void)state;
    size_t letters = 0;
    assert_true(make_folders("listed/a/below") && make_folders("listed/.bc"));
    OS_EACH_NAME (name, "listed")
        letters += strlen(name);
    assert_int_equal(letters, strlen("a.bc"));
    char *none OS_FREED = os_list_folder("listed/.bc");
    assert_string_equal(none, "");
    assert_null(os_list_folder("missing"));
}

static void patterns_give_their_groups_or_their_fault(void **state)
{
    (void)state;
    char problem[100] = "";
    struct os_match matches[3];
    struct os_pattern *pattern = os_pattern_new("(x)?([0-9]+):", NULL, 0);
    assert_true(os_pattern_find(pattern, "at 12: here", matches, 3));
    assert_memory_equal(matches, ((struct os_match[]){{3, 6}, {0, 0}, {3, 5}}), sizeof matches);
    assert_false(os_pattern_find(pattern, "12", NULL, 0));
    os_pattern_free(pattern);
    assert_null(os_pattern_new("(", problem, sizeof problem));
    assert_string_not_equal(problem, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recursive_lock_is_free_only_after_its_last_unlock),
        cmocka_unit_test(threads_take_turns_at_a_lock_of_zeros),
        cmocka_unit_test(a_child_gets_its_input_variables_and_folder),
        cmocka_unit_test(a_missing_or_endless_child_says_why),
        cmocka_unit_test(a_crash_is_told_from_an_exit_status),
        cmocka_unit_test(ending_a_tree_ends_the_grandchildren),
        cmocka_unit_test(messages_stay_apart_in_a_folder_with_a_long_path),
        cmocka_unit_test(a_request_gets_its_reply),
        cmocka_unit_test(memory_is_shared_and_bad_addresses_are_survived),
        cmocka_unit_test(a_stack_leaves_out_what_is_inside_its_beginning),
        cmocka_unit_test(only_a_plain_file_is_opened_as_one),
        cmocka_unit_test(a_folder_lists_only_its_own_names),
        cmocka_unit_test(patterns_give_their_groups_or_their_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
