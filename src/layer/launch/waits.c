/* The calls by which a program learns that a launch has run. Its findings go out before they
 * return, in case the program then crashes on the results. */
#include "layer/call/launching.h"
#include "layer/call/waiting.h"
#include "layer/launch/batches.h"
#include "layer/launch/in_flight.h"
#include "layer/objects/handles.h"

static void request_findings(void)
{
    fetch_batches(false);
}

static void fetch(struct call *call)
{
    if (!call->function->enqueues || call_blocks(call))
        request_findings();
}

static void before_flush(struct call *call)
{
    (void)call;
    fetch_read_batches();
}

static void collect(struct call *call)
{
    if (!call->function->enqueues || call_blocks(call))
        collect_finished();
}

static void after_poll(const struct clGetEventInfo_args *args)
{
    if (args->param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && args->param_value &&
        *(cl_int *)args->param_value <= CL_COMPLETE) {
        request_findings();
        collect_finished();
    }
}

void observe_waits(void)
{
    late_findings = (struct late_findings){request_findings, collect_finished};
    EACH_FUNCTION (function) {
        if (function->id == CALL_clFinish || function->id == CALL_clWaitForEvents ||
            (parameter_with(function, ROLE_BLOCKING) && function->transfer != TRANSFER_WRITE)) {
            add_hook(PHASE_BEFORE, function->id, fetch);
            add_hook(PHASE_AFTER, function->id, collect);
        }
    }
    ON_SUCCESS(clGetEventInfo, after_poll);
    BEFORE(clFlush, before_flush);
    BEFORE(clReleaseCommandQueue, fetch);
    /* A launch that is not yet collected would keep the context from being destroyed. */
    BEFORE(clReleaseContext, collect);
}

/* Under --break and --halt-on-error, so that a kernel's fault stops the call that launched it. */
static void launch_and_wait(struct call *call)
{
    enum { LONGEST_WAIT_S = 60 };
    cl_event event = call_continue_for_event(call);
    if (!event)
        return;
    if (!has_open_user_events())
        await_findings(call_queue(call), event, LONGEST_WAIT_S);
    driver.clReleaseEvent(event);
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
    if (!session->settings.breaks && !session->settings.halts)
        return;
    hook_launches(PHASE_AROUND, launch_and_wait);
    AFTER(clFinish, stop_if_owed);
}
