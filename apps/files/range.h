// Guards against numbers that floating point cannot hold, which would silently become infinities
// or zeros.
#pragma once

#include "files/array.h"

// The largest magnitude among the finite values.
double array_largest(const struct array *array);
bool array_is_finite(const struct array *array);

// Fails at a NaN or an infinity.
void array_require_finite(const struct array *array, const char *path);

// Fails if values whose largest magnitude is `largest` are too large or too small for float.
void require_float_range(double largest, const char *path);

// Multiplies by `scale` and changes the type, or fails if `type` cannot hold the values.
void array_convert_checked(struct array *array, enum type type, double scale, const char *path);

// For what was computed from the finite values of `path`: fails unless it is finite too.
void array_require_no_overflow(const struct array *result, const char *path);
