#include "layer/shadows/shadows.h"

#include "layer/shadows/init_copies.h"
#include "layer/shadows/race_buffers.h"

static void plan_turn(struct shadows *shadows, const struct plan *plan, struct turn turn)
{
    shadows_release(shadows, plan->kernel->count);
    shadows->turn = turn;
    plan_race_shadows(shadows, plan);
    plan_init_shadows(shadows, plan);
}

/* With the variables whose address is taken, if unset values can get there. */
static uint64_t with_escapes(const struct twin_facts *facts, uint64_t sources)
{
    return sources | (facts->escaped_taint & sources ? region_bit(CLSAN_REGION_ESCAPED) : 0);
}

/* Whether unset values can get from a buffer into local memory, or be copied the other way. */
static bool meets_local_memory(const struct twin_facts *facts, unsigned buffer)
{
    return facts->local_taint & with_escapes(facts, region_bit(buffer)) ||
           facts->regions[buffer].carries & with_escapes(facts, facts->local_regions);
}

static struct full_checks checks_in(const struct shadows *shadows, const struct plan *plan)
{
    const struct clsan_plan *header = (const struct clsan_plan *)shadows->layout.bytes;
    struct full_checks full = {0};
    if (!shadows->layout.length)
        return full;
    full.checks = (header->has_global_race_shadows ? CHECK_GLOBAL_RACES : 0) |
                  (header->slot_words ? CHECK_LOCAL_SHADOWS : 0);
    full.finds_unset_local =
        shadows->race_regions & shadows->init_regions & ~plan->twin->manifest.facts.buffers;
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        full.has_bitmaps |= shadows->arguments[i].wants_bitmap &&
                            meets_local_memory(&plan->twin->manifest.facts, region_of_argument(i));
    return full;
}

/* Its turn depends on what it would have in full. */
void shadows_plan(struct shadows *shadows, const struct plan *plan, bool checks_bounds,
                  uint64_t scope)
{
    plan_turn(shadows, plan, (struct turn){0});
    struct full_checks full = checks_in(shadows, plan);
    full.checks |= checks_bounds ? CHECK_BOUNDS : 0;
    shadows->turn = turn_for(plan, full, scope);
    if (shadows->turn.omitted & ~CHECK_BOUNDS || shadows->turn.is_left_out ||
        (shadows->turn.is_chosen && shadows->is_sampled))
        plan_turn(shadows, plan, shadows->turn);
}

static cl_int bind_race_shadows(struct shadows *shadows, const struct plan *plan, cl_kernel kernel,
                                cl_uint index, cl_command_queue queue)
{
    struct clsan_plan *header = (struct clsan_plan *)shadows->layout.bytes;
    if (!shadows->layout.length)
        return CL_OUT_OF_HOST_MEMORY;
    if (shadows->words &&
        !(shadows->race_buffer = race_buffer_take(plan->twin->on, queue, shadows->words,
                                                  &header->epoch, &shadows->cleared)))
        drop_race_shadows(shadows, "its shadow memory does not fit on the device");
    if (shadows->cleared)
        text_add_bytes(&shadows->waits, (const void *)&shadows->cleared, sizeof(cl_event));
    const cl_int status = driver.clSetKernelArg(
        kernel, index, sizeof(cl_mem),
        shadows->race_buffer ? (const void *)&shadows->race_buffer->handle : NULL);
    return status ? status
                  : driver.clSetKernelArg(kernel, index + 1, shadows->layout.length, header);
}

cl_int shadows_bind(struct shadows *shadows, const struct plan *plan,
                    const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue)
{
    const struct variant *variant = kernel->variant;
    if (!variant->race_regions && !(variant->init_regions & plan->twin->manifest.facts.buffers))
        return CL_SUCCESS;
    const cl_int status = bind_race_shadows(shadows, plan, kernel->handle, index, queue);
    return status ? status : bind_init_shadows(shadows, plan, kernel, index + 2, queue);
}

void shadows_release(struct shadows *shadows, cl_uint argument_count)
{
    race_buffer_give_back(shadows->race_buffer);
    RELEASE(shadows->cleared);
    for (cl_uint i = 0; i < argument_count; i++) {
        struct argument_init *argument = &shadows->arguments[i];
        RELEASE(argument->bitmap);
        RELEASE(argument->ready);
        copier_end(argument->copied_into);
        *argument = (struct argument_init){0};
    }
    text_free(&shadows->layout);
    text_free(&shadows->areas);
    text_free(&shadows->waits);
    *shadows = (struct shadows){.arguments = shadows->arguments};
}
