#include "layer/tracing/snapshot.h"

#include "capture/capture.h"
#include "layer/describe/describe.h"
#include "layer/tracing/changes.h"
#include "os/clock.h"

/* Of one snapshot's memory, and of all of a process's. */
enum { MOST_BYTES = 256 << 20, MOST_BYTES_IN_ALL = 2047 << 20 };

#define LONGEST_READING_S 2.0

atomic_uint snapshots_in_progress;

static json_t *described_sampler(uint64_t bits)
{
    return json_pack(
        "{ss sb si si}", "kind", "sampler", "normalized", (int)(bits & CLSAN_SAMPLER_NORMALIZED),
        "addressing",
        (int)(CL_ADDRESS_NONE + (bits & CLSAN_SAMPLER_ADDRESSING) / CLSAN_SAMPLER_TO_EDGE),
        "filter", bits & CLSAN_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

/* NULL if a capture cannot have it. SVM is never read, so its `start` only tells it from other SVM.
 */
static json_t *described_object(const struct parameter *parameter,
                                const struct launch_argument *argument,
                                struct captured_bytes *place)
{
    const json_int_t size = (json_int_t)(argument->word & CLSAN_LARGEST_SIZE);
    if (parameter->kind == PARAMETER_SAMPLER)
        return described_sampler(argument->word);
    if (argument->is_local)
        return json_pack("{ss sI}", "kind", "local", "size", size);
    if (argument->memory)
        *place = place_of_memory(argument->memory);
    else if (argument->allocation)
        *place = (struct captured_bytes){.start = (char *)argument->allocation,
                                         .size = argument->allocation->size,
                                         .facts.flags = argument->allocation->flags};
    else
        return size || flags_of(argument) & CLSAN_TRUSTED ? NULL
                                                          : json_pack("{ss}", "kind", "null");
    return described_place(place, argument->memory ? 0 : argument->place);
}

/* A vast range is cut off after the traced work-items' groups, unless the kernel could tell. */
static size_t needed_size(const struct snapshot *snapshot, size_t axis)
{
    enum { VAST = 1 << 24, ANY_GROUP = 1024 };
    const struct range *range = &snapshot->plan->range;
    const size_t group = range->local[axis] ? range->local[axis] : ANY_GROUP;
    const size_t needed = ((snapshot->last_ids[axis] - range->offset[axis]) / group + 1) * group;
    return items_in(range) > VAST && needed < range->global[axis] &&
                   !snapshot->plan->twin->manifest.facts.asks_for_range
               ? needed
               : range->global[axis];
}

static bool describe(struct snapshot *snapshot, json_t *capture, struct text *places)
{
    const struct plan *plan = snapshot->plan;
    const char *kept = text_string(snapshot->values);
    SCOPED struct text room = {0};
    struct captured_bytes *own = text_grow(&room, plan->kernel->count * sizeof *own);
    json_auto_t *arguments = json_array();
    for (cl_uint i = 0; own && !snapshot->values->failed && i < plan->kernel->count; i++) {
        const struct parameter *parameter =
            manifest_parameter(&plan->twin->manifest, plan->signature, i);
        const bool has_bytes = !plan->arguments[i].has_word && *kept++;
        json_array_append_new(arguments,
                              plan->arguments[i].has_word
                                  ? described_object(parameter, &plan->arguments[i], &own[i])
                              : has_bytes ? described_bytes((struct span){kept, parameter->size})
                                          : NULL);
        kept += has_bytes ? parameter->size : 0;
    }
    if (json_array_size(arguments) != plan->kernel->count) {
        text_add(&snapshot->refusal, "one of its arguments cannot be given to another process");
        return false;
    }
    const struct range *range = &plan->range;
    size_t global[3];
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        global[i] = needed_size(snapshot, i);
    const struct launching call = {.kernel = plan->kernel,
                                   .dimensions = (cl_uint)range->dimensions,
                                   .offset = range->offset,
                                   .global = global,
                                   .local = range->local[0] ? range->local : NULL};
    return describe_places(&call, arguments, own, capture, places, &snapshot->refusal);
}

/* The buffer or the image that has a memory object's bytes, if the kernel reads those. */
static struct memory *read_object(const struct plan *plan, const json_t *capture, size_t index)
{
    EACH_AT (argument, capture, "arguments") {
        struct memory *memory = plan->arguments[argument_index].memory;
        if (memory && (size_t)integer_at(argument, "memory") == index &&
            plan->twin->manifest.facts.read & region_bit(region_of_argument(argument_index)))
            return memory->facts.is_part && parent_memory(memory) ? parent_memory(memory) : memory;
    }
    return NULL;
}

/* What the launch itself has changed is still the likeliest to bring its fault back. What a later
 * command changes may not be there yet, and a read of it could wait for long. */
static void save_memory(struct snapshot *snapshot, json_t *capture, const struct text *places,
                        const char *folder)
{
    static atomic_size_t saved;
    const struct plan *plan = snapshot->plan;
    const double deadline = os_seconds() + LONGEST_READING_S;
    cl_command_queue queue =
        driver.clCreateCommandQueue(plan->twin->on.context, plan->twin->on.device, 0, NULL);
    size_t room = MOST_BYTES;
    EACH_AT (object, capture, "memory") {
        const struct captured_bytes *place =
            (const struct captured_bytes *)places->bytes + object_index;
        struct memory *memory = read_object(plan, capture, object_index);
        if (!queue || !memory || place->size > room || saved + place->size > MOST_BYTES_IN_ALL ||
            last_change_of(memory) > snapshot->time || os_seconds() > deadline ||
            !retain_if_alive(memory))
            continue;
        SCOPED struct text name = text_new("before-%zu.bin", object_index), failure = {0};
        json_object_set_new(
            object, "before",
            save_contents(queue, place, folder, text_string(&name), deadline, &failure));
        driver.clReleaseMemObject(memory->object.handle);
        room -= place->size;
        saved += place->size;
    }
    RELEASE(queue);
}

bool save_snapshot(struct snapshot *snapshot, const char *folder)
{
    const struct plan *plan = snapshot->plan;
    SCOPED struct text places = {0};
    if (!os_make_folder(folder, true))
        text_add(&snapshot->refusal, strerror(errno));
    json_auto_t *capture = snapshot->refusal.length
                               ? NULL
                               : describe_program(program_of(plan->kernel), plan->twin->on.device,
                                                  folder, false, &snapshot->refusal);
    if (!capture || !describe(snapshot, capture, &places))
        return false;
    if (snapshot->is_over)
        save_memory(snapshot, capture, &places, folder);
    EACH_AT (argument, capture, "arguments") {
        struct memory *memory = plan->arguments[argument_index].memory;
        const json_t *object = item_at(capture, "memory", (size_t)integer_at(argument, "memory"));
        if (json_object_get(argument, "memory") && (!memory || !json_object_get(object, "before") ||
                                                    last_change_of(memory) >= snapshot->time))
            snapshot->changed |= region_bit(region_of_argument(argument_index));
    }
    set_flag(capture, "runs_on_zeros");
    if (!capture_save(folder, capture))
        text_add(&snapshot->refusal, strerror(errno));
    return !snapshot->refusal.length;
}
