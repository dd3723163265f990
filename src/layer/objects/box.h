/* Sets of bytes that are a run, or the rows of a rectangle or a box. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Rows do not overlap each other, nor do slices. With a width of 0 it is empty. */
struct box {
    size_t start, width;
    size_t rows, row_pitch;
    size_t slices, slice_pitch;
};

struct box box_of_run(size_t start, size_t size);

/* Just past its last byte. */
size_t box_end(const struct box *box);

bool boxes_equal(const struct box *a, const struct box *b);
bool boxes_meet(const struct box *a, const struct box *b);

/* It may be false for a rectangle that does cover the other. */
bool box_covers(const struct box *outer, const struct box *inner);

/* Where the byte is that comes `count` bytes after its first, when gaps are not counted. */
size_t box_byte(const struct box *box, size_t count);

/* A box as OpenCL's calls describe it. x counts units of that many bytes, and a pitch of 0 means
 * that the rows or the slices are packed. */
struct rectangle {
    size_t origin[3], region[3];
    size_t unit, row_pitch, slice_pitch;
};

/* Why the bytes that a call names make no box. */
enum flaw {
    FLAW_NONE,
    FLAW_UNKNOWN,     /* the call may be right, but clsan cannot tell the bytes */
    FLAW_TYPE,        /* a buffer for an image, or the reverse */
    FLAW_EMPTY,       /* a length of the region is 0 */
    FLAW_ROW_PITCH,   /* it is less than a row */
    FLAW_SLICE_PITCH, /* it is less than a slice */
    FLAW_OVERFLOW,    /* an address does not fit a size_t */
    FLAW_OUTSIDE      /* the bytes are not all in their object */
};

/* Leaves the box alone if there is a flaw. */
enum flaw box_of_rectangle(struct box *box, const struct rectangle *rectangle);

bool rectangle_is_empty(const struct rectangle *rectangle);

/* Without the gaps. */
size_t rectangle_bytes(const struct rectangle *rectangle);
