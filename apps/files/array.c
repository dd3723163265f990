#include "files/array.h"

#include "common/sizes.h"

#include <stdlib.h>

size_t array_elements(const struct array *array)
{
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t array_values(const struct array *array)
{
    return array_elements(array) << array->is_complex;
}

void array_allocate(struct array *array)
{
    array->data = allocate(array_values(array), type_size(array->type));
}

void array_free(struct array *array)
{
    free(array->data);
    array->data = NULL;
}

struct array array_like(const struct array *model, enum type type, bool is_complex)
{
    struct array made = *model;
    made.type = type;
    made.is_complex = is_complex;
    array_allocate(&made);
    return made;
}

void array_convert(struct array *array, enum type type, double scale)
{
    if (array->type == type && scale == 1)
        return;
    struct array made = array_like(array, type, array->is_complex);
    for (size_t i = 0, count = array_values(array); i < count; i++)
        array_set(&made, i, scale * array_get(array, i));
    array_free(array);
    *array = made;
}

void array_make_complex(struct array *array)
{
    if (array->is_complex)
        return;
    struct array made = array_like(array, array->type, true);
    for (size_t i = 0, count = array_values(array); i < count; i++)
        array_set(&made, 2 * i, array_get(array, i));
    array_free(array);
    *array = made;
}

char *array_shape_text(const struct array *array)
{
    char *text = formatted("(%s", array->rank ? "" : ")");
    for (int axis = 0; axis < array->rank; axis++) {
        const char *after = axis + 1 < array->rank ? ", " : axis ? ")" : ",)";
        char *longer = formatted("%s%zu%s", text, array->shape[axis], after);
        free(text);
        text = longer;
    }
    return text;
}
