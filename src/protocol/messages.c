#include "protocol/messages.h"

#include "finding/kinds.h"
#include "os/channel.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/thread.h"
#include "protocol/session.h"

void (*finding_listener)(const json_t *finding);
atomic_bool session_has_error;
static atomic_bool owes_stop;

enum { LONGEST_WAIT_MS = 10000 };

static bool send(struct message_head head, struct span body)
{
    const int saved = errno;
    SCOPED struct text whole = {0};
    head.process = os_process_id();
    text_add_bytes(&whole, &head, sizeof head);
    text_add_bytes(&whole, body.bytes, body.length);
    const bool is_sent =
        !whole.failed && os_send(session_folder(), MESSAGE_CHANNEL, whole.bytes, whole.length);
    errno = saved;
    return is_sent;
}

/* It takes the body, which may be NULL. */
static bool send_json(enum message_kind kind, int64_t subject, int64_t value, json_t *body)
{
    SCOPED struct text text = {0};
    text_add_json(&text, body, JSON_COMPACT);
    json_decref(body);
    return send((struct message_head){kind, 0, subject, value}, span_of(&text));
}

/* Only the command knows whether an error is new and not suppressed. Its answer to a later message
 * shows that it has judged the error, and printed it. */
static void await_verdict(json_t *error)
{
    const uint64_t ticket = ++session->breaks_asked;
    const bool can_stop = session->settings.breaks && os_has_debugger();
    session->breaks_answered +=
        !send_json(MESSAGE_BREAK, 0, can_stop,
                   json_object_get(error, "retry_key") ? json_incref(error) : NULL);
    for (int i = 0; i < LONGEST_WAIT_MS && session->breaks_answered < ticket; i++)
        os_sleep(1000);
    if (atomic_exchange(&session->stops_owed, 0) && can_stop)
        owes_stop = true;
}

void session_stop_if_owed(void)
{
    if (owes_stop && atomic_exchange(&owes_stop, false) && !os_break())
        owes_stop = true;
}

/* The names of a kernel's files count from it, in a finding and in the advice on a launch. */
static void add_folder(json_t *message)
{
    const int saved = errno;
    char *folder OS_FREED = os_real_path(".");
    if (folder)
        json_object_set_new(message, "folder", json_textf("%s", folder));
    errno = saved;
}

void session_send(json_t *finding)
{
    const int saved = errno;
    if (!finding)
        return;
    add_folder(finding);
    if (finding_listener)
        finding_listener(finding);
    send_json(MESSAGE_FINDING, 0, 0, json_incref(finding));
    if (severity_named(string_at(finding, "severity")) == SEVERITY_ERROR) {
        if (!json_object_get(finding, "retry_key"))
            session_has_error = true;
        if (session->settings.breaks || session->settings.halts)
            await_verdict(finding);
        session_stop_if_owed();
    }
    json_decref(finding);
    errno = saved;
}

void send_device(const char *name)
{
    send((struct message_head){.kind = MESSAGE_DEVICE}, (struct span){name, strlen(name)});
}

void send_notice(const char *format, ...)
{
    SCOPED struct text words = {0};
    TEXT_ADD_ARGUMENTS(&words, format);
    send((struct message_head){.kind = MESSAGE_NOTICE}, span_of(&words));
}

void send_risky_call(json_t *finding)
{
    send_json(MESSAGE_RISKY_CALL, os_thread_id(), 0, finding);
}

void send_call_returned(void)
{
    send_json(MESSAGE_CALL_RETURNED, os_thread_id(), 0, NULL);
}

void send_retry_succeeded(const char *key, bool was_probe)
{
    send((struct message_head){.kind = MESSAGE_RETRY_SUCCEEDED, .value = was_probe},
         (struct span){key, strlen(key)});
}

void send_range_to_check(json_t *finding)
{
    const int saved = errno;
    send_json(MESSAGE_RANGE_TO_CHECK, 0, 0, finding);
    if (session->settings.halts)
        await_verdict(NULL);
    errno = saved;
}

void send_logged_call(struct span words, bool is_result)
{
    send((struct message_head){MESSAGE_LOGGED_CALL, 0, os_thread_id(), is_result}, words);
}

/* A process that has left the program's tree is not ended, and waits only once. */
void await_halt(void)
{
    static atomic_bool has_survived;
    if (has_survived || !send_json(MESSAGE_HALT, 0, 0, NULL))
        return;
    for (int i = 0; i < LONGEST_WAIT_MS; i++)
        os_sleep(1000);
    has_survived = true;
}

bool send_take_findings(bool with_unscoped)
{
    return send_json(MESSAGE_TAKE_FINDINGS, 0, with_unscoped, NULL);
}

void send_set_aside(int64_t number)
{
    send_json(MESSAGE_SET_ASIDE, 0, number, NULL);
}

void send_activity(json_t *description)
{
    add_folder(description);
    send_json(MESSAGE_ACTIVITY, 0, 0, description);
}

void send_native_time(int64_t activity, int64_t nanoseconds)
{
    send_json(MESSAGE_NATIVE_TIME, activity, nanoseconds, NULL);
}

void send_spans(const struct time_span *spans, size_t count)
{
    enum { AT_ONCE = OS_LARGEST_MESSAGE / 2 / sizeof *spans };
    for (size_t done = 0; done < count; done += AT_ONCE) {
        const size_t some = count - done < AT_ONCE ? count - done : AT_ONCE;
        send((struct message_head){.kind = MESSAGE_SPANS},
             (struct span){(const char *)(spans + done), some * sizeof *spans});
    }
}

bool receive_message(int channel, struct received_message *message)
{
    static struct {
        struct message_head head;
        char body[OS_LARGEST_MESSAGE];
    } whole;
    for (ptrdiff_t got; (got = os_receive(channel, &whole, sizeof whole - 1)) >= 0;) {
        const uint32_t kind = whole.head.kind;
        if ((size_t)got < sizeof whole.head || kind >= MESSAGE_KINDS)
            continue;
        const bool needs_json = kind == MESSAGE_FINDING || kind == MESSAGE_RISKY_CALL ||
                                kind == MESSAGE_RANGE_TO_CHECK || kind == MESSAGE_ACTIVITY;
        *message =
            (struct received_message){whole.head, {whole.body, got - sizeof whole.head}, NULL};
        whole.body[message->body.length] = '\0';
        if (needs_json || kind == MESSAGE_BREAK)
            message->json = json_loadb(whole.body, message->body.length, JSON_ALLOW_NUL, NULL);
        if (message->json || !needs_json)
            return true;
    }
    return false;
}
