/* What the checks of collectives share. */
#pragma once
#include "rewrite/lower/twin.h"

/* Adds a number or a pointer to a digest, which starts as 0. */
struct ir *digest_with(struct ir *digest, struct ir *value, const struct type *type);

/* Checks that all who make a call have the same digest. `what` ends in "that differ". */
struct ir *agreeing(struct body *body, const struct node *call, const char *what, const char *hint,
                    struct ir *digest);
