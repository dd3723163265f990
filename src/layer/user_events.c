/* Counts the user events that are not yet set. */
#include "layer/layer.h"
#include "layer/objects/handles.h"

static cl_icd_dispatch next;
static atomic_long open_events;

bool has_open_user_events(void)
{
    return open_events > 0;
}

static cl_event create(cl_context context, cl_int *status)
{
    cl_event event = next.clCreateUserEvent(context, status);
    open_events += event != NULL;
    return event;
}

static cl_int set(cl_event event, cl_int state)
{
    const cl_int status = next.clSetUserEventStatus(event, state);
    open_events -= status == CL_SUCCESS;
    return status;
}

void hook_user_events(cl_icd_dispatch *table)
{
    next = *table;
    table->clCreateUserEvent = create;
    table->clSetUserEventStatus = set;
}
