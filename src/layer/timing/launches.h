/* A launch as the program asked for it. */
#pragma once
#include "layer/timing/timing.h"

struct order {
    cl_command_queue queue;
    cl_device_id device;
    struct kernel *kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
};

/* Adds a launch's members to its activity's message. */
void describe_launch(json_t *facts, const struct order *order);

/* The original kernel, set to run on copies of the buffers as they are before the launch. A twin's
 * time says little of the original's, and running that on the buffers would repeat its effects. */
struct rehearsal {
    cl_kernel kernel; /* NULL if that cannot be done safely */
    struct text copies;
};

struct rehearsal rehearsal_prepare(const struct order *order);

/* Once the twin has ended with no error, runs the original and gives its time; else gives -1.
 * `twin` is NULL if none was launched. It lets go of the rehearsal. */
json_int_t rehearse(struct rehearsal *rehearsal, const struct order *order, cl_event twin);
