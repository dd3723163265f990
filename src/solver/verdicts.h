/* Which of a twin's claims hold in a launch. */
#pragma once
#include "solver/values.h"

/* Sets `proved[i]` to '1' if claim i holds for every work-item, and else to '0'. With no solver,
 * none does. */
void prove(const struct problem *problem, struct solver *solver, char *proved);

bool case_holds(struct solver *solver, const struct claim_case *one);

/* The values of its term that a case allows, if they are aligned. Empty for CLAIM_NOT_ZERO. */
struct interval allowed_by(const struct claim_case *one, const struct given *arguments);
