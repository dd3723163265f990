/* The *grain* of an object is a power of two that divides the offset of every pointer into it, and
 * for a variable also its address and its size. It comes from the types that those pointers have,
 * wherever in the program they are. */
#pragma once
#include "rewrite/lower/twin.h"

void find_grains(struct twin *twin);

/* The least among the objects that a pointer with provenance may point into. */
long long grain_for(const struct twin *twin, struct node *pointer);
