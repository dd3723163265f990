#include "layer/plan/plan.h"

#include <xxhash.h>

void planner_reset(struct planner *planner)
{
    twin_kernel_clear(&planner->twin_kernel);
    object_drop(planner->plan.twin);
    planner->plan.twin = NULL;
    planner->plan.launches = 0;
    planner->surveyed_at = 0;
    planner->solved = NULL;
    solved_free(&planner->latest);
}

static void destroy(struct object *object)
{
    struct planner *planner = (struct planner *)object;
    planner_reset(planner);
    free(planner->plan.arguments);
    text_free(&planner->givens);
}

static const struct object_class planner_class = {.size = sizeof(struct planner),
                                                  .destroy = destroy};

struct planner *planner_for(struct kernel *kernel, cl_device_id device)
{
    EACH_IN (struct planner *, known, kernel->planners)
        if ((*known)->device == device)
            return *known;
    HELD struct planner *planner = object_new(&planner_class, NULL);
    if (!planner)
        return NULL;
    planner->device = device;
    planner->plan.kernel = kernel;
    planner->plan.arguments = calloc(kernel->count + 1, sizeof(struct launch_argument));
    return planner->plan.arguments &&
                   text_grow(&planner->givens, kernel->count * sizeof(struct given)) &&
                   objects_append(&kernel->planners, planner)
               ? planner
               : NULL;
}

static const char *find_twin(struct planner *planner)
{
    struct plan *plan = &planner->plan;
    if (!plan->twin) {
        const char *name = text_string(&plan->kernel->name);
        if (!(plan->twin = twin_for(program_of(plan->kernel), planner->device, name)))
            return NO_MEMORY_FOR_TWIN;
        plan->signature = manifest_kernel(&plan->twin->manifest, name);
    }
    if (plan->twin->refusal.length)
        return plan->twin->refusal.bytes;
    if (plan->twin->original_has_run)
        return "it shares variables with a kernel that ran unchecked";
    if ((plan->signature ? plan->signature->count : 0) != plan->kernel->count)
        return "the driver and the rewriter count its arguments differently";
    return NULL;
}

static const struct parameter *parameter_at(const struct plan *plan, size_t index)
{
    return manifest_parameter(&plan->twin->manifest, plan->signature, index);
}

static const char *check_arguments(const struct plan *plan)
{
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct argument *argument = &plan->kernel->arguments[i];
        if (argument->form == ARGUMENT_UNSET)
            return "one of its arguments was never set";
        if (argument->memory && !argument->memory->object.is_alive &&
            parameter_at(plan, i)->kind != PARAMETER_VALUE)
            return "one of its arguments has been released";
    }
    return NULL;
}

static struct given given_by(const struct plan *plan, cl_uint index)
{
    const struct argument *set = &plan->kernel->arguments[index];
    const struct launch_argument *argument = &plan->arguments[index];
    const struct region_use *use = use_of_argument(plan->twin, index);
    /* Only an address's low bits matter, and without the rest more launches are like the last. */
    struct given given = {
        .size = argument->is_image ? shadowed_image_size(argument->memory)
                                   : argument->word & CLSAN_LARGEST_SIZE,
        .start = (set->pointer ? (uintptr_t)set->pointer : argument->facts.start) % 1024,
        .forbidden = flags_of(argument),
        .place = argument->place};
    given.wild = use->is_opaque                   ? CLSAN_READ | CLSAN_WRITE
                 : session->settings.skips_proofs ? use->mode
                                                  : use->wild;
    while (argument->identity && plan->arguments[given.memory++].identity != argument->identity)
        continue;
    if (argument->is_image && given.size && given.size / argument->facts.pixel_size <= INT32_MAX) {
        const size_t *lengths = argument->facts.lengths;
        given.width = sizeof given.image;
        given.image =
            (struct given_image){{(int32_t)lengths[0], (int32_t)lengths[1], (int32_t)lengths[2]},
                                 (int32_t)argument->facts.pixel_size};
    } else if (argument->is_image) {
        given.wild |= use->mode;
    } else if (!argument->has_word) {
        given.width = (uint32_t)set->bytes.length;
        if (given.width && plan->twin->term_regions & region_bit(region_of_argument(index)))
            memcpy(given.bytes, set->bytes.bytes, (size_t)least(given.width, sizeof given.bytes));
    }
    return given;
}

/* Gives whether the kept bytes were different. */
static bool update(void *kept, const void *now, size_t size)
{
    const bool differs = memcmp(kept, now, size) != 0;
    if (differs)
        memcpy(kept, now, size);
    return differs;
}

static void survey(struct planner *planner)
{
    struct plan *plan = &planner->plan;
    /* Both counts only grow, so their sum changes whenever one of them does. */
    const size_t changes = 1 + plan->kernel->changes + svm_changes;
    if (!update(&planner->surveyed_at, &changes, sizeof changes))
        return;
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        plan->arguments[i] = survey_argument(&plan->kernel->arguments[i], parameter_at(plan, i));
        const struct given given = given_by(plan, i);
        if (update((struct given *)planner->givens.bytes + i, &given, sizeof given))
            planner->solved = NULL;
    }
}

static uint64_t key_of_range(const struct plan *plan)
{
    return XXH3_64bits_withSeed(&plan->range, sizeof plan->range, (uintptr_t)plan->signature);
}

void planner_count_launch(struct planner *planner)
{
    struct plan *plan = &planner->plan;
    plan->twin->launches_over_range = ++plan->launches;
    plan->twin->latest_range = key_of_range(plan);
}

const char *plan_launch(struct planner *planner, const struct range *range)
{
    struct plan *plan = &planner->plan;
    const char *refusal = find_twin(planner);
    if (refusal || (refusal = check_arguments(plan)))
        return refusal;
    survey(planner);
    if (update(&plan->range, range, sizeof *range)) {
        plan->launches =
            plan->twin->latest_range == key_of_range(plan) ? plan->twin->launches_over_range : 0;
        planner->solved = NULL;
    }
    if (!planner->solved) {
        const struct instance instance = {&plan->twin->manifest.problem, &plan->range,
                                          (const void *)planner->givens.bytes, plan->kernel->count};
        if (!solve_launch(plan->twin, &instance, &planner->latest))
            return NO_MEMORY_FOR_TWIN;
        planner->solved = &planner->latest;
    }
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        plan->arguments[i].footprint =
            ((const struct footprint *)planner->solved->footprints.bytes)[i];
    return NULL;
}

const struct plan *plan_of(struct kernel *kernel, cl_device_id device, const struct range *range)
{
    struct planner *planner = planner_for(kernel, device);
    return planner && !plan_launch(planner, range) ? &planner->plan : NULL;
}

const struct footprint *plan_footprints(struct kernel *kernel, cl_device_id device,
                                        const struct range *range)
{
    struct planner *planner = planner_for(kernel, device);
    return planner && !plan_launch(planner, range) ? (const void *)planner->solved->footprints.bytes
                                                   : NULL;
}

void plan_copy(struct plan *to, const struct plan *from, bool with_arguments)
{
    object_drop(to->twin);
    to->twin = object_hold(from->twin);
    to->signature = from->signature;
    to->launches = from->launches;
    for (cl_uint i = 0; with_arguments && i < from->kernel->count; i++) {
        struct launch_argument *argument = &to->arguments[i];
        *argument = from->arguments[i];
        object_hold(argument->memory);
        if (argument->is_svm)
            argument->allocation = svm_find(argument->identity);
    }
}

void plan_release(struct plan *plan)
{
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        object_drop(plan->arguments[i].memory);
        object_drop(plan->arguments[i].allocation);
        plan->arguments[i] = (struct launch_argument){0};
    }
}

const char *argument_name(const struct plan *plan, size_t index)
{
    return parameter_at(plan, index)->name;
}

unsigned long long items_in(const struct range *range)
{
    unsigned long long items = 1;
    for (size_t i = 0; i < range->dimensions && i < COUNT_OF(range->global); i++)
        items *= range->global[i];
    return items;
}
