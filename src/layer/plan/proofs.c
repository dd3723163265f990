#include "layer/plan/proofs.h"

#include "finding/kinds.h"
#include "protocol/session.h"
#include "solver/verdicts.h"

#include <string.h>

static bool solve(struct solved *solved, const struct instance *instance)
{
    solved->proved.length = solved->footprints.length = 0;
    char *proved = text_grow(&solved->proved, instance->problem->claim_count);
    struct footprint *footprints =
        text_grow(&solved->footprints, instance->argument_count * sizeof *footprints);
    if (!proved || !footprints)
        return false;
    struct solver *solver = session->settings.skips_proofs ? NULL : solver_new(instance);
    prove(instance->problem, solver, proved);
    if (session->settings.checks & (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD | GROUP_SUSPECT))
        find_footprints(instance, solver, footprints);
    solver_free(solver);
    return true;
}

const struct solved *solve_launch(struct solved_launches *launches, const struct instance *instance)
{
    struct fingerprint fingerprint;
    if (!take_fingerprint(instance, &fingerprint))
        return NULL;
    for (size_t i = 0; i < launches->count && i < COUNT_OF(launches->kept); i++)
        if (memcmp(&launches->kept[i].fingerprint, &fingerprint, sizeof fingerprint) == 0)
            return &launches->kept[i];
    struct solved *solved = &launches->kept[launches->count++ % COUNT_OF(launches->kept)];
    solved->fingerprint = fingerprint;
    if (solve(solved, instance))
        return solved;
    forget_solved(launches);
    return NULL;
}

void forget_solved(struct solved_launches *launches)
{
    for (size_t i = 0; i < COUNT_OF(launches->kept); i++) {
        text_free(&launches->kept[i].proved);
        text_free(&launches->kept[i].footprints);
    }
    launches->count = 0;
}
