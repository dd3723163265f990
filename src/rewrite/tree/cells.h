/* How a value is cut into the cells of an init mask. See device/shadows.h. */
#pragma once
#include "rewrite/tree/types.h"

/* Numbers, and vectors, structs and arrays of them. Pointers have their provenance instead. */
bool can_be_unset(const struct type *type);

/* The size of its smallest scalar. */
long long grain_of(const struct type *type);

/* The size of a cell: the grain, or more where there would be too many. */
long long cell_of(const struct type *type);

/* A bit for each cell. The fourth lane of a vector of three has none. */
uint64_t cells_of(const struct type *type);

/* A bit for each of the first 64 bytes that is no padding. */
uint64_t member_bytes(const struct type *type);

/* For each lane of a swizzle such as `xy`, `s0F` or `hi`, the lane of the vector that it is. */
struct lanes {
    int count, from[16];
};

struct lanes lanes_named(const char *name, long long length);
