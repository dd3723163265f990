#include "layer/call/launching.h"

#include "layer/objects/handles.h"

/* Both functions begin with the queue and the kernel. */
struct launching launching_of(const struct call *call)
{
    static const size_t one = 1;
    const struct clEnqueueNDRangeKernel_args *args = call->args;
    const struct call_parameter *kernel = call->function->parameters + 1;
    const struct queue *queue = call_first_object(call);
    const bool is_task = call->function->id == CALL_clEnqueueTask;
    return (struct launching){.queue = call_queue(call),
                              .device = queue ? queue->device : device_of_queue(call_queue(call)),
                              .handle = call_pointer(call, kernel),
                              .kernel = call_object(call, kernel),
                              .is_task = is_task,
                              .dimensions = is_task ? 1 : args->work_dim,
                              .offset = is_task ? NULL : args->global_work_offset,
                              .global = is_task ? &one : args->global_work_size,
                              .local = is_task ? &one : args->local_work_size,
                              .waits = call_wait_list(call),
                              .event = call_event(call)};
}

struct range range_of_launch(const struct call *call)
{
    const struct clEnqueueNDRangeKernel_args *args = call->args;
    struct range range = {.dimensions = 1, .global = {1, 1, 1}, .local = {1}};
    if (call->function->id == CALL_clEnqueueTask)
        return range;
    range.dimensions = args->work_dim < 3 ? args->work_dim : 3;
    for (size_t i = 0; i < range.dimensions; i++) {
        range.offset[i] = args->global_work_offset ? args->global_work_offset[i] : 0;
        range.global[i] = args->global_work_size ? args->global_work_size[i] : 0;
        range.local[i] = args->local_work_size ? args->local_work_size[i] : 0;
    }
    return range;
}

bool has_required_size(const struct range *range, const size_t required[3])
{
    for (size_t i = 0; i < 3; i++)
        if (required[i] != (i < range->dimensions ? range->local[i] : 1))
            return false;
    return required[0];
}

cl_int enqueue_launch(const struct launching *launching, cl_kernel kernel, cl_event *event)
{
    const struct wait_list waits = launching->waits;
    if (launching->is_task)
        return driver.clEnqueueTask(launching->queue, kernel, waits.count, waits.events, event);
    return driver.clEnqueueNDRangeKernel(launching->queue, kernel, launching->dimensions,
                                         launching->offset, launching->global, launching->local,
                                         waits.count, waits.events, event);
}
