/* What the numbers of a launch say of an index that went wrong.
 *
 * Each function sets the finding's hint only if the facts bear it out, and gives whether it did. */
#pragma once
#include "layer/wording/checks.h"

/* An access and its object, counted in elements. */
struct indexing {
    const char *name; /* as a sentence has it */
    long long first, count;
    long long length; /* of the object; 0 if it is not known */
    bool is_shared_by_group;
};

/* That the range has the object's width and height the wrong way round. */
bool hint_at_swap(json_t *finding, const struct range *range, const char *name, size_t width,
                  size_t height);

/* For an access outside its object: that the range is absurd, that the index has wrapped round,
 * that width and height are swapped, or by how much the range and the object differ. */
bool hint_at_index(json_t *finding, const struct fault *fault, const struct indexing *access);

/* For two work-items that meet in one element: that one has run over its row, or that both take
 * their local id for an index. `group` is the size of a work-group. `row` is the length of the rows
 * that the object is declared with, or 0. */
bool hint_at_collision(json_t *finding, const struct fault *fault, const struct indexing *access,
                       const size_t items[2], const size_t group[3], long long row);
