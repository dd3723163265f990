/* Queues, events, and the commands that neither move bytes nor launch a kernel. */
#include "layer/api/shared.h"
#include "layer/objects/handles.h"

static atomic_bool has_cancelled;

static void check_user_status(struct call *call, const struct event *event)
{
    if ((cl_int)NUMBER(1) < CL_COMPLETE)
        has_cancelled = true;
    if (!event->is_user)
        finding_add_note(WITHHOLD(call, "invalid-handle", CL_INVALID_EVENT,
                                  "only an event from clCreateUserEvent can be set",
                                  "is given an event that is not a user event"),
                         &event->object.made, "it was made at");
    else if ((cl_int)NUMBER(1) > CL_COMPLETE)
        MISTAKE(CL_INVALID_VALUE, "pass CL_COMPLETE, or a negative number for a failure",
                "is given the status %zu", NUMBER(1));
    else if (event->is_set)
        finding_add_note(MISTAKE(CL_INVALID_OPERATION, "a user event serves once; make a new one",
                                 "sets a user event that has been set already"),
                         &event->set_at, "it was first set at");
}

/* The driver copies the arguments, and puts each buffer's address at its place among them. */
static void check_native_kernel(struct call *call)
{
    const char *const *places = POINTER(6);
    const size_t size = NUMBER(3), count = NUMBER(4);
    /* Intel's driver crashes on an empty wait list here. */
    if (POINTER(8) && !NUMBER(7))
        withheld(call, CL_INVALID_EVENT_WAIT_LIST, NULL);
    if (!POINTER(2) != !size || (count && !size) || (places && !count))
        FATAL_MISTAKE(CL_INVALID_VALUE, "pass NULL for what is empty, and only for that",
                      "is given %zu bytes of arguments at %p, with %zu memory objects", size,
                      POINTER(2), count);
    if (!check_array(call, POINTER(2), size, 1, "bytes of arguments") ||
        !check_array(call, (const void *)places, count, sizeof *places, "places of memory objects"))
        return;
    for (size_t i = 0; i < count; i++)
        if (size < sizeof(cl_mem) || (uintptr_t)places[i] - NUMBER(2) > size - sizeof(cl_mem))
            FATAL_MISTAKE(
                CL_INVALID_VALUE, "each place is the address of a member of the arguments",
                "is given a place for memory object %zu that is outside the arguments", i);
}

/* PoCL ends the program when it is asked for a device-side queue. A driver may take a property of
 * the host's queues that it does not list, so those only explain. */
static void check_bits(struct call *call, cl_command_queue_properties asked)
{
    static const char *const names[] = {"CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                                        "CL_QUEUE_PROFILING_ENABLE"};
    const cl_command_queue_properties needed =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    const bool is_on_device = call->function != ID_clCreateCommandQueue &&
                              asked & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    if (is_on_device && (asked & needed) != needed)
        FATAL_MISTAKE(CL_INVALID_VALUE,
                      "a device-side queue needs CL_QUEUE_ON_DEVICE and "
                      "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                      "is given only some of the properties of a device-side queue");
    else if (is_on_device &&
             !QUERY(cl_uint, clGetDeviceInfo, POINTER(1), CL_DEVICE_MAX_ON_DEVICE_QUEUES))
        WITHHOLD(call, "device-limit", CL_INVALID_QUEUE_PROPERTIES,
                 "see CL_DEVICE_MAX_ON_DEVICE_QUEUES",
                 "asks for a device-side queue, which the device does not offer");
    if (!call->status || is_on_device)
        return;
    const cl_command_queue_properties lacking =
        asked & ~QUERY(cl_command_queue_properties, clGetDeviceInfo, POINTER(1),
                       CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
    if (lacking >> COUNT_OF(names))
        MISTAKE(CL_INVALID_VALUE, "pass 0, or CL_QUEUE_ flags",
                "is given the properties %#llx, which the driver does not know",
                (unsigned long long)asked);
    else if (lacking)
        PAST_LIMIT(CL_INVALID_QUEUE_PROPERTIES, "ask for CL_DEVICE_QUEUE_PROPERTIES first",
                   "asks for %s, which the device does not offer", names[__builtin_ctzll(lacking)]);
}

static void check_list(struct call *call, const cl_queue_properties *list)
{
    for (; list && is_mapped(list, 2 * sizeof *list) && *list; list += 2) {
        if (*list == CL_QUEUE_PROPERTIES)
            check_bits(call, list[1]);
        else if (*list != CL_QUEUE_SIZE && call->status)
            MISTAKE(call->status,
                    "the list has a name before each value, and ends with 0: {CL_QUEUE_PROPERTIES, "
                    "flags, 0}",
                    "is given the property %#llx, which the driver may not know",
                    (unsigned long long)*list);
    }
}

void check_migration_flags(struct call *call, cl_mem_migration_flags flags)
{
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
                                          CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        MISTAKE(CL_INVALID_VALUE, "pass 0, or CL_MIGRATE_MEM_OBJECT_ flags",
                "is given the flags %#llx", (unsigned long long)flags);
}

void check_queue_call(struct call *call)
{
    const struct queue *queue = *call->letters == 'Q' ? call->objects[0] : NULL;
    if (queue && queue->properties & CL_QUEUE_ON_DEVICE && starts_with(call->name, "clEnqueue"))
        WITHHOLD(call, "invalid-handle", CL_INVALID_COMMAND_QUEUE, "only kernels can enqueue there",
                 "is given a device-side queue");
    switch (call->function) {
    case ID_clCreateCommandQueueWithProperties:
        check_list(call, POINTER(2));
        break;
    case ID_clSetUserEventStatus:
        if (call->objects[0])
            check_user_status(call, call->objects[0]);
        break;
    case ID_clSetEventCallback:
        if (NUMBER(1) > CL_SUBMITTED)
            MISTAKE(CL_INVALID_VALUE, "pass CL_COMPLETE, CL_RUNNING or CL_SUBMITTED",
                    "is given the status %d to call back at", (int)NUMBER(1));
        break;
    case ID_clEnqueueMarker:
        if (!POINTER(1))
            MISTAKE(CL_INVALID_VALUE, "a marker is of use only through its event",
                    "is given no place for its event");
        break;
    case ID_clEnqueueNativeKernel:
        check_native_kernel(call);
        break;
    case ID_clEnqueueMigrateMemObjects:
        check_migration_flags(call, NUMBER(3));
        break;
    default:
        break;
    }
}

void follow_queue_call(struct call *call)
{
    struct event *event = call->objects[0];
    struct queue *queue = call->objects[0];
    if (call->status != CL_SUCCESS || !call->objects[0])
        return;
    if (call->function == ID_clSetUserEventStatus) {
        stack_capture(&event->set_at);
        event->is_set = true;
    } else if (call->function == ID_clSetCommandQueueProperty) {
        queue->properties = QUERY(cl_command_queue_properties, clGetCommandQueueInfo, POINTER(0),
                                  CL_QUEUE_PROPERTIES);
    }
}

void explain_queue_call(struct call *call)
{
    if (call->function == ID_clCreateCommandQueue)
        check_bits(call, NUMBER(2));
    else if (call->function == ID_clCreateCommandQueueWithProperties)
        check_list(call, POINTER(2));
    else if (call->status == CL_INVALID_OPERATION && call->function == ID_clEnqueueNativeKernel)
        PAST_LIMIT(call->status, "see CL_DEVICE_EXECUTION_CAPABILITIES",
                   "needs a device that runs native kernels");
    else if (call->status == CL_INVALID_OPERATION &&
             (call->function == ID_clSetDefaultDeviceCommandQueue ||
              call->function == ID_clSetCommandQueueProperty))
        PAST_LIMIT(call->status, "make the queue as it is needed",
                   "asks for a change that the device does not offer");
    /* The program's own cancelling of a user event ends in this, and is no mistake. */
    call->is_harmless |=
        call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && has_cancelled;
}
