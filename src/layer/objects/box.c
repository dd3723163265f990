#include "layer/objects/box.h"

#include <string.h>

struct box box_of_run(size_t start, size_t size)
{
    return (struct box){start, size, 1, size, 1, size};
}

static bool add_product(size_t *sum, size_t a, size_t b)
{
    size_t product;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

size_t box_end(const struct box *box)
{
    return box->start + (box->slices - 1) * box->slice_pitch + (box->rows - 1) * box->row_pitch +
           box->width;
}

bool boxes_equal(const struct box *a, const struct box *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

size_t box_byte(const struct box *box, size_t count)
{
    const size_t row = count / box->width;
    return box->start + row / box->rows * box->slice_pitch + row % box->rows * box->row_pitch +
           count % box->width;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* Only two rows matter: the last that starts at or before the run, and the next. */
static bool meets_run(const struct box *box, size_t start, size_t size)
{
    if (start <= box->start)
        return box->start - start < size;
    const size_t offset = start - box->start;
    const size_t slice = box->slices > 1 ? at_most(offset / box->slice_pitch, box->slices - 1) : 0;
    const size_t in_slice = offset - slice * box->slice_pitch;
    const size_t row = box->rows > 1 ? at_most(in_slice / box->row_pitch, box->rows - 1) : 0;
    const size_t next = slice * box->rows + row + 1;
    return in_slice - row * box->row_pitch < box->width ||
           (next < box->slices * box->rows && box_byte(box, next * box->width) - start < size);
}

bool boxes_meet(const struct box *a, const struct box *b)
{
    if (!a->width || !b->width || a->start >= box_end(b) || b->start >= box_end(a))
        return false;
    const struct box *few = a->rows * a->slices < b->rows * b->slices ? a : b;
    for (size_t row = 0; row < few->rows * few->slices; row++)
        if (meets_run(few == a ? b : a, box_byte(few, row * few->width), few->width))
            return true;
    return false;
}

bool box_covers(const struct box *outer, const struct box *inner)
{
    return (outer->rows * outer->slices == 1 && outer->start <= inner->start &&
            box_end(inner) <= box_end(outer)) ||
           boxes_equal(outer, inner);
}

bool rectangle_is_empty(const struct rectangle *rectangle)
{
    return !rectangle->region[0] || !rectangle->region[1] || !rectangle->region[2];
}

size_t rectangle_bytes(const struct rectangle *rectangle)
{
    return rectangle->unit * rectangle->region[0] * rectangle->region[1] * rectangle->region[2];
}

enum flaw box_of_rectangle(struct box *box, const struct rectangle *rectangle)
{
    size_t row = 0, slice = 0;
    if (rectangle_is_empty(rectangle))
        return FLAW_EMPTY;
    if (!add_product(&row, rectangle->region[0], rectangle->unit))
        return FLAW_OVERFLOW;
    const size_t row_pitch = rectangle->row_pitch ? rectangle->row_pitch : row;
    if (!add_product(&slice, row_pitch, rectangle->region[1]))
        return FLAW_OVERFLOW;
    const size_t slice_pitch = rectangle->slice_pitch ? rectangle->slice_pitch : slice;
    if (row_pitch < row)
        return FLAW_ROW_PITCH;
    if (slice_pitch < slice)
        return FLAW_SLICE_PITCH;
    const size_t *origin = rectangle->origin, *region = rectangle->region;
    size_t start = 0;
    if (!add_product(&start, origin[0], rectangle->unit) ||
        !add_product(&start, origin[1], row_pitch) || !add_product(&start, origin[2], slice_pitch))
        return FLAW_OVERFLOW;
    size_t end = start;
    if (!add_product(&end, 1, row) || !add_product(&end, region[1] - 1, row_pitch) ||
        !add_product(&end, region[2] - 1, slice_pitch))
        return FLAW_OVERFLOW;
    *box = end - start == rectangle_bytes(rectangle)
               ? box_of_run(start, end - start)
               : (struct box){start, row, region[1], row_pitch, region[2], slice_pitch};
    return FLAW_NONE;
}
