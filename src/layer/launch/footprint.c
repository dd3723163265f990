#include "layer/launch/footprint.h"

#include "finding/kinds.h"
#include "layer/launch/binding.h"
#include "layer/launch/stand_in.h"
#include "solver/verdicts.h"

#include <stdlib.h>

static struct given given_by(const struct launch *launch, cl_uint index)
{
    const struct argument *argument = &launch->kernel->arguments[index];
    const struct bound *bound = &launch->arguments[index];
    const struct reached *reached = &launch->twin->targets.each[target_of_argument(index)];
    /* Only an address's low bits matter, and without the rest more launches are like the last. */
    struct given given = {
        .value = bound->word & CLSAN_LARGEST_SIZE,
        .start = (argument->pointer ? (uintptr_t)argument->pointer : bound->facts.start) % 1024,
        .forbidden = bound->word >> CLSAN_FLAGS_SHIFT,
        .place = bound->place};
    given.wild = reached->is_opaque               ? CLSAN_READ | CLSAN_WRITE
                 : session->settings.skips_proofs ? reached->mode
                                                  : reached->wild;
    while (bound->identity && launch->arguments[given.memory++].identity != bound->identity)
        continue;
    if (!bound->has_word) {
        given.width = (uint32_t)argument->bytes.length;
        if (given.width && given.width <= sizeof given.value &&
            launch->twin->in_terms >> target_of_argument(index) & 1)
            memcpy(&given.value, argument->bytes.bytes, given.width);
    }
    return given;
}

static void solve(const struct launch *launch, struct stand_in *stand_in,
                  const struct given *arguments)
{
    const struct twin *twin = launch->twin;
    const bool skips = session->settings.skips_proofs;
    const struct problem problem = {(const void *)twin->terms.bytes,
                                    (const void *)twin->claims.bytes,
                                    (const void *)twin->touches.bytes,
                                    (const void *)twin->guards.bytes,
                                    twin->terms.length / sizeof(struct term),
                                    twin->claims.length / sizeof(struct claim),
                                    twin->touches.length / sizeof(struct touch_claim)};
    stand_in->proved.length = stand_in->footprints.length = 0;
    char *proved = text_grow(&stand_in->proved, problem.claim_count);
    struct footprint *footprints =
        text_grow(&stand_in->footprints, launch->kernel->count * sizeof *footprints);
    const struct solution solution =
        skips ? (struct solution){0}
              : solve_terms(&problem, &launch->range, whole_box(&launch->range), arguments);
    if (proved)
        prove(&problem, solution, &launch->range, arguments, proved);
    if (footprints && session->settings.checks & (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD))
        find_footprints(&problem, solution, &launch->range, arguments, launch->kernel->count,
                        footprints);
    free_solution(solution);
}

static bool update(void *kept, const void *now, size_t size)
{
    const bool differs = memcmp(kept, now, size) != 0;
    if (differs)
        memcpy(kept, now, size);
    return differs;
}

/* Most launches are like the last. */
bool foresee(struct launch *launch, struct stand_in *stand_in)
{
    const cl_uint count = launch->kernel->count;
    const bool is_first = !stand_in->premises.length;
    if (is_first &&
        !text_grow(&stand_in->premises, sizeof launch->range + count * sizeof(struct given)))
        return false;
    struct given *arguments = (struct given *)(stand_in->premises.bytes + sizeof launch->range);
    bool differs =
        update(stand_in->premises.bytes, &launch->range, sizeof launch->range) | is_first;
    if (differs)
        stand_in->launches = 0;
    for (cl_uint i = 0; i < count; i++) {
        const struct given given = given_by(launch, i);
        differs |= update(&arguments[i], &given, sizeof given);
    }
    if (differs) {
        stand_in->repeats = 0;
        solve(launch, stand_in, arguments);
    }
    if (stand_in->proved.failed || stand_in->footprints.failed)
        return false;
    for (cl_uint i = 0; i < count; i++)
        launch->arguments[i].footprint = ((const struct footprint *)stand_in->footprints.bytes)[i];
    return true;
}

const struct footprint *launch_footprints(struct kernel *kernel, cl_device_id device,
                                          const struct range *range)
{
    struct launch *launch = launch_new(kernel, range);
    struct stand_in *stand_in;
    if (!launch)
        return NULL;
    const bool is_known = !survey_launch(launch, device, &stand_in);
    launch_free(launch);
    return is_known ? (const struct footprint *)stand_in->footprints.bytes : NULL;
}
