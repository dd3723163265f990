/* Decides which buffers of a launch need their init shadow, and notes what the launch writes. */
#include "layer/shadows/init_copies.h"
#include "layer/shadows/init_scans.h"
#include "layer/shadows/shadows.h"

static struct init_state *state_of(const struct launch_argument *argument)
{
    return argument->allocation ? init_slice_of_svm(argument->allocation).state
                                : init_slice_of(argument->memory).state;
}

/* All SVM counts as written, but for what the plan, if any, has as an argument from its start. */
static void set_allocations(cl_context context, const struct plan *sparing)
{
    SCOPED struct text list = {0};
    svm_list(context, &list);
    EACH_IN (const struct clsan_range, range, list) {
        HELD struct allocation *allocation = svm_find(range->base);
        bool is_spared = false;
        for (cl_uint i = 0; sparing && i < sparing->kernel->count; i++)
            is_spared |=
                sparing->arguments[i].allocation == allocation && !sparing->arguments[i].place;
        if (!is_spared)
            init_set_all(init_slice_of_svm(allocation).state);
    }
}

/* What goes to code that is not checked, or is written through a pointer of unknown provenance. */
static void set_unfollowed(const struct plan *plan)
{
    const struct region_use *svm = &plan->twin->manifest.facts.regions[CLSAN_REGION_SVM];
    if (svm->mode & CLSAN_WRITE || svm->is_opaque)
        set_allocations(plan->twin->on.context, plan);
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        if (use_of_argument(plan->twin, i)->is_opaque)
            init_set_all(state_of(&plan->arguments[i]));
}

/* Whether an argument only reads, and only bytes that are set and that the launch leaves alone. */
static bool reads_only_set_bytes(const struct plan *plan, cl_uint index)
{
    const struct launch_argument *argument = &plan->arguments[index];
    const struct init_state *state = state_of(argument);
    const struct byte_range read = bytes_of(argument, argument->footprint.read);
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *alias = &plan->arguments[i];
        const struct byte_range written = bytes_of(alias, alias->footprint.written);
        if (alias->identity == argument->identity && written.start < read.end &&
            read.start < written.end)
            return false;
    }
    return use_of_argument(plan->twin, index)->mode == CLSAN_READ && state &&
           !byte_set_meets(&state->unset, read);
}

/* Aliases must all keep up the one bitmap. */
static void want_bitmap(struct shadows *shadows, const struct plan *plan, uintptr_t identity)
{
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        if (plan->arguments[i].identity == identity && use_of_argument(plan->twin, i)->mode &&
            !reads_only_set_bytes(plan, i)) {
            shadows->arguments[i].wants_bitmap = true;
            shadows->init_regions |= region_bit(region_of_argument(i));
        }
    }
}

/* The region of the variables whose address is taken, if unset values of `sources` can get there.
 */
static uint64_t escapes_for(const struct twin_facts *facts, uint64_t sources)
{
    return facts->escaped_taint & sources && !facts->regions[CLSAN_REGION_ESCAPED].is_opaque
               ? region_bit(CLSAN_REGION_ESCAPED)
               : 0;
}

/* A buffer needs its bitmap if the launch may read unset bytes of it, write into those
 * unforeseeably, or copy unset values into it. */
void plan_init_shadows(struct shadows *shadows, const struct plan *plan)
{
    const struct twin_facts *facts = &plan->twin->manifest.facts;
    /* The check of divisions needs this one too. */
    shadows->init_regions |= region_bit(CLSAN_REGION_PRIVATE);
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    shadows->init_regions |=
        escapes_for(facts, shadows->init_regions | region_bit(CLSAN_REGION_ESCAPED));
    const uint64_t own_sources = shadows->init_regions;
    uint64_t buffer_sources = 0;
    /* To follow the kernel's own unset values into a buffer that is set would cost most launches a
     * bitmap. `clsan compare` must know of them all, or it may blame a driver. */
    const bool follows_all =
        !plan->twin->has_run || session->settings.is_nested || session->settings.is_exhaustive;
    OS_HOLD(&init_lock);
    set_unfollowed(plan);
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        const struct init_state *state = state_of(argument);
        if (state && byte_set_meets(&state->unset, bytes_of(argument, argument->footprint.read))) {
            want_bitmap(shadows, plan, argument->identity);
            buffer_sources |= region_bit(region_of_argument(i));
        }
    }
    buffer_sources |= escapes_for(facts, buffer_sources);
    shadows->init_regions |= buffer_sources;
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        const struct extent written = argument->footprint.written;
        const struct init_state *state = state_of(argument);
        const struct region_use *use = use_of_argument(plan->twin, i);
        struct argument_init *init = &shadows->arguments[i];
        if (!state || state->is_shared || use->is_opaque)
            continue;
        init->gets_unset = use->carries & (buffer_sources | (follows_all ? own_sources : 0));
        init->is_filled = written.is_dense && !(use->carries & (buffer_sources | own_sources));
        if (init->gets_unset ||
            (!init->is_filled && byte_set_meets(&state->unset, bytes_of(argument, written))))
            want_bitmap(shadows, plan, argument->identity);
    }
}

static void take_bitmap(struct shadows *shadows, struct argument_init *init,
                        struct init_state *state, cl_command_queue queue)
{
    if (init_update_bitmap(state, &(struct command_order){.queue = queue}, &shadows->waits)) {
        driver.clRetainMemObject(init->bitmap = state->bitmap);
        if (state->ready)
            driver.clRetainEvent(init->ready = state->ready);
    } else if (!order_is_in_doubt()) {
        shadows->lacks_bitmap = true;
    }
}

cl_int bind_init_shadows(struct shadows *shadows, const struct plan *plan,
                         const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue)
{
    cl_int status = CL_SUCCESS;
    OS_HOLD(&init_lock);
    for (cl_uint i = 0; i < plan->kernel->count && status == CL_SUCCESS; i++) {
        struct argument_init *init = &shadows->arguments[i];
        struct init_state *state = init->wants_bitmap ? state_of(&plan->arguments[i]) : NULL;
        if (state)
            take_bitmap(shadows, init, state, queue);
        if ((plan->arguments[i].is_global || plan->arguments[i].is_image) &&
            kernel->variant->init_regions & region_bit(region_of_argument(i)))
            status = driver.clSetKernelArg(kernel->handle, index++, sizeof(cl_mem),
                                           init->bitmap ? (const void *)&init->bitmap : NULL);
    }
    return status;
}

static void name_writer(struct init_state *state, const struct plan *plan, cl_uint index)
{
    const struct launch_argument *argument = &plan->arguments[index];
    const size_t element = argument->is_image ? argument->facts.pixel_size
                                              : use_of_argument(plan->twin, index)->element;
    state->writer.length = 0;
    text_format(&state->writer, "`%s` of kernel `%s`", argument_name(plan, index),
                text_string(&plan->kernel->name));
    state->element = element && !session->settings.is_nested ? element : 1;
    state->first_element = plan->arguments[index].place;
}

void note_writes(const struct shadows *shadows, const struct plan *plan, cl_command_queue queue,
                 cl_event launch)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    OS_HOLD(&init_lock);
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        struct argument_init *init = &shadows->arguments[i];
        const struct byte_range written = bytes_of(argument, argument->footprint.written);
        struct init_state *state =
            use_of_argument(plan->twin, i)->mode & CLSAN_WRITE ? state_of(argument) : NULL;
        if (!state)
            continue;
        const bool has_bitmap = init->bitmap && init->bitmap == state->bitmap;
        if (has_bitmap && init->gets_unset) {
            byte_set_add(&state->unset, written);
            state->generation++;
            init->copied_into = copier_begin(state);
        } else if (has_bitmap && init->is_filled) {
            byte_set_remove(&state->unset, written);
        } else if (!has_bitmap) {
            init_set(state, written);
        }
        if (!state->unset.list.length) {
            init_set_all(state);
            continue;
        }
        name_writer(state, plan, i);
        if (has_bitmap)
            scan_after_launch(state, queue, launch);
    }
}

void note_unseen_writes(struct kernel *kernel, cl_command_queue queue)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    if (!kernel) {
        writes_unseen = true;
        return;
    }
    OS_HOLD(&kernel->lock);
    os_lock(&init_lock);
    for (cl_uint i = 0; i < kernel->count; i++)
        init_set_all(init_slice_of(kernel->arguments[i].memory).state);
    set_allocations(NATIVE_QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), NULL);
    os_unlock(&init_lock);
}
