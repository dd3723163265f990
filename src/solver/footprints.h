/* What a launch does to each of its buffers, from the touches that the rewriter describes. */
#pragma once
#include "solver/values.h"

/* A hull, in bytes from an argument's start; empty if `start` is `end`. */
struct extent {
    size_t start, end;
    bool is_dense; /* every byte of it is certainly touched */
};

struct footprint {
    struct extent read, written;
    bool may_race; /* two work-items may meet in it or an alias, and one of them write */
};

/* Fills in one for each argument. Where `given.wild` says so, or there is no solver, it is whole.
 */
void find_footprints(const struct instance *instance, struct solver *solver,
                     struct footprint *footprints);
