/* What class of number the bytes of a buffer or an allocation hold, and which kernel stored them.
 * The caller of each function has `contents_lock`. */
#pragma once
#include "layer/objects/memory.h"
#include "layer/objects/svm.h"
#include "layer/shadows/byte_set.h"
#include "os/thread.h"
#include "protocol/manifest.h"

extern struct os_lock contents_lock;

/* Some bytes of one object. With no `contents` they are not followed, and nothing is found. */
struct slice {
    struct contents *contents; /* it lasts as long as the object */
    struct byte_range range;
};

/* These take NULL. */
struct slice slice_of_memory(struct memory *memory, struct byte_range range);
struct slice slice_of_allocation(struct allocation *allocation, struct byte_range range);

/* Notes a store in all of the slice, if `is_dense`, or else somewhere in it. `writer` is kept for
 * `writer_of`, and is NULL for NUMBERS_UNKNOWN. */
void note_numbers(struct slice slice, enum number_class class, json_t *writer, bool is_dense);

/* For a command that may have written any object. */
void forget_all_contents(void);

/* Who stored that class in any byte of the slice or, unless `is_dense`, in all that were written;
 * or NULL. */
const json_t *writer_of(struct slice slice, enum number_class class, bool is_dense);
