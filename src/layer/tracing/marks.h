/* A finding's "occurrence": what trace/occurrence.h needs to find its fault again in a trace.
 *
 *   item            the global ids of the work-item
 *   kind, line      the finding's
 *   node, nodes     the faulty one of the syntax tree, and how many that has
 *   frames          the innermost of the kernel's stack: the macros and the function of that node
 *   where           the record's, if it is the same in each run
 *   is_race         it takes two work-items
 *   is_any_visit    a tracing twin cannot notice this fault
 *   offset          then, that of the access in its object, if it is known
 *   index, length   of an access outside its object, in elements */
#pragma once
#include "layer/wording/wording.h"

/* Also gives the finding its "kernel_stack", where only one is possible. */
void mark_occurrence(json_t *finding, const struct fault *fault);
