/* One launch, from its call until its results are in. */
#pragma once
#include "layer/launch/reports.h"
#include "layer/objects/kernel.h"
#include "layer/objects/svm.h"
#include "layer/shadows/trails.h"
#include "solver/footprints.h"

/* What a pointer, image or sampler argument was at the launch. */
struct bound {
    struct memory *memory;              /* held, or NULL */
    struct allocation *allocation;      /* held, or NULL */
    struct memory_facts facts;          /* zero unless it is a memory object */
    bool has_word, is_local, is_global; /* constant memory is global here */
    cl_ulong word;

    uintptr_t identity; /* of the whole buffer or allocation that it is in; or 0 */
    size_t place;       /* its offset in that */
    struct footprint footprint;
    size_t trail_start; /* an offset in that too */
    bool wants_bitmap;
    bool is_filled,
        gets_holes; /* what it writes is certainly set; or may be a buffer's unset bytes */
    cl_mem bitmap;  /* retained, or NULL */
    cl_event ready; /* the same */
};

/* See the folder shadows. */
struct shadows {
    uint64_t trails, unsets; /* the targets that need them */
    struct text plan, areas;
    size_t words;
    struct trail *trail;
    cl_event cleared;      /* retained, or NULL */
    struct text waits;     /* the events that the launch waits for, besides the program's */
    const char *shortfall; /* why it has no trails, if it needs them */
    bool lacks_bitmap, is_sampled;
};

struct launch {
    struct kernel *kernel; /* held */
    struct twin *twin;     /* held */
    struct range range;
    struct stack stack;
    bool is_partial;       /* a finding has said that some of it is not checked */
    struct report *report; /* NULL if the original runs */
    struct shadows shadows;
    cl_device_id device;
    double slowdown; /* that its checks may cause */
    double made_at;
    double running_since; /* or 0 */
    bool is_stopped, is_hung;
    bool is_untimed; /* `ran` is then an earlier launch's */
    cl_event ran;
    unsigned long long *told; /* for each record, 1 + the count that was sent while it ran */
    struct launch *prev, *next;
    struct bound arguments[]; /* one for each of the kernel's */
};

/* NULL for lack of memory. */
struct launch *launch_new(struct kernel *kernel, const struct range *range);

unsigned long long items_in(const struct range *range);

/* Lets go of its arguments, its shadows and its report. */
void launch_unbind(struct launch *launch);

void launch_free(struct launch *launch);

/* Sends an `unchecked` finding that says why a launch ran as the original, or in part unchecked.
 * `site` may be NULL. */
void note_unchecked(const struct launch *launch, const json_t *site, const char *format, ...)
    PRINTF_LIKE(3);

/* Counts a launch that no twin can stand in for, and says why. */
void count_foreign_launch(cl_kernel handle, const char *reason);
