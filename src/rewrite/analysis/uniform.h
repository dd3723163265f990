/* Which values may differ between the work-items of a group, and so which barriers some may miss.
 *
 * A *collective* is a call that work-items make together, such as a barrier. The `variation` of a
 * value says among whom it is certainly the same; that of a loop or a switch, who certainly takes
 * one way through it. A plain load at one address gives all the same value, or else it is a race.
 */
#pragma once
#include "rewrite/tree/tree.h"

/* Who makes a collective. A node's `collectives` are those of all the calls that it holds. */
enum {
    BY_GROUP = 1,
    BY_SUB_GROUP = 2,
    BY_ANY_LANES = 4 /* those of a sub-group that are there, as in a shuffle */
};

void find_uniformity(struct program *program);

/* One of the above for a call of a built-in, and else 0. */
unsigned collective_of(const struct node *node);

/* The same, or those of the function that it calls. */
unsigned made_by(const struct node *node);

/* The loop or the switch that a `break` or a `continue` ends a round of, or the label of a `goto`;
 * NULL for any other node. */
struct node *target_of_jump(const struct node *node);

/* Whether a node is a `return`, `break`, `continue` or `goto` that may take a work-item past
 * `call`, or round to it again. */
bool jumps_past(const struct node *jump, const struct node *call);

/* The condition by which `outer` lets only some work-items go on to its child `inner`, or NULL. */
struct node *condition_for(const struct node *outer, const struct node *inner);

/* The most that the branches vary which lead to a node from the token `from`. */
enum variation divergence_at(const struct node *node, int from);

/* Whether such branches may split those who must make one of `collectives` together. */
bool splits(enum variation variation, unsigned collectives);
