/* Times the original kernel, on copies of the buffers as they are before a launch. A twin's time
 * says little of the original's, and to run that on the buffers would repeat its effects. */
#pragma once
#include "layer/call/launching.h"

struct native_run {
    cl_kernel kernel;   /* NULL if it cannot be done safely */
    struct text copies; /* a cl_mem for each argument, or NULL */
};

struct native_run native_run_prepare(const struct launching *launch);

/* Once the twin has ended with no error, runs the original and gives its time; else gives -1.
 * `twin` is NULL if none was launched. It releases the run. */
int64_t native_run_time(struct native_run *run, const struct launching *launch, cl_event twin);
