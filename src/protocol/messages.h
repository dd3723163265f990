/* What the program's processes tell the command. A message goes in one write, so that it survives a
 * crash: a `struct message_head`, and then its body. Sending leaves errno as it is. */
#pragma once
#include "base/json.h"
#include "protocol/timing.h"

#include <stdatomic.h>

#define MESSAGE_CHANNEL "messages"

enum message_kind {
    MESSAGE_FINDING,
    MESSAGE_DEVICE,
    MESSAGE_NOTICE,
    MESSAGE_RISKY_CALL,
    MESSAGE_CALL_RETURNED,
    MESSAGE_RETRY_SUCCEEDED,
    MESSAGE_RANGE_TO_CHECK,
    MESSAGE_BREAK, /* `value` says whether there is a debugger; the body may be a finding */
    MESSAGE_HALT,
    MESSAGE_LOGGED_CALL,
    MESSAGE_ACTIVITY,
    MESSAGE_NATIVE_TIME,
    MESSAGE_SPANS,
    MESSAGE_TAKE_FINDINGS,
    MESSAGE_SET_ASIDE,
    MESSAGE_KINDS
};

struct message_head {
    uint32_t kind;
    int32_t process;
    int64_t subject; /* a thread or an activity */
    int64_t value;
};

/* Sends a finding, and takes it. Under --break, an error then stops in the debugger. */
void session_send(json_t *finding);

/* A launch is checked on the device of that name. */
void send_device(const char *name);

/* Words for the user that are no finding. */
void send_notice(const char *format, ...) PRINTF_LIKE(1);

/* This thread is passing on a call that may crash the driver. The finding, which it takes, is
 * reported only if send_call_returned does not follow. */
void send_risky_call(json_t *finding);
void send_call_returned(void);

/* The findings that have this as their "retry_key" become notes. `was_probe` says that the program
 * did not try again, since it was measuring the free memory. */
void send_retry_succeeded(const char *key, bool was_probe);

/* A finding that holds only if its "range" runs past the end of a variable, which the command looks
 * up: see report/variables.h. It takes the finding. */
void send_range_to_check(json_t *finding);

/* For --log-calls: a call that this thread begins, or the result of its innermost one. */
void send_logged_call(struct span words, bool is_result);

/* For --halt-on-error: tells the command to end the program now, and waits for that. */
void await_halt(void);

/* See python.h. The first asks for the findings of this process's scopes, and gives whether it has
 * asked. The second has one of those count as suppressed. */
bool send_take_findings(bool with_unscoped);
void send_set_aside(int64_t number);

/* See timing.h. The first takes the description. */
void send_activity(json_t *description);
void send_native_time(int64_t activity, int64_t nanoseconds);
void send_spans(const struct time_span *spans, size_t count);

/* If set, it sees each finding that this process sends. */
extern void (*finding_listener)(const json_t *finding);

/* Whether this process has sent an error. */
extern atomic_bool session_has_error;

/* Under --break, stops in the debugger if an error that was printed has not had its stop. A thread
 * that may not be stopped leaves it to another. */
void session_stop_if_owed(void);

/* A message as the command has it. */
struct received_message {
    struct message_head head;
    struct span body; /* a NUL follows; it lasts until the next message is received */
    json_t *json;     /* the body, if that is a finding or an activity; the receiver owns it */
};

/* Takes the next sound message from the channel. False if none is waiting. */
bool receive_message(int channel, struct received_message *message);
