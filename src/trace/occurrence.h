/* Finds a fault again in the trace of the work-item that had it.
 *
 * A `mark` is a finding's "occurrence": see layer/tracing/marks.h. */
#pragma once
#include "trace/trace.h"

struct occurrence {
    uint32_t node; /* the faulty one */
    uint32_t frame;
    size_t moment;       /* just before the fault */
    bool is_only_one;    /* else the trace has other moments that fit the mark, or may have had */
    bool has_only_stack; /* the same calls lead to them all */
    bool has_same_offset;
    size_t steady_since; /* in a loop that does not end, a moment many rounds before; else 0 */
};

/* False if the fault has not come again at the same place and offset. */
bool find_occurrence(const struct trace *trace, const json_t *mark, struct occurrence *found);

/* Gives the moment just before the fault, or else before the first step at its line; or
 * `event_count` if the trace has neither. */
size_t moment_of_fault(const struct trace *trace, const json_t *mark);

/* Whether the node `outer` is `inner`, or holds it. Either may be NO_INDEX. */
bool node_holds(const struct manifest *manifest, uint32_t outer, uint32_t inner);
