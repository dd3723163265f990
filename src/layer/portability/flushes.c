/* Warns of a wait or a poll for a command that is not certain to start, since a queue was never
 * flushed. A wait is judged once it is over, as the flush may come at any time until then. */
#include "layer/call/call.h"
#include "layer/call/callbacks.h"
#include "layer/call/findings.h"
#include "layer/objects/unseen.h"
#include "layer/portability/submission.h"

enum { POLLS_ALLOWED = 2 };

static uint64_t last_number;

/* The program may know of the end of any command up to this one. */
static uint64_t last_maybe_known;

static struct submission *submission_in(struct object **slot)
{
    if (!*slot)
        *slot = (struct object *)submission_new();
    return (struct submission *)*slot;
}

static void flush(struct queue *queue)
{
    struct submission *all = queue ? (struct submission *)queue->submission : NULL;
    if (!all)
        return;
    all->flushed = last_number;
    all->has_flusher |= all->thread != os_thread_key() && !running_callback();
}

static void note_flush(struct call *call)
{
    OS_HOLD(&submission_lock);
    flush(call_first_object(call));
}

/* A callback, or a free that blocks, can tell the program of a command's end. */
static void expect_knowledge(struct call *call)
{
    (void)call;
    OS_HOLD(&submission_lock);
    last_maybe_known = last_number;
}

static void warn_of_wait(const struct call *call, const struct need *need)
{
    json_t *finding = finding_new(
        "non-portable", SEVERITY_WARNING,
        "%s waits for %s %s whose queue was never flushed, so on another driver it may never "
        "return",
        call->function->name, need->is_for_callback ? "the callback of a" : "a", need->function);
    finding_set(finding, "hint",
                "call clFlush on that command's queue before waiting; a wait flushes only %s",
                need->is_for_callback ? "the queues of commands, and a user event has none"
                                      : "its own");
    finding_set(finding, "key", "wait without flush");
    finding_add_note(finding, &need->made, "that command was enqueued at");
    send_at_call(finding, NULL);
}

/* It takes NULL. */
static void judge_wait(const struct call *call, const struct submission *awaited)
{
    struct need need;
    os_lock(&submission_lock);
    const bool is_unflushed = find_unflushed(awaited, true, &need);
    last_maybe_known = last_number;
    os_unlock(&submission_lock);
    if (is_unflushed && !orders_unseen)
        warn_of_wait(call, &need);
}

/* The events of the call's wait list that are known, each held. */
static struct text listed_events(const struct call *call)
{
    const struct wait_list waits = call_wait_list(call);
    struct text list = {0};
    for (size_t i = 0; waits.events && i < waits.count; i++) {
        HELD struct event *event = object_find(&event_class, waits.events[i]);
        if (event)
            objects_append(&list, event);
    }
    return list;
}

#define EVENTS __attribute__((cleanup(objects_drop))) struct text

/* What a queue's barriers imply is left out for one that is out of order. */
static void enter_command(const struct call *call, struct queue *queue, struct submission *command)
{
    EVENTS listed = listed_events(call);
    OS_HOLD(&submission_lock);
    struct submission *all = submission_in(&queue->submission);
    if (!all)
        return;
    command->number = ++last_number;
    all->thread = os_thread_key();
    EACH_IN (struct event *, event, listed)
        join_needs(command, (struct submission *)(*event)->submission, false);
    if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        join_needs(command, all, false);
    join_needs(all, command, false);
    add_need(command, &(struct need){all, command->number, all->thread, call->function->name,
                                     .made = command->object.made});
    if (call_blocks(call))
        flush(queue);
}

static void note_command(struct call *call)
{
    struct queue *queue = call_first_object(call);
    HELD struct submission *command = queue ? submission_new() : NULL;
    HELD struct event *event =
        call_event(call) ? object_find(&event_class, *call_event(call)) : NULL;
    if (!command)
        return;
    enter_command(call, queue, command);
    if (event)
        event->submission = object_hold(command);
    if (call_blocks(call))
        judge_wait(call, command);
}

static void after_finish(struct call *call, const struct clFinish_args *args)
{
    note_flush(call);
    if (args->objects.command_queue)
        judge_wait(call, (struct submission *)args->objects.command_queue->submission);
}

static void after_events(struct call *call)
{
    EVENTS listed = listed_events(call);
    os_lock(&submission_lock);
    EACH_IN (struct event *, event, listed) {
        struct object *parent = (*event)->object.parent;
        flush(parent && parent->class == &queue_class ? (struct queue *)parent : NULL);
    }
    os_unlock(&submission_lock);
    EACH_IN (struct event *, event, listed)
        judge_wait(call, (struct submission *)(*event)->submission);
}

/* The event needs a source of its own, which gets the needs of the callback that sets it. */
static void add_user_event(struct call *call)
{
    HELD struct event *event = object_find(&event_class, call->result);
    HELD struct submission *source = submission_new();
    OS_HOLD(&submission_lock);
    if (!event || !source || !submission_in(&event->submission))
        return;
    source->is_user_event = true;
    add_need((struct submission *)event->submission, &(struct need){source, .number = 1});
}

static void set_user_event(const struct clSetUserEventStatus_args *args)
{
    const struct program_callback *callback = running_callback();
    const struct event *event = args->objects.event;
    OS_HOLD(&submission_lock);
    const struct submission *own = event && event->is_user ? (void *)event->submission : NULL;
    if (!own)
        return;
    if (callback && callback->event)
        join_needs(own->needs->source, (struct submission *)callback->event->submission, true);
    own->needs->source->flushed = 1;
}

/* Asking for a status is no flush. So that a loop shows on a driver that starts at once, the first
 * answers are those of one that does not, as long as the program cannot know better. */
static void judge_poll(const struct clGetEventInfo_args *args)
{
    cl_int *state = args->param_value;
    const struct event *event = args->objects.event;
    struct submission *command = event && !event->is_user ? (void *)event->submission : NULL;
    struct need need;
    if (args->param_name != CL_EVENT_COMMAND_EXECUTION_STATUS || !state || !command ||
        orders_unseen)
        return;
    os_lock(&submission_lock);
    const bool is_unflushed = find_unflushed(command, false, &need);
    const bool is_loop = is_unflushed && ++command->polls > POLLS_ALLOWED;
    if (is_unflushed && !is_loop && *state >= CL_COMPLETE && command->number > last_maybe_known)
        *state = CL_QUEUED;
    if (is_loop || *state <= CL_COMPLETE)
        find_unflushed(command, true, &(struct need){0});
    if (*state < CL_QUEUED)
        last_maybe_known = last_number;
    os_unlock(&submission_lock);
    if (!is_loop)
        return;
    json_t *finding = finding_new("non-portable", SEVERITY_WARNING,
                                  "clGetEventInfo polls a command that %swas never flushed, so "
                                  "another driver may never start it",
                                  need.number == command->number ? "" : "waits for one that ");
    finding_set(finding, "hint", "call clFlush on its queue before polling");
    finding_add_note(finding, &need.made, "%s was enqueued at", need.function);
    send_at_call(finding, NULL);
}

static void forget_queue(struct call *call, const struct clReleaseCommandQueue_args *args)
{
    const struct queue *queue = args->objects.command_queue;
    note_flush(call);
    OS_HOLD(&submission_lock);
    /* Two queues may need each other, and would then never be freed. */
    if (queue && queue->submission && queue->object.references == 1)
        forget_needs((struct submission *)queue->submission);
}

void observe_flushes(void)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    HOOK_EACH(PHASE_SUCCESS, function->enqueues, note_command);
    BEFORE(clFlush, note_flush);
    BEFORE(clSetEventCallback, expect_knowledge);
    BEFORE(clSVMFree, expect_knowledge);
    BEFORE(clReleaseCommandQueue, forget_queue);
    ON_SUCCESS(clFinish, after_finish);
    ON_SUCCESS(clWaitForEvents, after_events);
    ON_SUCCESS(clCreateUserEvent, add_user_event);
    BEFORE(clSetUserEventStatus, set_user_event);
    ON_SUCCESS(clGetEventInfo, judge_poll);
}
