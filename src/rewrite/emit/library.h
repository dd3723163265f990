/* Picks from the device code the definitions that a twin needs.
 *
 * The code is read as a set of definitions, in any order: macros, functions, types, and calls of a
 * macro, which are taken to define their first argument. Each keeps the conditionals around it, and
 * the pragmas before it under the same ones. A pragma under none always stays. */
#pragma once
#include "rewrite/util/arena.h"
#include "rewrite/util/map.h"

struct library {
    struct map definitions; /* a list for each name */
    struct list pragmas;
};

void library_add(struct library *library, struct span code);

/* Prints what `user` names, and all that this names in turn, each before its first use. */
void print_needed(const struct library *library, struct span user, struct text *out);
