/* What a call needs of its device. --as-device refuses a call that needs more than its profile has,
 * and the `portability` group warns of one that needs more than all devices have. */
#pragma once
#include "layer/call/call.h"

/* Zero-initialise one to begin. */
struct requirements {
    /* If set, it is told of each amount that the call needs, up to the first that is refused. */
    void (*note)(enum limit limit, cl_ulong amount, const char *things);

    /* The first thing that the device of --as-device lacks: the code that it would fail with, and a
     * finding, which the caller owns. Its message follows the function's name. */
    cl_int code;
    json_t *refusal;
};

void find_requirements(struct requirements *found, const struct call *call);

/* Adds a BEFORE hook to each function that may have any. */
void hook_requirements(void (*hook)(struct call *));
