// NumPy's .npy files: booleans, integers, floats and complex numbers of any width and byte order,
// in C or Fortran order.
#pragma once

#include "files/encoding.h"
#include "files/input.h"
#include "files/output.h"

// The array's type is that of `encoding_type`.
struct array npy_read(const char *path);

// Fails unless the name ends in .npy.
struct output *npy_create(const char *path);
// The array is F32 or F64.
void npy_write(struct output *output, const struct array *array);

// For reading and writing a part at a time.
struct npy {
    struct input input;
    struct array array; // without data
    struct encoding encoding;
    size_t data_offset;
    bool is_fortran;
};
struct npy npy_open(const char *path);

// Says so if the file goes on after the array.
void npy_note_surplus(const struct npy *npy);

// For an array whose values are in Fortran order, where the first axis runs fastest.
void npy_put_in_c_order(struct array *array);

// Reads the file's next `count` values into the start of `into`.
void npy_read_values(struct npy *npy, struct array *into, size_t count);

// Its length does not depend on the first axis, so it can be written again once that is known.
void npy_write_header(struct output *output, const struct array *array);
