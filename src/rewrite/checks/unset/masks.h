/* The init masks of values: see device/shadows.h. Only an expression with a taint has one. */
#pragma once
#include "rewrite/analysis/derivation.h"
#include "rewrite/lower/twin.h"
#include "rewrite/tree/cells.h"

/* An expression that is right once `node` has been evaluated, and may be repeated. For a load, a
 * call, a choice, an update or a vector literal it is a variable, which the pass must set. */
struct ir *mask_of(struct body *body, struct node *node);

/* The mask of an update's result, from that of the value before it. */
struct ir *mask_after_update(struct body *body, struct node *update, struct ir *before);

/* The mask of some lanes from that of their vector, or the reverse. */
struct ir *mask_of_lanes(struct ir *mask, struct lanes lanes, bool is_reversed);

/* A mask that names `node` as where its unset cells were read, unless it names a place already. */
struct ir *read_at(struct body *body, const struct node *node, struct ir *mask);

/* The variable in which the pass must keep an operand's value, if its parent's mask depends on
 * that; else NULL. */
struct ir *kept_value(struct body *body, const struct node *operand);

/* The variable in which the pass must keep the mask of the lanes that a division has spoilt. */
struct ir *spoilt_lanes(struct body *body, const struct node *division);

/* What a value is used for, in words; or NULL if it is only passed on, stored or dropped. */
const char *use_of(const struct node *node);

/* A site for a read, or with `use` for a use; and the number that a mask has for a site. */
unsigned add_unset_site(struct body *body, const struct node *node, const char *use);
struct ir *origin_of(unsigned site);
