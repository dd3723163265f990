/* Follows the assignments to an integer or a pointer variable, through branches and
 * counted loops. */
#pragma once
#include "rewrite/analysis/reach.h"

/* What a plain variable holds where `use` names it. An integer has only the `offset`. */
struct reach value_at(struct terms *terms, struct node *use);

/* The value of `v++` or `--v`. It is all zero unless `v` is a plain variable. */
struct reach value_of_step(struct terms *terms, struct node *step);
