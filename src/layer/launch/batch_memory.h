/* Makes the memory of batches, and keeps clean ones to be used again. */
#pragma once
#include "layer/launch/fault_buffer.h"
#include "layer/launch/pinned.h"

/* How long its launches take: see watchdog.c. */
enum duration { DURATION_UNKNOWN, DURATION_BRIEF, DURATION_UNEVEN };

/* What a twin's launches leave for its next ones. */
struct history {
    struct object object; /* never published */
    struct device_context on;
    struct batch *spares;
    unsigned spare_count;
    atomic_ulong clean_launches; /* in a row, up to the last */
    atomic_ulong waiting;        /* launches that have a fault buffer */
    bool is_live;                /* its batches are fine-grained SVM */
    _Atomic(enum duration) duration;
};

/* Made if need be, and the twin's own. NULL only for lack of memory. */
struct history *history_of(struct twin *twin);

struct batch {
    struct history *history;
    cl_mem handle;         /* NULL for SVM */
    struct pinned *pinned; /* has the bytes, or is NULL */
    char *bytes;
    size_t stride;
    unsigned count;
    struct batch *next;

    /* The rest is of its present use. */
    struct twin *twin; /* held while it is open */
    cl_command_queue queue;
    unsigned taken, launched;
    atomic_uint users; /* one more while it is open */
    atomic_bool is_closed, is_fetched, is_dirty;
    cl_event last;    /* the latest that one of its launches had of its own */
    cl_event fetched; /* of its read */
    bool has_untimed;

    struct fault_buffer buffers[];
};

/* Whether it has `count` fault buffers that were set up like this. */
bool batch_suits(const struct batch *batch, const struct fault_buffer_setup *setup, unsigned count);

/* A spare one that suits, or else a new one; or NULL. */
struct batch *batch_take(struct history *history, const struct fault_buffer_setup *setup,
                         unsigned count);

/* Keeps it as a spare, or frees it. */
void batch_give_back(struct batch *batch);
