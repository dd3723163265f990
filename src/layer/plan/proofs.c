#include "layer/plan/proofs.h"

#include "finding/kinds.h"
#include "protocol/session.h"
#include "solver/verdicts.h"

#include <string.h>

struct solutions {
    struct object object; /* never published */
    struct solved kept[16];
    size_t count; /* that there have been */
};

static struct os_lock lock;

OS_GUARD_FORKS(lock)

void solved_free(struct solved *solved)
{
    text_free(&solved->proved);
    text_free(&solved->footprints);
    *solved = (struct solved){0};
}

static void destroy(struct object *object)
{
    struct solutions *solutions = (struct solutions *)object;
    for (size_t i = 0; i < COUNT_OF(solutions->kept); i++)
        solved_free(&solutions->kept[i]);
}

static const struct object_class solutions_class = {.size = sizeof(struct solutions),
                                                    .destroy = destroy};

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

static bool copy_solved(struct solved *to, const struct solved *from)
{
    to->fingerprint = from->fingerprint;
    to->proved.length = to->footprints.length = 0;
    text_add_bytes(&to->proved, text_string(&from->proved), from->proved.length);
    text_add_bytes(&to->footprints, text_string(&from->footprints), from->footprints.length);
    if (!to->proved.failed && !to->footprints.failed)
        return true;
    solved_free(to);
    return false;
}

/* Fills in one that has only its fingerprint. */
static bool recall(const struct twin *twin, struct solved *solved)
{
    OS_HOLD(&lock);
    const struct solutions *solutions = (struct solutions *)twin->solutions;
    for (size_t i = 0; solutions && i < solutions->count && i < COUNT_OF(solutions->kept); i++)
        if (!memcmp(&solutions->kept[i].fingerprint, &solved->fingerprint,
                    sizeof solved->fingerprint))
            return copy_solved(solved, &solutions->kept[i]);
    return false;
}

static void remember(struct twin *twin, const struct solved *solved)
{
    OS_HOLD(&lock);
    twin->solutions = twin->solutions ? twin->solutions : object_new(&solutions_class, NULL);
    struct solutions *solutions = (struct solutions *)twin->solutions;
    if (solutions)
        copy_solved(&solutions->kept[solutions->count++ % COUNT_OF(solutions->kept)], solved);
}

bool solve_launch(struct twin *twin, const struct instance *instance, struct solved *solved)
{
    if (!take_fingerprint(instance, &solved->fingerprint))
        return false;
    if (recall(twin, solved))
        return true;
    if (!solve(solved, instance)) {
        solved_free(solved);
        return false;
    }
    remember(twin, solved);
    return true;
}
