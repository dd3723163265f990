/* What a twin's manifest says of the objects that it reaches. See protocol/rewriting.h. */
#pragma once
#include "base/text.h"
#include "device/shadows.h"

#include <jansson.h>
#include <stdint.h>

struct reached {
    unsigned mode, wild, kinds;
    unsigned shift; /* the logarithm of its granule */
    size_t element;
    uint64_t carries;
    bool is_opaque;
};

/* A variable in local or global memory. */
struct shared_variable {
    size_t size;
    unsigned target;
    bool is_local;
};

struct targets {
    struct reached each[CLSAN_REGIONS];
    struct text variables; /* of struct shared_variable */
    size_t variable_count, watched_count;
    bool has_sub_groups, has_escapes;
    bool has_global_phases; /* time passes for global memory too */
};

void read_targets(const json_t *manifest, struct targets *targets);

static inline unsigned target_of_argument(size_t index)
{
    return index < CLSAN_REGION_LAST_ARGUMENT ? (unsigned)index : CLSAN_REGION_LAST_ARGUMENT;
}
