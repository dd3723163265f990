#include "layer/timing/spans.h"

#include "layer/call/waiting.h"
#include "layer/objects/devices.h"
#include "layer/objects/locks.h"
#include "os/clock.h"

enum { SEND_EVERY_MS = 100, LONGEST_EXIT_WAIT_MS = 2000, MOST_LOOKED_PAST = 1024 };

static struct os_lock sending;
static struct text waiting; /* of struct timed_command; a call on the host has no event */
static atomic_bool is_watched, is_ending;

/* Rusticl in Mesa 22 has no clock, and answers 0, 1, 2 and 3. */
int64_t length_of_command(cl_event event)
{
    enum { EARLIEST_TRUE_NS = 1000 };
    const int64_t start = event_time(event, CL_PROFILING_COMMAND_START);
    const int64_t end = event_time(event, CL_PROFILING_COMMAND_END);
    return end >= EARLIEST_TRUE_NS && end >= start ? end - start : -1;
}

/* A command that failed has no times. At exit, releasing could reach a part of the driver that is
 * gone. */
static bool take_times(struct time_span *span, cl_event event)
{
    span->length = length_of_command(event);
    span->start = event_time(event, CL_PROFILING_COMMAND_START);
    span->queued = event_time(event, CL_PROFILING_COMMAND_QUEUED);
    if (!span->queued || span->queued > span->start)
        span->queued = span->start;
    if (!is_ending)
        driver.clReleaseEvent(event);
    session->timed -= span->length < 0;
    return span->length >= 0;
}

static void send_ended(void)
{
    os_lock(&timing_lock);
    SCOPED struct text taken = waiting, ended = {0};
    struct text left = {0};
    waiting = (struct text){0};
    os_unlock(&timing_lock);
    EACH_IN (struct timed_command, at, taken) {
        if (at->event && ((left.length / sizeof *at >= MOST_LOOKED_PAST && !is_ending) ||
                          event_state(at->event) > CL_COMPLETE))
            text_add_bytes(&left, at, sizeof *at);
        else if (!at->event || take_times(&at->span, at->event))
            text_add_bytes(&ended, &at->span, sizeof at->span);
    }
    if (ended.length)
        send_spans((const void *)ended.bytes, ended.length / sizeof(struct time_span));
    OS_HOLD(&timing_lock);
    text_add_bytes(&left, waiting.bytes, waiting.length);
    text_free(&waiting);
    waiting = left;
}

/* Releasing an event may run a callback of the program's, which may come here again. */
void send_ended_spans(void)
{
    if (!os_try_lock(&sending, 0))
        return;
    if (!is_ending)
        send_ended();
    os_unlock(&sending);
}

static void watch(void)
{
    while (os_sleep(SEND_EVERY_MS * 1000), !is_ending)
        send_ended_spans();
}

static void finish(void)
{
    is_ending = true;
    if (!os_try_lock(&sending, LONGEST_EXIT_WAIT_MS))
        return;
    send_ended();
    os_unlock(&sending);
}

static void forget_after_fork(void)
{
    sending = (struct os_lock){0};
    waiting = (struct text){0};
    is_watched = false;
}

void add_span(const struct timed_command *command)
{
    if (command->event)
        session->timed++;
    os_lock(&timing_lock);
    text_add_bytes(&waiting, command, sizeof *command);
    os_unlock(&timing_lock);
    if (!is_watched && !atomic_exchange(&is_watched, true)) {
        /* It is set after the driver's exit handlers, and so runs before them. */
        os_at_exit(finish);
        os_at_fork(NULL, NULL, forget_after_fork);
        os_start_thread(watch);
    }
}

struct timed_command time_command(struct call *call)
{
    const struct time_span span = {.track = (intptr_t)call_queue(call), .called = os_nanoseconds()};
    return (struct timed_command){span, call_continue_for_event(call)};
}
