/* Under --break, waits for each launch, so that the stop for a kernel's fault is inside the call
 * that launched it. */
#include "layer/call/launching.h"
#include "layer/call/waiting.h"
#include "layer/objects/handles.h"

enum { LONGEST_WAIT_S = 60 };

static void launch_and_wait(struct call *call)
{
    cl_event own = NULL, *event = call_event(call) ? call_event(call) : &own;
    call_continue_with_event(call, event);
    if (call->status != CL_SUCCESS)
        return;
    if (!has_open_user_events())
        await_findings(call_queue(call), *event, LONGEST_WAIT_S);
    if (own)
        driver.clReleaseEvent(own);
    session_stop_if_owed();
}

/* The layer's own thread may have found the fault of a launch that could not be waited for. */
static void stop_if_owed(struct call *call)
{
    (void)call;
    session_stop_if_owed();
}

void observe_breaks(void)
{
    if (!session->settings.breaks)
        return;
    hook_launches(PHASE_AROUND, launch_and_wait);
    AFTER(clFinish, stop_if_owed);
}
