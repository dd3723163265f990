/* What open.c works out for memory.c: where each object's events are, and where the objects lie. */
#pragma once
#include "trace/trace.h"

/* Arguments may share bytes, so all their memory is this one object, with addresses as offsets. */
#define ALL_ARGUMENTS (NO_INDEX - 1)

/* The offset under which an object's declarations are listed. */
#define DECLARATIONS INT64_MIN

struct touch_entry {
    uint32_t object, event;
    int64_t offset;
};

/* Where an object is from a moment on. A generic pointer has an address of its own. */
struct placement {
    uint32_t object, is_generic;
    size_t moment;
    uint64_t address, size; /* the size is 0 while the object is nowhere */
};

struct trace_index {
    struct text events, steps, frames;
    struct text touches;    /* sorted by object, offset and event */
    struct text placements; /* in the order of time */
    struct text latest;     /* two placements for each object, as at the end */
    size_t gap, resumption; /* the moments of the gap's event and after its saved ones; or 0 */
    unsigned full_tables;   /* see device/trace.h */
};

static inline bool is_argument(const struct manifest *manifest, uint32_t object)
{
    return manifest->objects.rows[object].from == NO_INDEX;
}

int compare_touches(const void *left, const void *right);

/* Under which an object's bytes are listed. */
struct touch_entry key_of(const struct trace *trace, uint32_t object, int64_t offset);

/* Of two placements for each object, the nearest to an address within `reach` bytes; or NULL. Among
 * equals it is the latest, since the stack is reused. */
const struct placement *nearest_placement(const struct manifest *manifest,
                                          const struct placement *placements, enum space space,
                                          uint64_t address, uint64_t reach);
