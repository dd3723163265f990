// An array of numbers on the host, in C order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_AXES = 32 };

enum type { U8, U16, F32, F64 };

struct array {
    enum type type;
    bool is_complex; // each element is two values: real, imaginary
    bool is_whole;   // the file held integers, whatever `type` is
    int rank;
    size_t shape[MOST_AXES];
    void *data;
};

static inline size_t type_size(enum type type)
{
    return (size_t)1 << type;
}

size_t array_elements(const struct array *array);
size_t array_values(const struct array *array);

// Gives zeros to an array whose type and shape are set.
void array_allocate(struct array *array);
void array_free(struct array *array);

// A new array of the same shape.
struct array array_like(const struct array *model, enum type type, bool is_complex);

static inline void *array_at(const struct array *array, size_t value)
{
    return (char *)array->data + value * type_size(array->type);
}

static inline double array_get(const struct array *array, size_t value)
{
    switch (array->type) {
    case U8:
        return ((const uint8_t *)array->data)[value];
    case U16:
        return ((const uint16_t *)array->data)[value];
    case F32:
        return ((const float *)array->data)[value];
    default:
        return ((const double *)array->data)[value];
    }
}

// An integer type takes the nearest number in its range.
static inline void array_set(struct array *array, size_t value, double number)
{
    const double raised = number > 0 ? number + 0.5 : 0;
    switch (array->type) {
    case U8:
        ((uint8_t *)array->data)[value] = raised < UINT8_MAX ? (uint8_t)raised : UINT8_MAX;
        break;
    case U16:
        ((uint16_t *)array->data)[value] = raised < UINT16_MAX ? (uint16_t)raised : UINT16_MAX;
        break;
    case F32:
        ((float *)array->data)[value] = (float)number;
        break;
    default:
        ((double *)array->data)[value] = number;
    }
}

// Multiplies by `scale`, and changes the type.
void array_convert(struct array *array, enum type type, double scale);
void array_make_complex(struct array *array);

// As NumPy prints it: "(3, 4)". The caller frees it.
char *array_shape_text(const struct array *array);
