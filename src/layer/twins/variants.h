/* A twin as the driver has built it, without the checks that were proved needless. */
#pragma once
#include "layer/twins/twin.h"

/* What a launch needs of its twin. */
struct needs {
    struct span proved; /* '1' for each claim whose check may be left out, else '0' */
    uint64_t race_regions, init_regions; /* those that have each kind of shadow */
    size_t largest_group;   /* that its registers must be limited to make room for, or 0 */
    bool is_large;          /* it is worth a compilation to leave out shadows that it lacks */
    bool has_required_size; /* the kernel requires a work-group size, and the launch gives it */
};

struct variant {
    struct text proved;
    uint64_t race_regions, init_regions;
    size_t largest_group;
    bool takes_any_size; /* so it is only for launches that give the required one */
    cl_program handle;
    struct text refusal; /* why there is no handle */
    struct variant *next;
};

/* One that has at least those checks, built if need be. It lasts as long as the twin. NULL only for
 * lack of memory. */
const struct variant *variant_for(struct twin *twin, struct needs needs);

void free_variants(struct twin *twin);
