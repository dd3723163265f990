/* A lane of a vector that is divided badly is a fault only if it is used. So the division leaves
 * such lanes in the context, and the check of unset values follows them. */
#pragma once
#include "rewrite/lower/twin.h"

/* Gives the site for a division by zero. That for an overflow is the next. */
unsigned add_lane_sites(struct body *body, const struct node *division);
