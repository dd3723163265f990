/* Works out the forms of terms, for all of a launch's work-items or for those that pass a guard. */
#pragma once
#include "solver/forms.h"

/* It has entered no guard. NULL for lack of memory, and for a launch of no work-items. */
struct solver *solver_new(const struct instance *instance);
void solver_free(struct solver *solver);

/* From now on it speaks of the work-items that pass this guard. It is quickest where that begins as
 * the last one did. */
void enter_guard(struct solver *solver, uint32_t guard);

/* It is never lost. */
const struct form *value_of(struct solver *solver, uint32_t term);

/* The same, as it was worked out under no guard. */
const struct form *plain_value_of(const struct solver *solver, uint32_t term);

/* The facts that limit a symbol from above, or from below, because it is a minimum or the like.
 * Gives how many there are. */
int facts_of_symbol(const struct solver *solver, uint32_t symbol, bool is_above,
                    struct form facts[2]);

/* Whether it has done as much as a launch can wait for. It then learns no more from guards. */
static inline bool is_exhausted(const struct solver *solver)
{
    return solver->effort > 1 << 18;
}
