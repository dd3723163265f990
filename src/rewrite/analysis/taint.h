/* Which values may be unset.
 *
 * The `taint` of an expression, of a function's result or of a private variable is the set of
 * regions from which an unset value can be copied into it. Only what has a taint carries an init
 * mask. The order of statements is ignored. */
#pragma once
#include "rewrite/tree/tree.h"

/* It also sets the program's `escaped_grain`: the bytes for each bit of the variables whose address
 * is taken, or 0 if none of them can be unset. A use of a variable with a shadow
 * gets `has_effect`. */
void find_taints(struct program *program);

/* The regions of `regions` whose accesses the checks need to see. */
uint64_t shadowed_among(const struct program *program, uint64_t regions);

/* The same for an lvalue, or for a private variable its taint. */
uint64_t shadowed_regions_of(const struct program *program, struct node *lvalue);

/* The list of a vector literal's parts, or NULL. */
struct node *literal_parts(struct node *node);

/* Whether a cast or an as_type() call keeps each cell as it is, or spreads one over a vector. */
bool keeps_cells(const struct node *node);
