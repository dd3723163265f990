/* Which parts of a private variable are unset. A scalar whose address is never taken has an init
 * mask of its own. Any other variable has an array of bits: see unset.cl. */
#pragma once
#include "rewrite/checks/shadows/shadows.h"

/* The variable that a node names, assigns to or steps, if that has a mask of its own; else NULL. */
const struct variable *masked_variable(const struct node *node);

struct ir *mask_of_variable(struct body *body, const struct variable *variable);
struct ir *bits_of(struct body *body, const struct variable *variable);

/* Gives a variable the state that it is declared with. */
struct ir *declaring(struct body *body, const struct variable *variable);

/* Gives the init mask of what a touch reads in a variable with bits, and sets what it writes. */
struct ir *touching_variable(struct body *body, const struct variable *variable,
                             const struct touch *touch);

/* Gives the part of any variable that has this type and offset a mask. */
struct ir *setting(struct body *body, const struct variable *variable, struct field part,
                   struct ir *mask);
