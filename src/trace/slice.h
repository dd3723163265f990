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
    struct text reached; /* struct reached_variable, the nearest first */
    struct text pending; /* see slice.c */
    uint32_t confirmed;  /* a node whose value the fault's offset bears out, or NO_INDEX */
};

struct reached_variable {
    uint32_t object;
    bool is_direct; /* only integers lie between it and the fault */
};

/* The caller fills in the first three members. `with_stored` adds what an assignment stores. */
void take_slice(struct slice *slice, bool with_stored);

/* Adds the values of the variables in a node, as they were at a moment, if they are still those. */
void add_to_slice(struct slice *slice, uint32_t node, uint32_t frame, size_t moment);

/* The nearest variable of the slice that a node names, or NULL. */
const struct reached_variable *reached_in(const struct slice *slice, uint32_t node);

/* Whether all the variables in a node are at the fault as they were at that moment. */
bool is_unchanged(const struct slice *slice, uint32_t node, size_t moment);

/* The node that a frame is in at the fault; NO_INDEX if it is not on the stack then. */
uint32_t current_node(const struct slice *slice, uint32_t frame);

void slice_free(struct slice *slice);
