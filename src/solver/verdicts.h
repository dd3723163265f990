/* Which of a twin's claims hold in a launch. */
#pragma once
#include "solver/forms.h"

/* Sets `proved[i]` to '1' if claim i holds for every work-item, and else to '0'. */
void prove(const struct problem *problem, struct solution solution, const struct range *range,
           const struct given *arguments, char *proved);
