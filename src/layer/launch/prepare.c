/* A twin takes the kernel's own arguments; its fault buffer; the words that say what each argument
 * may reach, with the fault buffer's offset last; and then its shadows, if it has any. A tracing
 * twin has its trace buffer in their place. */
#include "layer/call/launching.h"
#include "layer/launch/batches.h"
#include "layer/launch/launch.h"
#include "layer/objects/context.h"
#include "layer/objects/unseen.h"
#include "layer/plan/declared.h"
#include "layer/tracing/buffer.h"

/* Whether a pointer that is in no known object may still be valid. */
static bool reaches_anything(const struct plan *plan)
{
    const struct context *context = (struct context *)program_of(plan->kernel)->object.parent;
    return !context || context->has_foreign_memory || allocates_unseen ||
           svm_abilities(plan->twin->on.device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

static struct fault_buffer *take_fault_buffer(const struct launch *launch, cl_command_queue queue)
{
    const struct plan *plan = &launch->plan;
    const bool searches = plan->twin->manifest.facts.needs_svm_ranges;
    SCOPED struct text ranges = {0};
    bool needs_ranges = searches;
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        needs_ranges |= flags_of(&plan->arguments[i]) & CLSAN_INTERIOR;
    if (needs_ranges)
        svm_list(plan->twin->on.context, &ranges);
    if (searches && session->settings.checks & GROUP_API)
        mark_undeclared(plan->kernel, &ranges);
    add_svm_shadows(&launch->shadows, &ranges);
    const struct fault_buffer_setup setup =
        fault_buffer_setup_for(plan->twin, span_of(&ranges), searches && reaches_anything(plan));
    return ranges.failed ? NULL : fault_buffer_take(plan->twin, queue, &setup);
}

static const char *bind_fault_buffer(struct launch *launch, cl_kernel to, cl_command_queue queue)
{
    const cl_uint count = launch->plan.kernel->count;
    SCOPED struct text words = {0};
    for (cl_uint i = 0; i < count; i++)
        if (launch->plan.arguments[i].has_word)
            text_add_bytes(&words, &launch->plan.arguments[i].word, sizeof(cl_ulong));
    if ((launch->faults = take_fault_buffer(launch, queue)))
        text_add_bytes(&words, &launch->faults->offset, sizeof(cl_ulong));
    if (!launch->faults || words.failed)
        return "there is no memory for its report";
    if (fault_buffer_set_argument(launch->faults, to, count) ||
        driver.clSetKernelArg(to, count + 1, words.length, words.bytes))
        return "the driver has no room for the two arguments that its checks add";
    return NULL;
}

static const char *bind_arguments(struct launch *launch, const struct twin_kernel *to,
                                  cl_command_queue queue)
{
    const struct kernel *kernel = launch->plan.kernel;
    for (cl_uint i = 0; i < kernel->count; i++)
        if (replay_argument(&kernel->arguments[i], to->handle, i) != CL_SUCCESS)
            return "the driver did not take an argument for its checked copy";
    replay_settings(kernel, to->handle);
    if (shadows_bind(&launch->shadows, &launch->plan, to, kernel->count + 2, queue) != CL_SUCCESS)
        return "the driver has no room for the arguments that its shadows add";
    if (session->settings.traces &&
        bind_trace_buffer(launch->plan.twin, to->handle, kernel->count + 2) != CL_SUCCESS)
        return "the driver has no room for its trace";
    return bind_fault_buffer(launch, to->handle, queue);
}

/* The arguments in which an access may lie in part outside, be misaligned, or be against the flags,
 * although it is aligned to its own size; and those with too many elements. See
 * rewrite/checks/bounds/guards.cl. */
static uint64_t irregular_regions(const struct plan *plan)
{
    uint64_t regions = 0;
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        const struct region_use *use = use_of_argument(plan->twin, i);
        if (!use->regular_sizes || !argument->has_word)
            continue;
        const uint64_t largest = 1U << (31 - __builtin_clz(use->regular_sizes));
        const uint64_t start =
            argument->is_svm ? argument->identity + argument->place : argument->facts.start;
        const uint64_t size = argument->word & CLSAN_LARGEST_SIZE;
        if ((size | start) % largest || size >> __builtin_ctz(use->regular_sizes) > 1U << 31 ||
            flags_of(argument) & (CLSAN_TRUSTED | CLSAN_INTERIOR | use->regular_mode))
            regions |= region_bit(region_of_argument(i));
    }
    return regions;
}

static const char *choose_variant(struct launch *launch, struct planner *planner)
{
    const struct plan *plan = &launch->plan;
    size_t required[3];
    required_group_size(plan->kernel, launch->device, required);
    const bool checks_bounds = plan->twin->manifest.facts.has_unclaimed_checks ||
                               strchr(text_string(&planner->solved->proved), '0');
    const struct turn *turn = &launch->shadows.turn;
    shadows_plan(&launch->shadows, plan, checks_bounds, launch->stack.scope);
    return twin_kernel_choose(
        &planner->twin_kernel, plan->twin, launch_name(launch),
        (struct needs){.proved = span_of(&planner->solved->proved),
                       .irregular_regions = irregular_regions(plan),
                       .items = items_in(&plan->range),
                       .race_regions = launch->shadows.race_regions,
                       .init_regions = launch->shadows.init_regions,
                       .is_large = turn->may_build,
                       .is_lean = is_lean(turn),
                       .awaits_proof = turn->awaits_proof,
                       .is_in_bounds = turn->omitted & CHECK_BOUNDS,
                       .has_required_size = has_required_size(&plan->range, required)});
}

/* A variant that the driver does not build may be one whose source assumed the wrong macros. */
const char *prepare_launch(struct launch *launch, struct planner *planner, cl_command_queue queue)
{
    const struct twin_kernel *chosen = &planner->twin_kernel;
    for (;;) {
        if (launch->plan.twin)
            launch_unbind(launch);
        const char *refusal = plan_launch(planner, &launch->plan.range);
        plan_copy(&launch->plan, &planner->plan, !refusal);
        if (refusal)
            return refusal;
        if (!(refusal = choose_variant(launch, planner)))
            return bind_arguments(launch, chosen, queue);
        if (!chosen->variant || chosen->variant->handle ||
            !twin_amend(program_of(launch->plan.kernel), launch->plan.twin))
            return refusal;
        planner_reset(planner);
    }
}
