/* The program's threads only note each event. A thread of the layer's reads the times later. */
#include "finding/finding.h"
#include "layer/background.h"
#include "layer/timing/timing.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SEND_EVERY_MS = 100, SPANS_AT_ONCE = 1000, MOST_LOOKED_PAST = 1024 };

struct waiting {
    json_int_t words[SPAN_WORDS];
    cl_event event; /* NULL for a call on the host */
    bool is_own;
};

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER, sending = PTHREAD_MUTEX_INITIALIZER;
static struct text waiting;
static atomic_bool is_watched, is_ending;

json_int_t timing_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static json_int_t time_of(cl_event event, cl_profiling_info name)
{
    return (json_int_t)(QUERY(cl_ulong, clGetEventProfilingInfo, event, name) & INT64_MAX);
}

/* Rusticl in Mesa 22 has no clock, and answers 0, 1, 2 and 3. */
json_int_t timing_length(cl_event event)
{
    enum { EARLIEST_TRUE_NS = 1000 };
    const json_int_t start = time_of(event, CL_PROFILING_COMMAND_START);
    const json_int_t end = time_of(event, CL_PROFILING_COMMAND_END);
    return end >= EARLIEST_TRUE_NS && end >= start ? end - start : -1;
}

/* A command that failed has no times. At exit, releasing could reach a part of the driver that is
 * gone. */
static bool take_times(struct waiting *span)
{
    json_int_t *words = span->words;
    words[SPAN_LENGTH] = timing_length(span->event);
    words[SPAN_START] = time_of(span->event, CL_PROFILING_COMMAND_START);
    words[SPAN_QUEUED] = time_of(span->event, CL_PROFILING_COMMAND_QUEUED);
    if (!words[SPAN_QUEUED] || words[SPAN_QUEUED] > words[SPAN_START])
        words[SPAN_QUEUED] = words[SPAN_START];
    if (!is_ending)
        (span->is_own ? &untimed : &driver)->clReleaseEvent(span->event);
    session->reporting.timed -= words[SPAN_LENGTH] < 0;
    return words[SPAN_LENGTH] >= 0;
}

static void send_batch(json_t *spans)
{
    if (json_array_size(spans))
        session_send(json_pack("{sO si}", "spans", spans, "process", getpid()));
    json_array_clear(spans);
}

static void send_ended(void)
{
    pthread_mutex_lock(&listing);
    struct text taken = waiting, left = {0};
    waiting = (struct text){0};
    pthread_mutex_unlock(&listing);
    json_t *spans = json_array();
    for (size_t at = 0; at < taken.length; at += sizeof(struct waiting)) {
        struct waiting *span = (struct waiting *)(taken.bytes + at);
        if (span->event && ((left.length / sizeof *span >= MOST_LOOKED_PAST && !is_ending) ||
                            QUERY(cl_int, clGetEventInfo, span->event,
                                  CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE))
            text_add_bytes(&left, span, sizeof *span);
        else if (!span->event || take_times(span))
            for (size_t i = 0; i < SPAN_WORDS; i++)
                json_array_append_new(spans, json_integer(span->words[i]));
        if (json_array_size(spans) >= (size_t)SPANS_AT_ONCE * SPAN_WORDS)
            send_batch(spans);
    }
    send_batch(spans);
    json_decref(spans);
    pthread_mutex_lock(&listing);
    text_add_bytes(&left, waiting.bytes, waiting.length);
    text_free(&waiting);
    waiting = left;
    pthread_mutex_unlock(&listing);
    text_free(&taken);
}

/* Releasing an event may run a callback of the program's, which may come here again. */
void send_times(void)
{
    if (pthread_mutex_trylock(&sending) != 0)
        return;
    if (!is_ending)
        send_ended();
    pthread_mutex_unlock(&sending);
}

static void *watch(void *unused)
{
    while (nanosleep(&(struct timespec){0, SEND_EVERY_MS * 1000000L}, NULL), !is_ending)
        send_times();
    return unused;
}

static void finish(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    is_ending = true;
    if (pthread_mutex_timedlock(&sending, &deadline) != 0)
        return;
    send_ended();
    pthread_mutex_unlock(&sending);
}

static void forget_after_fork(void)
{
    listing = sending = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    waiting = (struct text){0};
    is_watched = false;
}

static void add_waiting(const struct waiting *span)
{
    pthread_mutex_lock(&listing);
    text_add_bytes(&waiting, span, sizeof *span);
    pthread_mutex_unlock(&listing);
    if (!is_watched && !atomic_exchange(&is_watched, true))
        start_in_background(watch, finish, forget_after_fork);
}

struct timing timing_start(cl_command_queue queue, cl_event *event)
{
    return (struct timing){.words = {[SPAN_LANE] = (intptr_t)queue, [SPAN_CALLED] = timing_now()},
                           .given = event};
}

cl_event *event_place(struct timing *timing)
{
    return timing->given ? timing->given : &timing->own;
}

void timing_queued(struct timing *timing, json_int_t activity)
{
    struct waiting span = {.event = *event_place(timing), .is_own = !timing->given};
    timing->words[SPAN_ACTIVITY] = activity;
    memcpy(span.words, timing->words, sizeof span.words);
    if (!span.event || (timing->given && driver.clRetainEvent(span.event) != CL_SUCCESS))
        return;
    session->reporting.timed++;
    add_waiting(&span);
}

void timing_done(json_int_t activity, json_int_t start, json_int_t length, size_t bytes)
{
    add_waiting(&(struct waiting){.words = {activity, gettid(), start, start, start, length,
                                            (json_int_t)(bytes & INT64_MAX)}});
}

json_int_t activity_for(struct span key, enum activity_class class, const char *name,
                        json_t **facts)
{
    json_int_t number;
    *facts = NULL;
    if (memo_get(key, &number, sizeof number))
        return number;
    /* The second half is kept for activities that are known by their names alone. */
    if (session->reporting.activities >= MOST_ACTIVITIES / 2) {
        key = (struct span){name, strlen(name)};
        if (memo_get(key, &number, sizeof number))
            return number;
    }
    number = (json_int_t)session->reporting.activities++;
    if (number >= MOST_ACTIVITIES)
        return -1;
    struct stack stack;
    stack_capture(&stack);
    memo_put(key, &number, sizeof number);
    *facts = json_pack("{sI si so sb}", "activity", number, "class", class, "name",
                       json_textf("%s", name), "is_mixed", key.bytes == name);
    finding_set_stack(*facts, &stack);
    return number;
}
