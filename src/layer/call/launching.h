/* One view of clEnqueueNDRangeKernel and clEnqueueTask, in which a task is one work-item. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/kernel.h"
#include "solver/claims.h"

struct launching {
    cl_command_queue queue;
    cl_device_id device; /* NULL if the driver does not know the queue */
    cl_kernel handle;
    struct kernel *kernel; /* NULL if clsan did not see it made */
    bool is_task;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    struct wait_list waits;
    cl_event *event;
};

/* It asks the driver about a queue that is not tracked, so that must be valid. */
struct launching launching_of(const struct call *call);

/* Whether it has a known kernel and device, and 1 to 3 dimensions. */
static inline bool is_known_launch(const struct launching *launching)
{
    return launching->kernel && launching->device && launching->dimensions - 1 < 3;
}

/* The call's arrays must be readable. */
struct range range_of_launch(const struct call *call);

/* Whether the kernel requires a work-group size, and the range has that one. */
bool has_required_size(const struct range *range, const size_t required[3]);

/* Adds the hook to both functions. */
#define hook_launches(phase, hook) HOOK_EACH(phase, IS_LAUNCH, hook)

/* Has the driver make the launch with another kernel, or another place for its event. */
cl_int enqueue_launch(const struct launching *launching, cl_kernel kernel, cl_event *event);
