#include "files/range.h"

#include "common/messages.h"

#include <float.h>
#include <math.h>

double array_largest(const struct array *array)
{
    double largest = 0;
    for (size_t i = 0, count = array_values(array); i < count; i++) {
        const double size = fabs(array_get(array, i));
        largest = size > largest && size < INFINITY ? size : largest;
    }
    return largest;
}

// The place of the first NaN or infinity, or SIZE_MAX.
static size_t find_not_finite(const struct array *array)
{
    for (size_t i = 0, count = array->type >= F32 ? array_values(array) : 0; i < count; i++)
        if (!isfinite(array_get(array, i)))
            return i;
    return SIZE_MAX;
}

bool array_is_finite(const struct array *array)
{
    return find_not_finite(array) == SIZE_MAX;
}

void array_require_finite(const struct array *array, const char *path)
{
    const size_t place = find_not_finite(array);
    if (place != SIZE_MAX)
        fail("%s: value %zu is %g, and all must be finite", path, place, array_get(array, place));
}

void require_float_range(double largest, const char *path)
{
    if (largest > FLT_MAX)
        fail("%s: values reach %.3g, past the range of single-precision float, which ends at %.3g; "
             "scale them down",
             path, largest, FLT_MAX);
    if (largest > 0 && largest < FLT_MIN)
        fail("%s: values reach only %.3g, below the range of single-precision float, which starts "
             "at %.3g; scale them up",
             path, largest, FLT_MIN);
}

void array_convert_checked(struct array *array, enum type type, double scale, const char *path)
{
    if (array->type == F64 && type == F32)
        require_float_range(scale * array_largest(array), path);
    array_convert(array, type, scale);
}

void array_require_no_overflow(const struct array *result, const char *path)
{
    if (!array_is_finite(result))
        fail("%s: the values are so large that the result overflows the range of %s; scale them "
             "down",
             path, result->type == F64 ? "double" : "single-precision float");
}
