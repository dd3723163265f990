/* A driver need not start a command until its queue is flushed, and asking for an event's status is
 * no flush. So the first answers are those of such a driver: a program that asks on, is polling. */
#include "layer/call/call.h"
#include "layer/call/findings.h"
#include "os/thread.h"

enum { EVENTS_KEPT = 64, POLLS_ALLOWED = 2 };

static struct os_lock lock;
static struct {
    cl_event event;
    int polls;
} unflushed[EVENTS_KEPT];
static atomic_uint count;

/* A flush of any queue counts for all, since their commands may wait for each other. */
static void note_flush(struct call *call)
{
    (void)call;
    if (!count)
        return;
    OS_HOLD(&lock);
    memset(unflushed, 0, sizeof unflushed);
    count = 0;
}

/* One that blocks flushes its queue. */
static void note_command(struct call *call)
{
    const cl_event *event = call_event(call);
    if (call_blocks(call))
        note_flush(call);
    if (call_blocks(call) || !event)
        return;
    OS_HOLD(&lock);
    for (unsigned i = 0; i < EVENTS_KEPT; i++)
        if (unflushed[i].event == *event)
            unflushed[i].event = NULL;
    unflushed[count % EVENTS_KEPT].event = *event;
    unflushed[count++ % EVENTS_KEPT].polls = 0;
}

static int count_poll(cl_event event)
{
    int polls = 0;
    OS_HOLD(&lock);
    for (unsigned i = 0; i < EVENTS_KEPT; i++)
        if (unflushed[i].event == event && unflushed[i].polls <= POLLS_ALLOWED)
            polls = ++unflushed[i].polls;
    return polls;
}

static void judge_poll(const struct clGetEventInfo_args *args)
{
    cl_int *state = args->param_value;
    if (args->param_name != CL_EVENT_COMMAND_EXECUTION_STATUS || !state ||
        QUERY(cl_command_type, clGetEventInfo, args->event, CL_EVENT_COMMAND_TYPE) ==
            CL_COMMAND_USER)
        return;
    const int polls = count_poll(args->event);
    if (polls > POLLS_ALLOWED) {
        json_t *finding = finding_new("non-portable", SEVERITY_WARNING,
                                      "clGetEventInfo polls a command that was never flushed, so "
                                      "another driver may never start it");
        finding_set(finding, "hint", "call clFlush on its queue before polling");
        send_at_call(finding, NULL);
    } else if (polls && *state >= CL_COMPLETE) {
        *state = CL_QUEUED;
    }
}

void observe_polling(void)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    HOOK_EACH(PHASE_SUCCESS, function->enqueues, note_command);
    ON_SUCCESS(clFlush, note_flush);
    ON_SUCCESS(clFinish, note_flush);
    ON_SUCCESS(clWaitForEvents, note_flush);
    ON_SUCCESS(clReleaseCommandQueue, note_flush);
    ON_SUCCESS(clSetEventCallback, note_flush);
    ON_SUCCESS(clGetEventInfo, judge_poll);
}
