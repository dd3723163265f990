/* Warns of bytes that one kernel stored as integers and another loads as floating point, or the
 * reverse. Commands are taken in the order of their calls. */
#include "layer/call/findings.h"
#include "layer/call/launching.h"
#include "layer/plan/plan.h"
#include "layer/suspect/contents.h"
#include "layer/wording/launch.h"
#include "layer/wording/wording.h"

static struct slice slice_of_argument(const struct launch_argument *argument, struct extent extent)
{
    if (!argument->is_svm)
        return slice_of_memory(argument->memory, (struct byte_range){extent.start, extent.end});
    HELD struct allocation *allocation = svm_find(argument->identity);
    return slice_of_allocation(allocation, (struct byte_range){argument->place + extent.start,
                                                               argument->place + extent.end});
}

/* With no class, if the kernel takes the argument as no one class of number. */
static struct number_use numbers_of(const struct plan *plan, size_t index)
{
    const struct manifest *manifest = &plan->twin->manifest;
    for (size_t i = 0; i < manifest->numbers.count; i++)
        if (manifest->numbers.rows[i].argument == index &&
            !use_of_argument(plan->twin, index)->is_opaque)
            return manifest->numbers.rows[i];
    return (struct number_use){.load = NO_SITE, .store = NO_SITE};
}

static bool meet(struct extent one, size_t one_place, struct extent other, size_t other_place)
{
    return other.start < other.end && other_place + other.start < one_place + one.end &&
           one_place + one.start < other_place + other.end;
}

/* Whether the launch also writes those bytes of an argument through another, or reads them as
 * something else. */
static bool has_rival(const struct plan *plan, size_t index, struct extent extent)
{
    const struct launch_argument *own = &plan->arguments[index];
    for (size_t i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *other = &plan->arguments[i];
        if (i != index && other->identity == own->identity &&
            (meet(extent, own->place, other->footprint.written, other->place) ||
             (meet(extent, own->place, other->footprint.read, other->place) &&
              numbers_of(plan, i).class != numbers_of(plan, index).class)))
            return true;
    }
    return false;
}

static void warn(const struct call *call, const struct plan *plan, struct number_use use,
                 const json_t *writer)
{
    const struct site *site = &plan->twin->manifest.sites.rows[use.load];
    const char *name = argument_name(plan, use.argument), *stored = string_at(writer, "type");
    json_t *finding =
        finding_new("buffer-type", SEVERITY_WARNING,
                    "kernel `%s` reads `%s` as `%s`, but kernel `%s` wrote those bytes as `%s`",
                    plan->signature->name, name, site->type, string_at(writer, "kernel"), stored);
    add_site_source(finding, site, "read as %s",
                    use.class == NUMBERS_INTEGER ? "integers" : "floating point");
    json_auto_t *place = json_deep_copy(json_object_get(writer, "place"));
    finding_add_source(finding, place, "written as `%s`", stored);
    finding_set(finding, "hint",
                "the bits are not converted; give both kernels one type or, if this is meant, "
                "read `%s` and use as_%s",
                stored, site->type);
    finding_set(finding, "kernel", "%s", plan->signature->name);
    finding_set(finding, "key", "%s", name);
    add_current_launch(finding, call->launch_number, plan);
    send_at_call(finding, "launched");
}

/* A kernel may read its output only where the caller asks, as in `beta ? c[i] : 0`. */
static void check_loads(const struct call *call, const struct plan *plan, size_t index)
{
    const struct number_use use = numbers_of(plan, index);
    const struct footprint *footprint = &plan->arguments[index].footprint;
    const bool is_output = footprint->written.start < footprint->written.end;
    if (use.load == NO_SITE || (is_output && !footprint->read.is_dense) ||
        has_rival(plan, index, footprint->read))
        return;
    const json_t *writer =
        writer_of(slice_of_argument(&plan->arguments[index], footprint->read),
                  use.class == NUMBERS_INTEGER ? NUMBERS_FLOATING : NUMBERS_INTEGER,
                  footprint->read.is_dense);
    if (writer)
        warn(call, plan, use, writer);
}

static void note_stores(const struct plan *plan, size_t index)
{
    const struct launch_argument *argument = &plan->arguments[index];
    const struct number_use use = numbers_of(plan, index);
    const struct extent written = argument->footprint.written;
    const struct slice slice = slice_of_argument(argument, written);
    json_auto_t *writer = NULL;
    if (use.store != NO_SITE && slice.contents && !has_rival(plan, index, written)) {
        const struct site *site = &plan->twin->manifest.sites.rows[use.store];
        writer = json_pack("{so so so}", "kernel", json_textf("%s", plan->signature->name), "type",
                           json_textf("%s", site->type), "place", place_json(&site->place));
    }
    note_numbers(slice, writer ? use.class : NUMBERS_UNKNOWN, writer, written.is_dense);
}

static void forget_all(struct call *call)
{
    (void)call;
    OS_HOLD(&contents_lock);
    forget_all_contents();
}

static void follow_launch(struct call *call)
{
    if (!call->ran_twin) {
        forget_all(call);
        return;
    }
    const struct launching launching = launching_of(call);
    const struct range range = range_of_launch(call);
    os_lock(&launching.kernel->lock);
    const struct plan *plan = plan_of(launching.kernel, launching.device, &range);
    os_lock(&contents_lock);
    for (size_t i = 0; plan && i < plan->kernel->count; i++)
        check_loads(call, plan, i);
    for (size_t i = 0; plan && i < plan->kernel->count; i++)
        note_stores(plan, i);
    if (!plan || (plan->twin->manifest.facts.regions[CLSAN_REGION_SVM].mode & CLSAN_WRITE))
        forget_all_contents();
    os_unlock(&contents_lock);
    os_unlock(&launching.kernel->lock);
}

static void follow_transfer(struct call *call)
{
    const struct transfer *transfer = call_transfer(call);
    const bool is_map = transfer->kind == TRANSFER_MAP;
    const struct side *side = is_map ? &transfer->from : &transfer->to;
    if (is_map && transfer->map_flags == CL_MAP_READ)
        return;
    HELD struct allocation *allocation =
        side->kind == SIDE_HOST ? allocation_around(side->host) : NULL;
    const size_t offset = allocation ? (uintptr_t)side->host - allocation->base : 0;
    const struct byte_range range =
        side->box.width
            ? (struct byte_range){offset + side->box.start, offset + box_end(&side->box)}
            : (struct byte_range){0, side->memory ? side->memory->facts.size : 0};
    OS_HOLD(&contents_lock);
    note_numbers(allocation ? slice_of_allocation(allocation, range)
                            : slice_of_memory(side->memory, range),
                 NUMBERS_UNKNOWN, NULL, true);
}

void observe_buffer_types(void)
{
    if (!(session->settings.checks & GROUP_SUSPECT))
        return;
    hook_launches(PHASE_SUCCESS, follow_launch);
    HOOK_EACH(PHASE_SUCCESS, function->transfer && function->transfer != TRANSFER_UNMAP,
              follow_transfer);
    HOOK_EACH(PHASE_SUCCESS, starts_with(function->name, "clEnqueueAcquire"), forget_all);
    ON_SUCCESS(clEnqueueNativeKernel, forget_all);
    ON_SUCCESS(clEnqueueCommandBufferKHR, forget_all);
}
