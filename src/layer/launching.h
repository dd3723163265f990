/* The program's arguments to clEnqueueNDRangeKernel, or to clEnqueueTask. */
#pragma once
#include "layer/layer.h"
#include "solver/claims.h"

struct launching {
    cl_command_queue queue;
    struct kernel *kernel; /* these two are NULL until they are looked up */
    cl_device_id device;
    bool is_task;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

static inline struct range range_of(const struct launching *call)
{
    struct range range = {.dimensions = 1, .global = {1, 1, 1}, .local = {1}};
    if (call->is_task)
        return range;
    range.dimensions = call->dimensions < 3 ? call->dimensions : 3;
    for (size_t i = 0; i < range.dimensions; i++) {
        range.offset[i] = call->offset ? call->offset[i] : 0;
        range.global[i] = call->global ? call->global[i] : 0;
        range.local[i] = call->local ? call->local[i] : 0;
    }
    return range;
}

/* Whether the kernel requires a work-group size, and the range has that one. */
static inline bool has_required_size(const struct range *range, const size_t required[3])
{
    for (size_t i = 0; i < 3; i++)
        if (required[i] != (i < range->dimensions ? range->local[i] : 1))
            return false;
    return required[0];
}

/* Makes the call through `table`, with another kernel or event if need be. */
static inline cl_int pass_launch(const cl_icd_dispatch *table, const struct launching *call,
                                 cl_kernel kernel, cl_event *event)
{
    if (call->is_task)
        return table->clEnqueueTask(call->queue, kernel, call->wait_count, call->waits, event);
    return table->clEnqueueNDRangeKernel(call->queue, kernel, call->dimensions, call->offset,
                                         call->global, call->local, call->wait_count, call->waits,
                                         event);
}
