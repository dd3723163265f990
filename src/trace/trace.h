/* What one work-item did in one launch, as a tracing twin has recorded it.
 *
 * A trace is a list of *events*, and a *moment* is a place in that list: the events before it have
 * happened. Nothing here has a current position, so going back costs the same as going on.
 *
 * A trace has bounded room. Of a long one it keeps the start, and the part around the first fault
 * or else the end. Variables and the stack are still right after a gap. */
#pragma once
#include "device/trace.h"
#include "protocol/manifest.h"

/* One call of a function. */
struct trace_frame {
    uint32_t function;
    uint32_t parent; /* a frame; NO_INDEX for the kernel's */
    uint32_t call;   /* the point in the parent, or NO_INDEX */
    uint32_t depth;  /* 0 for the kernel's */
};

/* A statement, or a part of the head of an `if`, a `switch` or a loop, that is about to run. The
 * steps of the functions that it calls follow it, and the rest of its own events follow those. */
struct trace_step {
    uint32_t point, frame;
    size_t moment;
    uint64_t number; /* among all that the work-item ran, from 0; it jumps at a gap */
};

enum trace_event_kind {
    TRACE_STEP,
    TRACE_ENTER,   /* its frame begins; the parameters are stored next */
    TRACE_DECLARE, /* the object begins anew, with no value */
    TRACE_STORE,
    TRACE_LOAD,
    TRACE_SEEN,    /* bytes that others wrote: constants, and local memory after a barrier */
    TRACE_RESULT,  /* bytes of what its frame's function returns */
    TRACE_COMPARE, /* `offset` and `bytes` are the two operands, widened to 64 bits */
    TRACE_FAULT,   /* `point` is a site, `size` its fault, and `offset` the record's `where` */
    TRACE_GAP,     /* events are missing before it; those up to the next step restore the state */
    TRACE_OTHER
};

/* A store or a load of more than 8 bytes is several events in a row. */
struct trace_event {
    uint32_t point, frame;
    uint32_t object; /* NO_INDEX if it is not known */
    uint8_t kind;    /* enum trace_event_kind */
    uint8_t size;
    bool continues; /* the access of the event before it */
    int64_t offset; /* in the object */
    uint64_t bytes;
};

struct trace {
    const struct manifest *manifest; /* not owned */
    const struct trace_event *events;
    const struct trace_step *steps;
    const struct trace_frame *frames;
    size_t event_count, step_count, frame_count;
    uint64_t steps_in_all; /* kept or not */
    bool lacks_end;        /* the last steps are not kept */
    bool was_stopped;      /* it ends where its launch passed the time limit */
    struct trace_index *index;
};

/* Reads one of the logs of a whole trace buffer. NULL for lack of memory. */
struct trace *trace_open(const struct manifest *manifest, const struct clsan_trace *header,
                         size_t item);
void trace_free(struct trace *trace);

/* The index of the last step at or before a moment; `step_count` if there is none. */
size_t trace_step_at(const struct trace *trace, size_t moment);

/* What is known of a byte. Of several bytes it is the last in this order that holds for any. */
enum trace_knowledge {
    TRACE_KNOWN,     /* as the work-item last wrote it or saw it */
    TRACE_UNTOUCHED, /* the work-item has not touched it: it is unset if it is private */
    TRACE_LOST,      /* in a gap */
    TRACE_OUTSIDE    /* of the object */
};

/* Bytes that are not known are left as they were in `bytes`. */
enum trace_knowledge trace_read(const struct trace *trace, size_t moment, uint32_t object,
                                int64_t offset, size_t size, void *bytes);

/* In bytes; for an argument's memory, from the pointer on. */
uint64_t trace_object_size(const struct trace *trace, uint32_t object);

/* The object that a pointer into `space` points into at that moment, or else just past, or else the
 * nearest within 64 KiB; and the offset from its start. False if there is none. */
bool trace_resolve(const struct trace *trace, size_t moment, enum space space, uint64_t address,
                   uint32_t *object, int64_t *offset);

/* The variable that a name means at a point, or NO_INDEX. */
uint32_t trace_lookup(const struct manifest *manifest, uint32_t point, const char *name);

/* Whether a variable is in scope at a point, and no other of its name hides it. */
bool trace_is_visible(const struct manifest *manifest, uint32_t point, uint32_t object);
