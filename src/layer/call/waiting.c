#include "layer/call/waiting.h"

#include "layer/objects/devices.h"
#include "layer/objects/handles.h"
#include "os/clock.h"

enum { POLL_EVERY_US = 200, COLLECTION_TRIES = 200 };

struct late_findings late_findings;

cl_event call_continue_for_event(struct call *call)
{
    cl_event own = NULL, *given = call_event(call);
    call_continue_with_event(call, given ? given : &own);
    if (call->status != CL_SUCCESS || (given && driver.clRetainEvent(*given) != CL_SUCCESS))
        return NULL;
    return given ? *given : own;
}

bool await_event(cl_command_queue queue, cl_event event, int seconds)
{
    const double deadline = os_seconds() + seconds;
    cl_int state;
    driver.clFlush(queue);
    while ((state = event_state(event)) > CL_COMPLETE && os_seconds() <= deadline &&
           !has_open_user_events())
        os_sleep(POLL_EVERY_US);
    return state == CL_COMPLETE;
}

/* Another thread may be collecting this launch, or another queue's may still be running. */
bool await_findings(cl_command_queue queue, cl_event launch, int seconds)
{
    late_findings.request();
    if (!await_event(queue, launch, seconds))
        return false;
    for (int i = 0; i < COLLECTION_TRIES; i++, os_sleep(POLL_EVERY_US)) {
        late_findings.collect();
        if (session->checked + session->unchecked >= session->launches)
            return true;
    }
    return false;
}
