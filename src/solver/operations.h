/* What each kind of term makes of its operands' forms. */
#pragma once
#include "solver/forms.h"

void work_out(struct solver *solver, uint32_t term, struct form *value);

/* Takes it as known from now on how a truth came out. It calls `learnt`, unless that is NULL, after
 * each comparison. */
void assume(struct solver *solver, uint32_t truth, bool holds, void (*learnt)(struct solver *));
