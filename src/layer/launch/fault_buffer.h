/* The memory in which one launch records its faults: see device/records.h. */
#pragma once
#include "device/records.h"
#include "layer/twins/twin.h"

struct fault_buffer {
    struct batch *batch;             /* that it lies in: see batches.h */
    struct clsan_fault_buffer *seen; /* the host's view of its header */
    cl_ulong offset;                 /* of that, in the batch */
    bool is_live;                    /* `seen` changes while the launch runs */
    bool is_launched;
    unsigned counter_stride;
    unsigned finished; /* the sum of its counters before its latest launch */
};

/* What the host writes into one before a launch. */
struct fault_buffer_setup {
    struct clsan_fault_buffer header;
    struct span ranges; /* of SVM */
    size_t size;        /* with its counters, records and samples, in whole cache lines */
    unsigned counter_stride;
};

/* `system_svm` says that a pointer may be valid outside the ranges. */
struct fault_buffer_setup fault_buffer_setup_for(const struct twin *twin, struct span ranges,
                                                 bool system_svm);

/* For one whose `seen` and `offset` are still those of its first byte, and whose bytes are zeros.
 */
void fault_buffer_set_up(struct fault_buffer *buffer, const struct fault_buffer_setup *setup);

/* Whether one of the same twin was set up like this. */
bool fault_buffer_suits(const struct fault_buffer *buffer, const struct fault_buffer_setup *setup);

/* Whether its launch has left it fit for another. */
bool fault_buffer_is_clean(const struct fault_buffer *buffer);

/* How many work-items have finished since it was last asked. */
unsigned fault_buffer_finished(struct fault_buffer *buffer);

static inline struct clsan_record *fault_records(const struct fault_buffer *buffer)
{
    return (struct clsan_record *)(buffer->seen + 1);
}
