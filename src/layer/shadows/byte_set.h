/* A set of bytes, as ranges in order that do not touch. Zero-initialise one to begin. */
#pragma once
#include "base/text.h"

struct byte_range {
    size_t start, end;
};

struct byte_set {
    struct text list; /* of struct byte_range */
};

/* A set with more ranges than this, or no memory for them, loses its first. */
enum { MOST_RANGES = 8192 };

void byte_set_add(struct byte_set *set, struct byte_range range);
void byte_set_remove(struct byte_set *set, struct byte_range range);
bool byte_set_meets(const struct byte_set *set, struct byte_range range);

/* Appends the parts of the set that are in `range` to `parts`. */
void byte_set_within(const struct byte_set *set, struct byte_range range, struct text *parts);
