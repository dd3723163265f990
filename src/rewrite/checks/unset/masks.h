/* The init masks of values: see device/shadows.h. Only an expression with a taint has one. */
#pragma once
#include "rewrite/lower/twin.h"
#include "rewrite/tree/cells.h"

/* A repeatable expression, which is right once `node` has been evaluated. For a load, a call, a
 * choice or a vector literal it is a variable, which the pass must set. */
struct ir *mask_of(struct body *body, struct node *node);

/* The mask of some lanes from that of their vector, or the reverse. */
struct ir *mask_of_lanes(struct ir *mask, struct lanes lanes, bool is_reversed);

/* Whether anything depends on the value, as opposed to copying it or dropping it. */
bool is_used(const struct node *node);
