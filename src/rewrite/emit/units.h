/* Prints a whole twin. */
#pragma once
#include "rewrite/lower/twin.h"

/* A unit's text with its functions' bodies replaced, and no prelude. */
struct span print_unit(const struct twin *twin, const struct unit *unit);

/* Appends the manifest, with the complete source of each unit. */
void write_twin(struct twin *twin, struct text *reply);
