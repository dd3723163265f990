/* What the checks of collectives share. */
#pragma once
#include "rewrite/lower/twin.h"

/* Checks that all who make a call have the same digest, which clsan_mix makes. It ends in a
 * barrier. `what` ends in "that differ". */
struct ir *agreeing(struct body *body, struct node *call, const char *what, const char *hint,
                    struct ir *digest);
