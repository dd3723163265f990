#include "layer/call/launching.h"

#include "layer/objects/handles.h"

static cl_device_id device_of(const struct queue *tracked, cl_command_queue queue)
{
    return tracked ? tracked->device : device_of_queue(queue);
}

struct launching launching_of(const struct call *call)
{
    static const size_t one = 1;
    const struct clEnqueueTask_args *task = call->args;
    const struct clEnqueueNDRangeKernel_args *args = call->args;
    if (call->function->id == CALL_clEnqueueTask)
        return (struct launching){.queue = task->command_queue,
                                  .device =
                                      device_of(task->objects.command_queue, task->command_queue),
                                  .handle = task->kernel,
                                  .kernel = task->objects.kernel,
                                  .is_task = true,
                                  .dimensions = 1,
                                  .global = &one,
                                  .local = &one,
                                  .waits = {task->num_events_in_wait_list, task->event_wait_list},
                                  .event = task->event};
    return (struct launching){.queue = args->command_queue,
                              .device = device_of(args->objects.command_queue, args->command_queue),
                              .handle = args->kernel,
                              .kernel = args->objects.kernel,
                              .dimensions = args->work_dim,
                              .offset = args->global_work_offset,
                              .global = args->global_work_size,
                              .local = args->local_work_size,
                              .waits = {args->num_events_in_wait_list, args->event_wait_list},
                              .event = args->event};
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

void hook_launches(enum phase phase, void (*hook)(struct call *))
{
    add_hook(phase, CALL_clEnqueueNDRangeKernel, hook);
    add_hook(phase, CALL_clEnqueueTask, hook);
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
