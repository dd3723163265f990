/* Which values may be unset.
 *
 * The `taint` of an expression, of a function's result or of a private variable is the set of
 * regions from which an unset value can reach it; and `copied`, those from which one can with no
 * computing on the way. Only what has a taint carries an init mask. The order of statements
 * is ignored. */
#pragma once
#include "rewrite/tree/tree.h"

/* It also sets the program's `escaped_grain`: the bytes for each bit of the variables whose address
 * is taken, or 0 if none of them can be unset; and its `escaped_taint`. A use of a variable with a
 * shadow gets `has_effect`. */
void find_taints(struct program *program);

/* The regions of `regions` whose accesses the checks need to see. */
uint64_t shadowed_among(const struct program *program, uint64_t regions);

/* The same for an lvalue, or for a private variable with no mask of its own, its taint. */
uint64_t shadowed_regions_of(const struct program *program, struct node *lvalue);

/* Whether a variable is a scalar with a taint, whose address is never taken. */
bool has_own_mask(const struct variable *variable);

/* Whether it may be read before it is given a value. */
bool may_start_unset(const struct variable *variable);
