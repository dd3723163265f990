/* A driver need not start a command until its queue is flushed, and asking for an event's status is
 * no flush. So the first answers are those of such a driver: a program that asks on, is polling. */
#include "layer/record/triage.h"

enum { EVENTS_KEPT = 64, POLLS_ALLOWED = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    cl_event event;
    int polls;
} unflushed[EVENTS_KEPT];
static atomic_uint count;

void note_unflushed(cl_event event)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < EVENTS_KEPT; i++)
        if (unflushed[i].event == event)
            unflushed[i].event = NULL;
    unflushed[count % EVENTS_KEPT].event = event;
    unflushed[count++ % EVENTS_KEPT].polls = 0;
    pthread_mutex_unlock(&lock);
}

/* A flush of any queue counts for all, since their commands may wait for each other. */
void note_flush(void)
{
    if (!count)
        return;
    pthread_mutex_lock(&lock);
    memset(unflushed, 0, sizeof unflushed);
    count = 0;
    pthread_mutex_unlock(&lock);
}

static int count_poll(cl_event event)
{
    int polls = 0;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < EVENTS_KEPT; i++)
        if (unflushed[i].event == event && unflushed[i].polls <= POLLS_ALLOWED)
            polls = ++unflushed[i].polls;
    pthread_mutex_unlock(&lock);
    return polls;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value,
                             size_t *needed)
{
    const cl_int status = tracked_calls.clGetEventInfo(event, name, room, value, needed);
    if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value ||
        QUERY(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER)
        return status;
    const int polls = count_poll(event);
    if (polls > POLLS_ALLOWED) {
        struct stack stack;
        stack_capture(&stack);
        json_t *finding = finding_new("non-portable", SEVERITY_WARNING,
                                      "clGetEventInfo polls a command that was never flushed, so "
                                      "another driver may never start it");
        finding_set(finding, "hint", "call clFlush on its queue before polling");
        finding_set_stack(finding, &stack);
        session_send(finding);
    } else if (polls && *(cl_int *)value >= CL_COMPLETE) {
        *(cl_int *)value = CL_QUEUED;
    }
    return status;
}

void hook_polling(cl_icd_dispatch *table)
{
    if (session->settings.checks & GROUP_PORTABILITY)
        table->clGetEventInfo = get_event_info;
}
