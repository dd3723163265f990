/* The launch that is debugged, and the trace of the work-item that is followed in it. */
#pragma once
#include "debug/sources.h"
#include "debug/types.h"
#include "supervise/tracing.h"

struct debuggee {
    const char *folder; /* of the capture; absolute */
    const json_t *capture;
    int device; /* -1 for the capture's own */
    enum mode mode;
    double seconds; /* after which the launch's loops are stopped */

    struct sources sources;
    struct text buffers; /* see debug/memory.c */
    struct types types;  /* whose manifest the trace has */
    uint64_t item[3];
    struct tracing *run;
    struct trace *trace;
    struct text step_flags; /* a byte for each step: see debug/position.h */
    struct text problem;    /* of the last run that failed */
};

#define SCOPED_DEBUGGEE __attribute__((cleanup(debuggee_free)))

/* Given the first part. */
void debuggee_open(struct debuggee *debuggee);
void debuggee_free(struct debuggee *debuggee);

/* Which part of a long trace is kept: see `kept_points` in supervise/tracing.h. */
struct window {
    const struct point_set *points;
    uint64_t after;
};

/* Runs the launch, and replaces the trace with that work-item's. On failure the old one stays. */
bool record_item(struct debuggee *debuggee, const uint64_t item[3], struct window window);

/* Runs the launch to list the writes to some bytes, into `run`, which the caller frees. */
bool record_writes(struct debuggee *debuggee, uint32_t object, int64_t offset, uint64_t size,
                   struct tracing *run);

bool is_argument_memory(const struct debuggee *debuggee, uint32_t object);
