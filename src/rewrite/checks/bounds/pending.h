/* Lets a test in a loop leave its faults *pending*: they are counted in registers, and recorded
 * after the loop. See pending.cl. */
#pragma once
#include "rewrite/lower/twin.h"

/* The address of a new count for the test at `node`, whose faults are those of `site`; or NULL if
 * they must be recorded at once. `extent` and `provenance`, which may be NULL, are read after the
 * loop. */
struct ir *pending_for(struct body *body, const struct node *node, struct ir *site,
                       struct ir *extent, struct ir *provenance);

/* A ROLE_NODE marker, followed by what records the faults that are pending in it. */
struct ir *with_pending_recorded(struct body *body, struct ir *marker);
