/* Makes the memory of batches, and keeps clean ones to be used again. For batches.c. */
#pragma once
#include "layer/launch/fault_buffer.h"
#include "layer/launch/history.h"
#include "layer/launch/pinned.h"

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
    cl_event last, fetched; /* `last` is the latest that one of its launches had of its own */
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

void free_spare_batches(struct history *history);
