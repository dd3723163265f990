/* Which values may differ between the work-items of a group, and so which barriers some may miss.
 *
 * A *group call* is one that the whole group must make, such as a barrier. A value
 * `is_varying` unless it is certainly the same for all that compute it; a loop, unless all leave it
 * together. A plain load at one address gives all the same value, or else it is a race. */
#pragma once
#include "rewrite/tree/tree.h"

/* It sets `is_in_lockstep` for the functions in which a part of a group may reach such a call. */
void find_uniformity(struct program *program);

bool is_group_call(const struct node *node);

/* The loop or the switch that a `break` or a `continue` ends a round of; NULL for any
 * other node. */
struct node *target_of_jump(const struct node *node);

/* Whether a statement holds a branch at which a group may diverge before a group call. */
bool may_diverge(const struct node *statement);
