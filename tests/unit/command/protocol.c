/* Both ends of a session, in one process. */
#include "finding/finding.h"
#include "os/channel.h"
#include "os/process.h"
#include "protocol/rewriter_client.h"
#include "protocol/session.h"

#include <errno.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static int channel;

static int open_session(void **state)
{
    (void)state;
    if (!session_make("."))
        return -1;
    *session->cache = '.';
    channel = os_listen(".", MESSAGE_CHANNEL, OS_MESSAGES);
    return channel < 0;
}

static struct received_message next_of(enum message_kind kind)
{
    struct received_message message;
    assert_true(receive_message(channel, &message));
    assert_int_equal(message.head.kind, kind);
    assert_int_equal(message.head.process, os_process_id());
    return message;
}

static void an_error_counts_unless_it_may_be_retried(void **state)
{
    (void)state;
    for (int is_final = 0; is_final < 2; is_final++) {
        json_t *finding = finding_new("api-error", SEVERITY_ERROR, "call %d", 7);
        if (!is_final)
            finding_set(finding, "retry_key", "here");
        errno = EDOM;
        session_send(finding);
        assert_int_equal(errno, EDOM);
        assert_int_equal(session_has_error, is_final);
        json_t *received = next_of(MESSAGE_FINDING).json;
        assert_string_equal(string_at(received, "message"), "call 7");
        json_decref(received);
    }
}

static void spans_past_one_message_all_arrive(void **state)
{
    (void)state;
    static struct time_span spans[2000];
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i].length = (int64_t)i << 32;
    send_spans(spans, COUNT_OF(spans));
    for (size_t at = 0; at < sizeof spans;) {
        const struct span body = next_of(MESSAGE_SPANS).body;
        assert_in_range(body.length, 1, sizeof spans - at);
        assert_memory_equal(body.bytes, (char *)spans + at, body.length);
        at += body.length;
    }
}

static void send_raw(const void *bytes, size_t length)
{
    assert_true(os_send(".", MESSAGE_CHANNEL, bytes, length));
}

static void damaged_messages_are_passed_over(void **state)
{
    (void)state;
    const struct message_head unknown = {.kind = MESSAGE_KINDS}, empty = {.kind = MESSAGE_FINDING};
    struct received_message message;
    send_raw("x", 1);
    send_raw(&unknown, sizeof unknown);
    send_raw(&empty, sizeof empty);
    send_notice("%d left", 1);
    assert_string_equal(next_of(MESSAGE_NOTICE).body.bytes, "1 left");
    assert_false(receive_message(channel, &message));
}

static int requests;

/* It gives the verb as its verdict, and then the request's other fields. */
static void echo(struct span request, struct text *answer)
{
    struct span rest = request;
    fields_next(&rest);
    requests++;
    text_add_bytes(answer, request.bytes,
                   request.length - (strcmp(fields_next(&rest).bytes, "cut") == 0));
}

static void expect_answer(const char *verb, const char *first, bool is_pure, const char *refused)
{
    struct text reply = {0}, refusal = {0};
    rewriter_transport = echo;
    assert_int_equal(ask_rewriter(verb, (struct span){first, strlen(first)}, (struct span){"", 0},
                                  is_pure, &reply, &refusal),
                     !*refused);
    struct span fields = span_of(&reply);
    assert_string_equal(fields_next(&fields).bytes, *refused ? "" : first);
    assert_string_equal(text_string(&refusal), refused);
    text_free(&reply);
    text_free(&refusal);
}

static void only_whole_and_pure_replies_are_stored(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        requests = 0;
        expect_answer("ok", "pure", true, "");
        expect_answer("ok", "reads files", false, "");
        expect_answer("no", "reason", true, "reason");
        expect_answer("ok", "cut", true, "the rewriter crashed or ran out of time");
        assert_int_equal(requests, 4 - round);
    }
    *session->stamp = '2';
    expect_answer("ok", "pure", true, "");
    assert_int_equal(requests, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_error_counts_unless_it_may_be_retried),
                                       cmocka_unit_test(spans_past_one_message_all_arrive),
                                       cmocka_unit_test(damaged_messages_are_passed_over),
                                       cmocka_unit_test(only_whole_and_pure_replies_are_stored)};
    return cmocka_run_group_tests(tests, open_session, NULL);
}
