/* Evaluates C expressions at a moment of a trace, and shows their values. */
#pragma once
#include "debug/value.h"

/* Given the first part of the evaluation. On failure its `problem` says why. */
bool evaluate(struct evaluation *evaluation, const struct expression *expression,
              struct value *result);

/* The same, for whether a condition holds. */
bool evaluate_condition(struct evaluation *evaluation, const struct expression *expression,
                        bool *holds);

/* Appends up to `most` of a value's numbers; `format` is as in trace/show.h. Gives the worst that
 * is known of them. */
enum trace_knowledge add_evaluated(struct text *out, struct evaluation *evaluation,
                                   struct value value, char format, size_t most);
