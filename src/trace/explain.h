/* Gives a finding what the trace of its work-item says: its stack, its values, and a hint. */
#pragma once
#include "trace/trace.h"

/* `doubtful` is what may differ between the launch that had the fault and the traced one: see
 * DEPENDS_ in protocol/debug_info.h. A value that depends on any of it is left out, with a note. */
void explain_finding(json_t *finding, const struct trace *trace, uint64_t doubtful);
