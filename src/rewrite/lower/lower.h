/* Turns a program's syntax trees into the code that checks are added to.
 *
 * The result does what the original did, and checks nothing. It makes explicit what checks need:
 * each function gets the work-item's context; each pointer, image and sampler gets a *provenance*,
 * which says what object it came from; and each access that might be faulty or has shadows is a
 * marker, with its pointer and its indices evaluated before it. */
#pragma once
#include "rewrite/lower/twin.h"

/* It runs the analyses too. */
struct twin *lower_program(struct program *program);

/* A kernel that is called has a copy under another name, since no kernel may take a context. So
 * has a function whose own prototype must stay. */
const char *called_name(const struct function *function);

/* The name of what a called function is given beside its parameter `index`. */
const char *companion_name(size_t index);

/* The name of the function that has a unit's `listings`. */
const char *listing_name(size_t unit);

/* The rest is for the files of this folder. */

/* Lists the numbers in a value of that type, for the manifest's parameter `number`. */
void add_argument_members(struct manifest *manifest, unsigned number, const struct type *type);

/* A ROLE_NODE marker. */
struct ir *lower(struct body *body, struct node *node);

/* Evaluates an expression in `steps`, and gives its value as a repeatable one. */
struct ir *lower_value(struct body *body, struct ir *steps, struct node *node);

/* Of one of the program's functions. One that returns a pointer puts its provenance in `result`,
 * unless that is NULL. */
struct ir *lower_call(struct body *body, struct node *node, struct ir *result);

/* The first makes the twin's `listings`. The second lists the pointees among `declarations`, after
 * `made`, which is that statement lowered. */
void list_pointees(struct twin *twin);
struct ir *with_pointees_listed(struct body *body, const struct node *declarations,
                                struct ir *made);
