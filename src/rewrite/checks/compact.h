/* A driver takes long to compile hundreds of branches. So a *compact* variant, which is for a long
 * kernel's first launches, has a call in place of a check's branch. See layer/twins/variants.c. */
#pragma once
#include "rewrite/lower/twin.h"

/* Whether the check at a node is such a call. None is in a loop, so their cost is known. */
bool may_be_compact(struct body *body, const struct node *node);
