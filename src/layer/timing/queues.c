/* Has every queue keep times, and hides that from a program which did not ask for them. */
#include "layer/call/call.h"
#include "layer/timing/table.h"

enum { MOST_PROPERTIES = 32 };

/* What the program asked for. */
struct request {
    bool is_changed;
    size_t count; /* with the closing zero; 0 for no list */
    cl_queue_properties list[MOST_PROPERTIES];
};

/* The watchdog's check reads each launch's time too. */
static bool needs_times(void)
{
    return session->settings.times_commands || session->settings.checks & GROUP_SYNC;
}

static struct request request_for(cl_command_queue queue)
{
    struct request request = {0};
    table_get(KEY_OF((uintptr_t)queue), &request, sizeof request);
    return request;
}

/* If the driver refuses the changed arguments, it gets the program's own. */
static void create_with(struct call *call, const void *changed, struct request *request)
{
    if (request->is_changed)
        call_continue_with(call, changed);
    if (!call->result) {
        request->is_changed = false;
        call_continue(call);
    }
    if (call->result)
        table_put(KEY_OF((uintptr_t)call->result), request, sizeof *request);
}

static void create_from_flags(struct call *call, const struct clCreateCommandQueue_args *given)
{
    struct clCreateCommandQueue_args args = *given;
    args.properties |= CL_QUEUE_PROFILING_ENABLE;
    create_with(call, &args, &(struct request){.is_changed = args.properties != given->properties});
}

static void create_from_list(struct call *call,
                             const struct clCreateCommandQueueWithProperties_args *args)
{
    const cl_queue_properties *given = args->properties;
    struct request request = {0};
    cl_queue_properties list[MOST_PROPERTIES + 2] = {0};
    size_t end = 0, flags = MOST_PROPERTIES;
    for (; given && given[end] && end + 2 < MOST_PROPERTIES; end += 2) {
        flags = given[end] == CL_QUEUE_PROPERTIES ? end : flags;
        list[end] = given[end];
        list[end + 1] = given[end + 1];
    }
    memcpy(request.list, list, sizeof request.list);
    request.count = given ? end + 1 : 0;
    flags = flags < end ? flags : end;
    request.is_changed = !(given && given[end]) &&
                         !(list[flags + 1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    list[flags] = CL_QUEUE_PROPERTIES;
    list[flags + 1] |= CL_QUEUE_PROFILING_ENABLE;
    struct clCreateCommandQueueWithProperties_args changed = *args;
    changed.properties = list;
    create_with(call, &changed, &request);
}

static void hide_times(struct call *call, const struct clGetEventProfilingInfo_args *args)
{
    if (request_for(QUERY(cl_command_queue, clGetEventInfo, args->event, CL_EVENT_COMMAND_QUEUE))
            .is_changed)
        call_answer(call, CL_PROFILING_INFO_NOT_AVAILABLE);
}

void observe_queue_profiling(void)
{
    if (!needs_times())
        return;
    AROUND(clCreateCommandQueue, create_from_flags);
    AROUND(clCreateCommandQueueWithProperties, create_from_list);
    BEFORE(clGetEventProfilingInfo, hide_times);
}

static void hide_properties(struct call *call, const struct clGetCommandQueueInfo_args *args)
{
    const cl_command_queue_info name = args->param_name;
    if (name != CL_QUEUE_PROPERTIES && name != CL_QUEUE_PROPERTIES_ARRAY) {
        call_continue(call);
        return;
    }
    const struct request request = request_for(args->command_queue);
    if (request.is_changed && name == CL_QUEUE_PROPERTIES_ARRAY &&
        native_driver.clGetCommandQueueInfo(args->command_queue, name, 0, NULL, &(size_t){0}) ==
            CL_SUCCESS) {
        answer_query(
            call, (struct span){(const char *)request.list, request.count * sizeof *request.list});
        return;
    }
    call_continue(call);
    if (request.is_changed && name == CL_QUEUE_PROPERTIES && call->status == CL_SUCCESS &&
        args->param_value)
        *(unsigned char *)args->param_value &= ~CL_QUEUE_PROFILING_ENABLE;
}

/* It is at LEVEL_DRIVER, since the rules explain a failed query for times by what the program asked
 * for. */
void observe_queue_queries(void)
{
    if (needs_times())
        AROUND(clGetCommandQueueInfo, hide_properties);
}
