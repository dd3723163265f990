/* The events of a trace, in words. An event is given by its index, and takes in those that
 * continue it. */
#pragma once
#include "trace/trace.h"

/* "sum = 4.5", "in[3] is 1.5", "returns 3", "2 < 8" or "out-of-bounds at kernel.cl:12"; nothing for
 * the other kinds. Pointers are given by object and offset. */
void add_event(struct text *out, const struct trace *trace, size_t index);

/* Only the value of a store, a load or a result. */
void add_event_value(struct text *out, const struct trace *trace, size_t event);

/* The type of that value, or of each of its elements; NO_INDEX if they are mere bytes. */
uint32_t type_of_event(const struct trace *trace, size_t index);

/* Appends its bytes. */
void add_event_bytes(struct text *out, const struct trace *trace, size_t event);
