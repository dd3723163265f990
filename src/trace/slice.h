/* The variables that a faulty expression depends on: those that it names, those that went into
 * them, and so on back through the trace. */
#pragma once
#include "trace/occurrence.h"

struct slice {
    const struct trace *trace;
    struct occurrence at;
    uint64_t doubtful; /* what may have been different in the first launch: see DEPENDS_ */

    json_t *values;      /* as a finding has them */
    uint64_t left_out;   /* the part of `doubtful` for which a value was left out */
    struct text objects; /* uint32_t: the variables that it has reached */
    struct text pending; /* see slice.c */
};

/* The caller fills in the first three members. */
void take_slice(struct slice *slice);

/* Adds the values of the variables in a node, as they were at a moment, if they are still those. */
void add_to_slice(struct slice *slice, uint32_t node, uint32_t frame, size_t moment);

/* Whether a node names a variable of the slice. */
bool slice_reaches(const struct slice *slice, uint32_t node);

/* Whether all the variables in a node are at the fault as they were at that moment. */
bool is_unchanged(const struct slice *slice, uint32_t node, size_t moment);

/* Whether a frame is on the stack at the fault. */
bool is_on_stack(const struct slice *slice, uint32_t frame);

void slice_free(struct slice *slice);
