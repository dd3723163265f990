/* Finds a fault again in the trace of the work-item that had it. */
#pragma once
#include "trace/trace.h"

/* `mark` is a finding's "occurrence": see finding/finding.h. Gives the moment just before the
 * fault, or else before the first step at its place; or `event_count` if the trace has neither. */
size_t moment_of_fault(const struct trace *trace, const json_t *mark);
