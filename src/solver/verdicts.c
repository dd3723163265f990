#include "solver/verdicts.h"

#include "solver/facts.h"

#include <string.h>

struct interval allowed_by(const struct claim_case *one, const struct given *arguments)
{
    const struct given *object = one->argument < 0 ? NULL : &arguments[one->argument];
    if (one->argument == CLAIM_NOT_ZERO ||
        (object && (object->width || object->forbidden & one->mode || object->start % one->align)))
        return (struct interval){0, -1};
    return (struct interval){0, (wide)(object ? object->size : one->size) - one->length};
}

static bool holds_for(struct solver *solver, const struct claim_case *one, const struct form *form)
{
    if (one->argument == CLAIM_NOT_ZERO) {
        const struct interval values = bounds_for(solver, form, (struct interval){1, FAR});
        return values.low > 0 || values.high < 0 || (form->count && form->base % step_of(form));
    }
    const struct interval allowed = allowed_by(one, solver->instance.arguments);
    return form->base % one->align == 0 && step_of(form) % one->align == 0 &&
           lies_in(bounds_for(solver, form, allowed), allowed);
}

/* What the guard says may be of the term's symbols as they were before it, or after. */
bool case_holds(struct solver *solver, const struct claim_case *one)
{
    const struct form *plain = plain_value_of(solver, one->term);
    if (!solver->scope.guard && holds_for(solver, one, plain))
        return true;
    enter_guard(solver, one->guard);
    return solver->scope.is_empty || holds_for(solver, one, plain) ||
           holds_for(solver, one, value_of(solver, one->term)) || solver->scope.is_empty;
}

void prove(const struct problem *problem, struct solver *solver, char *proved)
{
    for (size_t i = 0; solver && i < problem->claim_count; i++) {
        const struct claim_case *cases = problem->cases + problem->claims[i].first;
        uint32_t held = 0;
        while (held < problem->claims[i].count && case_holds(solver, &cases[held]))
            held++;
        proved[i] = held == problem->claims[i].count ? '1' : '0';
    }
    if (!solver || solver->has_failed)
        memset(proved, '0', problem->claim_count);
}
