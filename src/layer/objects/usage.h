/* How much memory the program has in a context. */
#pragma once
#include "layer/objects/registry.h"

/* Of memory objects that have bytes of their own, and of SVM allocations. */
struct usage {
    const struct object *context;
    size_t count, bytes, largest;
    size_t on_host;    /* of `bytes`, those of objects that ask for the host's memory */
    struct stack made; /* of the largest, and of those the last */
};

/* It visits every object. */
struct usage usage_of(const struct object *context);
