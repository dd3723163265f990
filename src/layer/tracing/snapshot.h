/* Saves a launch that has had a fault as a capture, after the fact, so that the command can trace
 * it. It has the memory as it is now, where that is worth reading, and else zeros. */
#pragma once
#include "layer/plan/plan.h"

struct snapshot {
    const struct plan *plan;
    const struct text *values; /* see wording/launch.h */
    uint64_t time;             /* see changes.h */
    size_t last_ids[3];        /* the greatest of the work-items that are to be traced */
    bool is_over;              /* else no memory is read */

    uint64_t changed;    /* the regions of the arguments that may not be as the launch found them */
    struct text refusal; /* why it is not saved; the caller may have a reason of its own */
};

/* Makes the folder. */
bool save_snapshot(struct snapshot *snapshot, const char *folder);

/* While one is saved, its findings are still to be sent. */
extern atomic_uint snapshots_in_progress;
