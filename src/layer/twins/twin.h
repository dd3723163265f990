/* A twin: the checked source of one kernel, or of all that share their program's variables. */
#pragma once
#include "layer/objects/program.h"
#include "protocol/manifest.h"

#define NO_MEMORY_FOR_TWIN "there is no memory for its checked copy"

struct twin {
    struct object object; /* never published */
    struct device_context on;
    struct text kernel;  /* the one that it was made for */
    struct text refusal; /* why there is no source, if so */
    struct text reply;   /* the rewriter's, which the manifest points into */
    struct manifest manifest;
    uint64_t term_regions; /* of the arguments that the solver's terms name */
    bool has_wide_atomics; /* its device has */

    /* As its program was built. */
    bool is_linked;
    struct text link_options, unit_options; /* the second has a field for each unit */

    atomic_bool has_run, original_has_run;
    atomic_bool is_final; /* amending its units would change nothing */
    struct os_lock lock;  /* of the next two */
    uint64_t items;       /* that it has been launched with, until it is past being compact */
    struct variant *variants;
    struct object *_Atomic history; /* held, or NULL: see launch/batch_memory.h */
    struct object *schedule;        /* the same: see shadows/schedule.h */
    struct object *solutions;       /* the same: see plan/proofs.h */

    /* Of its latest launch, for a new cl_kernel to go on from: see plan/plan.h. */
    _Atomic uint64_t latest_range;
    atomic_uint launches_over_range;
};

/* The twin that has this kernel, made if need be, and held. NULL only for lack of memory. */
struct twin *twin_for(struct program *program, cl_device_id device, const char *kernel);

/* For a twin that the driver refused, as it does if it defines a macro that was assumed undefined.
 * True if twin_for will now give another. */
bool twin_amend(struct program *program, struct twin *twin);

/* It takes NULL. */
static inline bool twin_shares_variables(const struct twin *twin)
{
    return twin && twin->manifest.facts.shares_variables;
}

static inline unsigned region_of_argument(size_t index)
{
    return index < CLSAN_REGION_LAST_ARGUMENT ? (unsigned)index : CLSAN_REGION_LAST_ARGUMENT;
}

/* In a set of regions. */
static inline uint64_t region_bit(unsigned region)
{
    return (uint64_t)1 << region;
}

/* What the twin does with the memory of a kernel's argument. */
static inline const struct region_use *use_of_argument(const struct twin *twin, size_t index)
{
    return &twin->manifest.facts.regions[region_of_argument(index)];
}
