/* Rewrites a function in which a group may diverge before a barrier, so that it cannot.
 *
 * Every work-item goes through every statement that holds a group call. One that would have
 * branched round it is *inactive* until the place where it would have come back, and skips all
 * other statements meanwhile. A loop goes on while any is active. A call that finds some active and
 * some not is divergent. So a correct kernel does what it did, and a faulty one neither hangs nor
 * meets a compiler that assumed it correct. */
#pragma once
#include "rewrite/lower/twin.h"

void put_in_lockstep(struct body *body);

/* What keeps a function out of lockstep at this node, in a few words; or NULL. */
const char *obstacle_at(const struct node *node);

/* The rest is shared by the files of this folder. `out` is a list of statements. */

/* What an inactive work-item waits for: the end of a node or, one more, the end of a loop's round
 * or of a choice's second arm. */
unsigned end_of(const struct node *node);

/* `way` is how the work-item leaves at `node`: "condition", or the keyword of a jump. */
struct ir *deactivating(struct body *body, unsigned until, const struct node *node,
                        const char *way);
struct ir *reactivating(unsigned until);

/* Active work-items in which the condition is not `wanted` become inactive. */
void add_branch(struct body *body, struct node *condition, bool wanted, unsigned until,
                struct ir *out);

/* Of an `if`, `?:`, `&&` or `||`. */
void add_choice(struct body *body, struct node *node,
                void (*add_arm)(struct body *body, struct node *arm, struct ir *out),
                struct ir *out);

/* Makes the group calls of an expression or a declaration as statements, and leaves their values in
 * their places. Operands that Clang would have evaluated before such a call still are. */
void hoist(struct body *body, struct node *node, struct ir *out);
