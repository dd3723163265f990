#include "protocol/messages.h"

#include "finding/kinds.h"
#include "os/channel.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/thread.h"
#include "protocol/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void (*finding_listener)(const json_t *finding);
atomic_bool session_has_error;
static atomic_bool owes_stop;

/* The body is `bytes`, and then `json` unless that is NULL. */
static bool send(struct message_head head, struct span bytes, const json_t *json)
{
    const int saved = errno;
    struct text whole = {0};
    head.process = os_process_id();
    text_add_bytes(&whole, &head, sizeof head);
    text_add_bytes(&whole, bytes.bytes, bytes.length);
    if (json)
        text_add_json(&whole, json, JSON_COMPACT);
    const bool is_sent = !whole.failed && os_send_message(session_folder(), MESSAGE_CHANNEL,
                                                          whole.bytes, whole.length);
    text_free(&whole);
    errno = saved;
    return is_sent;
}

static bool send_json(struct message_head head, const json_t *json)
{
    return send(head, (struct span){0}, json);
}

static void send_string(enum message_kind kind, const char *string)
{
    send((struct message_head){.kind = kind}, (struct span){string, strlen(string)}, NULL);
}

/* Only the command knows whether an error is new and not suppressed. Its answer to a later message
 * shows that it has judged the error, and printed it. */
static void await_verdict(const json_t *error)
{
    enum { LONGEST_WAIT_MS = 10000 };
    const uint64_t ticket = ++session->breaks_asked;
    const bool can_stop = os_has_debugger();
    session->breaks_answered +=
        !send_json((struct message_head){.kind = MESSAGE_BREAK, .value = can_stop},
                   json_object_get(error, "retry_key") ? error : NULL);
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
    char *folder = os_real_path(".");
    if (folder)
        json_object_set_new(message, "folder", json_textf("%s", folder));
    free(folder);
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
    send_json((struct message_head){.kind = MESSAGE_FINDING}, finding);
    if (severity_named(string_at(finding, "severity")) == SEVERITY_ERROR) {
        if (!json_object_get(finding, "retry_key"))
            session_has_error = true;
        if (session->settings.breaks)
            await_verdict(finding);
        session_stop_if_owed();
    }
    json_decref(finding);
    errno = saved;
}

void send_device(const char *name)
{
    send_string(MESSAGE_DEVICE, name);
}

void send_notice(const char *format, ...)
{
    struct text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&words, format, arguments);
    va_end(arguments);
    send_string(MESSAGE_NOTICE, text_string(&words));
    text_free(&words);
}

void send_risky_call(json_t *finding)
{
    send_json((struct message_head){.kind = MESSAGE_RISKY_CALL, .subject = os_thread_id()},
              finding);
    json_decref(finding);
}

void send_call_returned(void)
{
    send_json((struct message_head){.kind = MESSAGE_CALL_RETURNED, .subject = os_thread_id()},
              NULL);
}

void send_retry_succeeded(const char *retry_key)
{
    send_string(MESSAGE_RETRY_SUCCEEDED, retry_key);
}

void send_activity(json_t *description)
{
    add_folder(description);
    send_json((struct message_head){.kind = MESSAGE_ACTIVITY}, description);
    json_decref(description);
}

void send_native_time(int64_t activity, int64_t nanoseconds)
{
    send_json((struct message_head){.kind = MESSAGE_NATIVE_TIME,
                                    .subject = activity,
                                    .value = nanoseconds},
              NULL);
}

void send_spans(const struct time_span *spans, size_t count)
{
    enum { AT_ONCE = OS_LARGEST_MESSAGE / 2 / sizeof *spans };
    for (size_t done = 0; done < count; done += AT_ONCE) {
        const size_t some = count - done < AT_ONCE ? count - done : AT_ONCE;
        send((struct message_head){.kind = MESSAGE_SPANS},
             (struct span){(const char *)(spans + done), some * sizeof *spans}, NULL);
    }
}

bool receive_message(int channel, struct received_message *message)
{
    static struct {
        struct message_head head;
        char body[OS_LARGEST_MESSAGE];
    } whole;
    for (ptrdiff_t got; (got = os_read(channel, &whole, sizeof whole - 1)) >= 0;) {
        const uint32_t kind = whole.head.kind;
        if ((size_t)got < sizeof whole.head || kind >= MESSAGE_KINDS)
            continue;
        const bool needs_json =
            kind == MESSAGE_FINDING || kind == MESSAGE_RISKY_CALL || kind == MESSAGE_ACTIVITY;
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
