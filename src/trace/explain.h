/* What the trace of a work-item says of its fault. */
#pragma once
#include "trace/trace.h"

/* Adds its "kernel_stack", "values", "hint" and "notes" to `found`, as far as it knows them.
 * `doubtful` is what may differ between the launch that had the fault and the traced one: see
 * DEPENDS_ in protocol/debug_info.h. A value that depends on any of it is left out, with a note.
 * False if the trace does not have the fault. */
bool explain_fault(const struct trace *trace, const json_t *mark, uint64_t doubtful, json_t *found);
