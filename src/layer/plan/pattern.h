/* Keys that tell whether a launch is like an earlier one of its kernel. */
#pragma once
#include "layer/plan/plan.h"

/* Each key covers all that the one before it does, and equals that one if it covers no more. */
enum likeness {
    SAME_SHAPE,    /* the range; the arguments' sizes, flags and aliasing; the test that runs */
    SAME_VALUES,   /* the bits of its other arguments that steer its accesses */
    SAME_BUFFERS,  /* the buffers whose contents steer them */
    SAME_CONTENTS, /* when something other than the kernel last changed those */
    LIKENESSES
};

struct launch_keys {
    uint64_t of[LIKENESSES];
};

/* The caller has the kernel's lock. */
struct launch_keys keys_of(const struct plan *plan, uint64_t scope);
