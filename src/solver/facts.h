/* What guards say of symbols, and the limits that follow for a form. */
#pragma once
#include "solver/forms.h"

/* Takes it as true from now on that the form is at most 0. */
void add_fact(struct solver *solver, const struct form *form);

/* Narrower than its span where the facts help, and slower. */
struct interval bounds_of(struct solver *solver, const struct form *form);

/* The same, but it stops at the span if that lies in `wanted`. */
struct interval bounds_for(struct solver *solver, const struct form *form, struct interval wanted);
