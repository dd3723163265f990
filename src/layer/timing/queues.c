/* Has every queue keep times, and hides that from a program which did not ask for them. */
#include "layer/timing/timing.h"

enum { MOST_PROPERTIES = 32 };

/* What the program asked for. */
struct request {
    bool is_changed;
    size_t count; /* with the closing zero; 0 for no list */
    cl_queue_properties list[MOST_PROPERTIES];
};

static cl_int (*driver_query)(cl_command_queue, cl_command_queue_info, size_t, void *, size_t *);

static cl_command_queue note_queue(cl_command_queue queue, const struct request *request)
{
    if (queue)
        memo_put(KEY_OF((uintptr_t)queue), request, sizeof *request);
    return queue;
}

static struct request request_for(cl_command_queue queue)
{
    struct request request = {0};
    memo_get(KEY_OF((uintptr_t)queue), &request, sizeof request);
    return request;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties flags, cl_int *status)
{
    const struct request request = {.is_changed = !(flags & CL_QUEUE_PROFILING_ENABLE)};
    cl_command_queue queue =
        untimed.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
    if (queue || !request.is_changed)
        return note_queue(queue, &request);
    return note_queue(untimed.clCreateCommandQueue(context, device, flags, status),
                      &(struct request){0});
}

static cl_command_queue create_with(cl_context context, cl_device_id device,
                                    const cl_queue_properties *given, cl_int *status)
{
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
    cl_command_queue queue =
        request.is_changed
            ? untimed.clCreateCommandQueueWithProperties(context, device, list, status)
            : NULL;
    if (queue)
        return note_queue(queue, &request);
    return note_queue(untimed.clCreateCommandQueueWithProperties(context, device, given, status),
                      &(struct request){0});
}

static cl_int answer(__typeof__(driver_query) query, cl_command_queue queue,
                     cl_command_queue_info name, size_t room, void *value, size_t *needed)
{
    if (name != CL_QUEUE_PROPERTIES && name != CL_QUEUE_PROPERTIES_ARRAY)
        return query(queue, name, room, value, needed);
    const struct request request = request_for(queue);
    const size_t size = request.count * sizeof *request.list;
    if (request.is_changed && name == CL_QUEUE_PROPERTIES_ARRAY &&
        query(queue, name, 0, NULL, &(size_t){0}) == CL_SUCCESS) {
        if (value && room < size)
            return CL_INVALID_VALUE;
        if (value)
            memcpy(value, request.list, size);
        if (needed)
            *needed = size;
        return CL_SUCCESS;
    }
    const cl_int status = query(queue, name, room, value, needed);
    if (request.is_changed && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value)
        *(unsigned char *)value &= ~CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int answer_program(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *value, size_t *needed)
{
    return answer(untimed.clGetCommandQueueInfo, queue, name, room, value, needed);
}

/* The rules explain a failed query for times by what the program asked for. */
static cl_int answer_layer(cl_command_queue queue, cl_command_queue_info name, size_t room,
                           void *value, size_t *needed)
{
    return answer(driver_query, queue, name, room, value, needed);
}

static cl_int tell_time(cl_event event, cl_profiling_info name, size_t room, void *value,
                        size_t *needed)
{
    if (request_for(QUERY(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
            .is_changed)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return untimed.clGetEventProfilingInfo(event, name, room, value, needed);
}

void hook_queue_profiling(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create;
    table->clCreateCommandQueueWithProperties = create_with;
    table->clGetCommandQueueInfo = answer_program;
    table->clGetEventProfilingInfo = tell_time;
    driver_query = driver.clGetCommandQueueInfo;
    driver.clGetCommandQueueInfo = answer_layer;
}
