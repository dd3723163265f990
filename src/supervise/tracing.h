/* One run of a capture under its tracing twin, in a process of its own. */
#pragma once
#include "capture/modes.h"
#include "device/trace.h"
#include "trace/trace.h"

/* A write to the watched bytes. */
struct trace_writer {
    uint64_t item[3];
    uint32_t point;
};

/* A bit for each point. In a very large kernel, several points share one. */
struct point_set {
    unsigned char bits[CLSAN_POINT_SET_BYTES];
};

#define add_point_to(set, point) \
    ((set)->bits[(point) / 8 % CLSAN_POINT_SET_BYTES] |= 1 << (point) % 8)
#define has_point(set, point) ((set)->bits[(point) / 8 % CLSAN_POINT_SET_BYTES] >> (point) % 8 & 1)

struct tracing {
    const char *capture; /* an absolute path */
    const char *kernel;  /* if set, its name, and progress is shown */
    int device;          /* -1 for the capture's own */
    enum mode mode;
    double seconds;  /* after which the launch's loops are stopped */
    double patience; /* seconds after which the whole run is given up, compiling included */
    unsigned groups; /* of checks; those of `nan` and `suspect` count */
    int signalled;   /* see struct child */
    bool is_brief;   /* the traces have little room, and do not see others' local memory */
    size_t item_count;
    uint64_t items[CLSAN_MOST_TRACED][3]; /* global ids */

    /* A long trace keeps the part around its work-item's first fault; or around the first step at
     * one of these points, from the `kept_after`th step on, if they are not NULL. */
    const struct point_set *kept_points;
    uint64_t kept_after;

    /* If the size is not 0, all writes to these bytes of an object are listed. Local memory is
     * that of the first item's group. */
    uint32_t watched;
    uint64_t watched_offset, watched_size;

    struct text problem; /* why there are no traces, in the driver's words where it has some */
    struct manifest manifest;
    struct trace *traces[CLSAN_MOST_TRACED]; /* one for each item */
    struct text writers;                     /* struct trace_writer, by work-item; some thousands */
    uint64_t writes;                         /* listed or not */
    struct text reply;                       /* which the manifest points into */
};

/* Fills in the last part, and gives whether there are traces. Objects and points have the same
 * numbers in each run of one capture on one driver. */
bool run_tracing(struct tracing *tracing);

void tracing_free(struct tracing *tracing);
