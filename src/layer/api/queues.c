/* Queues, events, and the commands that neither move bytes nor launch a kernel. */
#include "layer/api/rules.h"

static atomic_bool has_cancelled;

SHARED_RULE(CHECKS, function->enqueues, check_host_queue)
{
    const struct queue *queue = call_first_object(call);
    if (queue && queue->properties & CL_QUEUE_ON_DEVICE)
        WITHHOLD(call, "invalid-handle", CL_INVALID_COMMAND_QUEUE, "only kernels can enqueue there",
                 "is given a device-side queue");
}

RULE(CHECKS, clSetUserEventStatus, check_user_status)
{
    const struct event *event = args->objects.event;
    if (!event)
        return;
    if (args->execution_status < CL_COMPLETE)
        has_cancelled = true;
    if (!event->is_user)
        finding_add_note(WITHHOLD(call, "invalid-handle", CL_INVALID_EVENT,
                                  "only an event from clCreateUserEvent can be set",
                                  "is given an event that is not a user event"),
                         &event->object.made, "it was made at");
    else if (args->execution_status > CL_COMPLETE)
        MISTAKE(CL_INVALID_VALUE, "pass CL_COMPLETE, or a negative number for a failure",
                "is given the status %d", args->execution_status);
    else if (event->is_set)
        finding_add_note(MISTAKE(CL_INVALID_OPERATION, "a user event serves once; make a new one",
                                 "sets a user event that has been set already"),
                         &event->set_at, "it was first set at");
}

/* The driver copies the arguments, and puts each buffer's address at its place among them. */
RULE(CHECKS, clEnqueueNativeKernel, check_native_kernel)
{
    const char *const *places = (const char *const *)args->args_mem_loc;
    const size_t size = args->cb_args, count = args->num_mem_objects;
    /* Intel's driver crashes on an empty wait list here. */
    if (args->event_wait_list && !args->num_events_in_wait_list)
        withhold(call, CL_INVALID_EVENT_WAIT_LIST, NULL);
    if (!args->args != !size || (count && !size) || (places && !count))
        FATAL_MISTAKE(CL_INVALID_VALUE, "pass NULL for what is empty, and only for that",
                      "is given %zu bytes of arguments at %p, with %zu memory objects", size,
                      args->args, count);
    if (!check_array(call, args->args, size, 1, "bytes of arguments") ||
        !check_array(call, (const void *)places, count, sizeof *places, "places of memory objects"))
        return;
    for (size_t i = 0; places && i < count; i++)
        if (size < sizeof(cl_mem) ||
            (uintptr_t)places[i] - (uintptr_t)args->args > size - sizeof(cl_mem))
            FATAL_MISTAKE(
                CL_INVALID_VALUE, "each place is the address of a member of the arguments",
                "is given a place for memory object %zu that is outside the arguments", i);
}

/* PoCL ends the program when it is asked for a device-side queue. A driver may take a property of
 * the host's queues that it does not list, so those only explain. */
static void check_bits(struct call *call, cl_device_id device, cl_command_queue_properties asked)
{
    static const char *const names[] = {"CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                                        "CL_QUEUE_PROFILING_ENABLE"};
    const cl_command_queue_properties needed =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    const bool is_on_device = call->function->id != CALL_clCreateCommandQueue &&
                              asked & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    if (is_on_device && (asked & needed) != needed)
        FATAL_MISTAKE(CL_INVALID_VALUE,
                      "a device-side queue needs CL_QUEUE_ON_DEVICE and "
                      "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                      "is given only some of the properties of a device-side queue");
    else if (is_on_device &&
             !QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_ON_DEVICE_QUEUES))
        WITHHOLD(call, "device-limit", CL_INVALID_QUEUE_PROPERTIES,
                 "see CL_DEVICE_MAX_ON_DEVICE_QUEUES",
                 "asks for a device-side queue, which the device does not offer");
    if (!call->status || is_on_device)
        return;
    const cl_command_queue_properties lacking =
        asked & ~QUERY(cl_command_queue_properties, clGetDeviceInfo, device,
                       CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
    if (lacking >> COUNT_OF(names))
        MISTAKE(CL_INVALID_VALUE, "pass 0, or CL_QUEUE_ flags",
                "is given the properties %#llx, which the driver does not know",
                (unsigned long long)asked);
    else if (lacking)
        PAST_LIMIT(CL_INVALID_QUEUE_PROPERTIES, "ask for CL_DEVICE_QUEUE_PROPERTIES first",
                   "asks for %s, which the device does not offer", names[__builtin_ctzll(lacking)]);
}

RULE(CHECKS | EXPLAINS, clCreateCommandQueueWithProperties, check_queue_properties)
{
    for (const cl_queue_properties *list = args->properties;
         list && is_mapped(list, 2 * sizeof *list) && *list; list += 2) {
        if (*list == CL_QUEUE_PROPERTIES)
            check_bits(call, args->device, list[1]);
        else if (*list != CL_QUEUE_SIZE && call->status)
            MISTAKE(call->status,
                    "the list has a name before each value, and ends with 0: {CL_QUEUE_PROPERTIES, "
                    "flags, 0}",
                    "is given the property %#llx, which the driver may not know",
                    (unsigned long long)*list);
    }
}

RULE(CHECKS, clSetEventCallback, check_callback_status)
{
    const cl_int status = args->command_exec_callback_type;
    if (status < CL_COMPLETE || status > CL_SUBMITTED)
        MISTAKE(CL_INVALID_VALUE, "pass CL_COMPLETE, CL_RUNNING or CL_SUBMITTED",
                "is given the status %d to call back at", status);
}

RULE(CHECKS, clEnqueueMarker, check_marker)
{
    if (!args->event)
        MISTAKE(CL_INVALID_VALUE, "a marker is of use only through its event",
                "is given no place for its event");
}

RULE(EXPLAINS, clCreateCommandQueue, explain_queue)
{
    check_bits(call, args->device, args->properties);
}

/* The program's own cancelling of a user event ends in this, and is no mistake. */
SHARED_RULE(EXPLAINS, true, explain_cancelled)
{
    call->verdict->is_harmless |=
        call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && has_cancelled;
}
