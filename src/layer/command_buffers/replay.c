/* Runs a command buffer as the commands that it has recorded, so that each is checked as any other
 * is. The driver's own copy runs only where clsan's is not complete. */
#include "layer/call/call.h"
#include "layer/objects/command_buffer.h"
#include "layer/objects/handles.h"
#include "layer/objects/unseen.h"

enum { COMMAND_TYPE = 0x12A8, QUERY_STATE = 0x1297, STATE_PENDING = 2 };

static void put(const struct call_parameter *parameter, void *args, const void *value)
{
    memcpy((char *)args + parameter->offset, value, parameter->size);
}

static cl_int enqueue(const struct recorded_command *command, cl_command_queue queue,
                      struct wait_list waits, cl_event *event)
{
    const struct function *function = &functions[command->function];
    const struct call_parameter *list = parameter_with(function, ROLE_WAIT_LIST);
    cl_ulong args[2 * MOST_PARAMETERS];
    memcpy(args, command->args, function->args_size);
    put(function->parameters, args, (const void *)&queue);
    put(list - 1, args, &waits.count);
    put(list, args, (const void *)&waits.events);
    put(parameter_with(function, ROLE_EVENT), args, (const void *)&event);
    return call_for_program(function->id, args);
}

/* The commands that follow none take the program's wait list. `events` gets one for each. */
static cl_int enqueue_all(const struct command_buffer *buffer, const cl_command_queue *queues,
                          struct wait_list given, struct text *events)
{
    EACH_IN (const struct recorded_command, command, buffer->commands) {
        SCOPED struct text waits = {0};
        EACH_IN (const size_t, earlier, command->after)
            text_add_bytes(&waits, events->bytes + *earlier * sizeof(cl_event), sizeof(cl_event));
        cl_event *event = waits.failed ? NULL : text_grow(events, sizeof(cl_event));
        const struct wait_list own = {waits.length / sizeof(cl_event), (cl_event *)waits.bytes};
        const cl_int status =
            event ? enqueue(command, queues[command->queue], own.count ? own : given, event)
                  : CL_OUT_OF_HOST_MEMORY;
        if (status != CL_SUCCESS)
            return status;
    }
    return CL_SUCCESS;
}

static void release_event(cl_event event)
{
    if (event)
        call_for_program(CALL_clReleaseEvent, &(struct clReleaseEvent_args){.event = event});
}

/* The marker behind the commands stands for the command buffer, and has the first one's times. */
static void note_run(struct command_buffer *buffer, cl_event marker, cl_event first)
{
    HELD struct event *event = object_find(&event_class, marker);
    if (!event && (event = object_new(&event_class, NULL)))
        object_publish(event, marker);
    if (!event)
        return;
    driver.clRetainEvent(event->first_replayed = first);
    object_depend(&event->object);
    driver.clRetainEvent(marker);
    cl_event last = atomic_exchange(&buffer->last_run, marker);
    HELD struct object *older = object_find(&event_class, last);
    if (older)
        object_end_dependence(older);
    RELEASE(last);
}

static void replay(struct call *call, const struct clEnqueueCommandBufferKHR_args *args)
{
    struct command_buffer *buffer = args->objects.command_buffer;
    const cl_command_queue *queues = args->queues ? args->queues : (void *)buffer->queues.bytes;
    const size_t queue_count = buffer->queues.length / sizeof(cl_command_queue);
    SCOPED struct text events = {0};
    cl_event marker = NULL;
    call->status = enqueue_all(buffer, queues, call_wait_list(call), &events);
    for (size_t i = 0; queue_count > 1 && i < queue_count; i++)
        call_for_program(CALL_clFlush, &(struct clFlush_args){.command_queue = queues[i]});
    if (call->status == CL_SUCCESS)
        call->status = call_for_program(
            CALL_clEnqueueMarkerWithWaitList,
            &(struct clEnqueueMarkerWithWaitList_args){
                *queues,
                events.length ? events.length / sizeof(cl_event) : args->num_events_in_wait_list,
                events.length ? (cl_event *)events.bytes : args->event_wait_list,
                .event = &marker});
    if (call->status == CL_SUCCESS)
        note_run(buffer, marker, events.length ? *(cl_event *)events.bytes : marker);
    if (call->status == CL_SUCCESS && args->event)
        *args->event = marker;
    else
        release_event(marker);
    EACH_IN (cl_event, event, events)
        release_event(*event);
}

/* What the driver would refuse goes to the driver. */
static bool can_replay(const struct clEnqueueCommandBufferKHR_args *args)
{
    const struct command_buffer *buffer = args->objects.command_buffer;
    return buffer && buffer->is_finalized && !buffer->unknown_call && !records_unseen &&
           args->num_queues * sizeof(cl_command_queue) ==
               (args->queues ? buffer->queues.length : 0);
}

static void run(struct call *call, const struct clEnqueueCommandBufferKHR_args *args)
{
    if (can_replay(args)) {
        replay(call, args);
        return;
    }
    call_continue(call);
    if (call->status == CL_SUCCESS)
        makes_objects_unseen = orders_unseen = writes_unseen = true;
}

/* A program may poll for the end of a run in this way. */
static void tell_state(const struct clGetCommandBufferInfoKHR_args *args)
{
    const struct command_buffer *buffer = args->objects.command_buffer;
    cl_event last = buffer ? buffer->last_run : NULL;
    if (!last || args->param_name != QUERY_STATE || !args->param_value ||
        buffer->revision >= REVISION_WITHOUT_PENDING)
        return;
    cl_int state = CL_COMPLETE;
    call_for_program(CALL_clFlush,
                     &(struct clFlush_args){.command_queue = QUERY(cl_command_queue, clGetEventInfo,
                                                                   last, CL_EVENT_COMMAND_QUEUE)});
    call_for_program(CALL_clGetEventInfo,
                     &(struct clGetEventInfo_args){last, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                   sizeof state, .param_value = &state});
    if (state > CL_COMPLETE)
        *(cl_uint *)args->param_value = STATE_PENDING;
}

static void tell_type(const struct clGetEventInfo_args *args)
{
    if (args->param_name == CL_EVENT_COMMAND_TYPE && args->param_value && args->objects.event &&
        args->objects.event->first_replayed)
        *(cl_command_type *)args->param_value = COMMAND_TYPE;
}

static void tell_time(const struct clGetEventProfilingInfo_args *args)
{
    if (args->param_name < CL_PROFILING_COMMAND_END && args->param_value && args->objects.event &&
        args->objects.event->first_replayed)
        driver.clGetEventProfilingInfo(args->objects.event->first_replayed, args->param_name,
                                       args->param_value_size, args->param_value, NULL);
}

void observe_replays(void)
{
    AROUND(clEnqueueCommandBufferKHR, run);
    ON_SUCCESS(clGetCommandBufferInfoKHR, tell_state);
    ON_SUCCESS(clGetEventInfo, tell_type);
    ON_SUCCESS(clGetEventProfilingInfo, tell_time);
}
