/* OpenCL C's operators and conversions, on numbers, vectors and pointers. A `half` is computed with
 * as a `float`. */
#pragma once
#include "debug/value.h"

struct value integer_value(struct evaluation *evaluation, const char *type, uint64_t bits);
struct value real_value(struct evaluation *evaluation, const char *type, double number);

int64_t integer_of(struct evaluation *evaluation, struct value value);
bool is_true(struct evaluation *evaluation, struct value value);

/* A cast. */
struct value converted(struct evaluation *evaluation, struct value value, uint32_t type);

/* The type that the usual arithmetic conversions give two operands, which have been loaded. */
uint32_t common_type(struct evaluation *evaluation, struct value left, struct value right);

/* For `+`, `-`, `~` and `!`. */
struct value unary_operation(struct evaluation *evaluation, char sign, struct value value);

/* For all but `&&` and `||`. */
struct value binary_operation(struct evaluation *evaluation, const char *sign, struct value left,
                              struct value right);
