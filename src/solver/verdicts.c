#include "solver/verdicts.h"

#include <string.h>

/* How many terms a launch may work out again under guards. */
enum { MOST_EFFORT = 1 << 16 };

static bool holds(const struct claim *claim, struct interval values, const struct given *arguments)
{
    if (claim->argument == CLAIM_NOT_ZERO)
        return values.low > 0 || values.high < 0;
    const struct given object =
        claim->argument < 0 ? (struct given){.value = claim->size} : arguments[claim->argument];
    return values.low >= 0 && values.high + claim->length <= object.value && !object.width &&
           !(object.forbidden & claim->mode) && object.start % claim->align == 0;
}

/* `i = y * width + x` is often worked out before `x` and `y` are tested. So the terms are solved
 * again for the work-items that pass. It gives the effort that this took. */
static size_t prove_guarded(const struct problem *problem, struct solution whole,
                            const struct range *range, const struct given *arguments,
                            struct guard_list guards, char *proved)
{
    const struct id_box all = whole_box(range);
    struct id_box box = all;
    apply_guards(problem, whole.forms, range, guards, &box);
    const bool is_empty = is_empty_box(&box),
               is_narrower = !is_empty && memcmp(&box, &all, sizeof box) != 0;
    const struct solution part =
        is_narrower ? solve_terms(problem, range, box, arguments) : (struct solution){0};
    for (size_t i = 0; i < problem->claim_count; i++) {
        const struct claim *claim = &problem->claims[i];
        if (!proved[i] && claim->guards.first == guards.first &&
            claim->guards.count == guards.count)
            proved[i] =
                is_empty || (part.values && holds(claim, part.values[claim->term], arguments))
                    ? '1'
                    : '0';
    }
    free_solution(part);
    return problem->claim_count / 16 + (is_narrower ? problem->term_count : 0);
}

void prove(const struct problem *problem, struct solution solution, const struct range *range,
           const struct given *arguments, char *proved)
{
    size_t effort = solution.values ? 0 : MOST_EFFORT;
    for (size_t i = 0; i < problem->claim_count; i++) {
        const struct claim *claim = &problem->claims[i];
        proved[i] =
            solution.values && holds(claim, solution.values[claim->term], arguments) ? '1' : 0;
    }
    for (size_t i = 0; i < problem->claim_count; i++) {
        const struct guard_list guards = problem->claims[i].guards;
        if (!proved[i] && guards.count && effort < MOST_EFFORT)
            effort += prove_guarded(problem, solution, range, arguments, guards, proved);
        else if (!proved[i])
            proved[i] = '0';
    }
}
