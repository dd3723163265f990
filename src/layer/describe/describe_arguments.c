#include "capture/types.h"
#include "layer/describe/describe.h"
#include "layer/objects/handles.h"
#include "layer/objects/svm.h"

#define ACCESS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

static json_t *sizes_json(const size_t *sizes, size_t count, size_t otherwise)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list,
            json_integer((json_int_t)(sizes && (sizes[i] || !otherwise) ? sizes[i] : otherwise)));
    return list;
}

struct captured_bytes place_of_memory(const struct memory *memory)
{
    struct captured_bytes place = {memory->object.handle, NULL, 0, usable_size(&memory->facts),
                                   memory->facts};
    const struct memory *whole = parent_memory(memory);
    if (memory->facts.is_part && whole) {
        place.handle = whole->object.handle;
        place.offset = memory->facts.offset;
        place.facts.flags |= whole->facts.flags & ~(cl_mem_flags)ACCESS;
    }
    if (memory->facts.axes)
        place.size = memory->facts.pixel_size;
    for (unsigned i = 0; i < memory->facts.axes; i++)
        place.size *= memory->facts.lengths[i];
    return place;
}

static bool overlap(const struct captured_bytes *one, const struct captured_bytes *other)
{
    return one->handle == other->handle && one->start == other->start &&
           one->offset < other->offset + other->size && other->offset < one->offset + one->size;
}

/* Arguments that share bytes share one memory object, which spans them all. */
static struct captured_bytes span_of_sharers(struct captured_bytes whole,
                                             const struct captured_bytes *all, size_t count)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < count; i++) {
            if (!overlap(&whole, &all[i]))
                continue;
            const size_t start = all[i].offset < whole.offset ? all[i].offset : whole.offset;
            const size_t end = all[i].offset + all[i].size > whole.offset + whole.size
                                   ? all[i].offset + all[i].size
                                   : whole.offset + whole.size;
            has_grown |= end - start > whole.size;
            whole.offset = start;
            whole.size = end - start;
            if ((all[i].facts.flags ^ whole.facts.flags) & ACCESS)
                whole.facts.flags &= ~(cl_mem_flags)ACCESS;
        }
    }
    return whole;
}

static json_t *described_memory(const struct captured_bytes *place)
{
    const struct memory_facts *facts = &place->facts;
    json_t *memory =
        json_pack("{ss sI sI}", "kind", facts->axes ? "image" : "buffer", "size",
                  (json_int_t)place->size, "flags", (json_int_t)(facts->flags & ACCESS));
    if (facts->axes)
        json_object_set_new(memory, "image",
                            json_pack("{si si si so}", "type", facts->type, "order",
                                      facts->format.image_channel_order, "channel",
                                      facts->format.image_channel_data_type, "lengths",
                                      sizes_json(facts->lengths, 3, 1)));
    return memory;
}

json_t *described_bytes(struct span bytes)
{
    SCOPED struct text hex = {0};
    for (size_t i = 0; i < bytes.length; i++)
        text_format(&hex, "%02x", (unsigned char)bytes.bytes[i]);
    return json_pack("{ss ss}", "kind", "value", "bytes", text_string(&hex));
}

json_t *described_place(const struct captured_bytes *place, size_t offset)
{
    return json_pack("{ss sI sI sI}", "kind", "memory", "offset", (json_int_t)offset, "size",
                     (json_int_t)(place->size - offset), "flags",
                     (json_int_t)(place->facts.flags & ACCESS));
}

static json_t *described_value(const struct argument *argument)
{
    cl_sampler sampler = handle_in(argument);
    HELD struct object *live = sampler ? object_find(&sampler_class, sampler) : NULL;
    if (live)
        return json_pack(
            "{ss sb si si}", "kind", "sampler", "normalized",
            QUERY(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), "addressing",
            QUERY(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
            "filter", QUERY(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE));
    return described_bytes(span_of(&argument->bytes));
}

/* Sets `place` if the argument has one. */
static json_t *described_argument(const struct argument *argument, struct captured_bytes *place,
                                  struct text *refusal)
{
    const char *problem = NULL;
    size_t offset = 0;
    if (argument->form == ARGUMENT_SIZE_ONLY)
        return json_pack("{ss sI}", "kind", "local", "size", (json_int_t)argument->size);
    if (argument->form == ARGUMENT_POINTER && !argument->pointer)
        return json_pack("{ss}", "kind", "null");
    if (argument->form == ARGUMENT_BYTES && !argument->memory)
        return described_value(argument);
    HELD struct allocation *svm = argument->pointer ? svm_find((uintptr_t)argument->pointer) : NULL;
    if (argument->memory && argument->memory->object.is_alive) {
        *place = place_of_memory(argument->memory);
        problem = place->facts.type == CL_MEM_OBJECT_PIPE ? "an argument is a pipe" : NULL;
    } else if (svm) {
        offset = (uintptr_t)argument->pointer - svm->base;
        *place = (struct captured_bytes){.start = (char *)argument->pointer - offset,
                                         .size = svm->size,
                                         .facts.flags = svm->flags};
        problem =
            svm->flags & CL_MEM_SVM_ATOMICS ? "the host may change its SVM while it runs" : NULL;
    } else {
        problem =
            "an argument is unset or released, or points into memory that clsan does not know";
    }
    if (problem && !refusal->length)
        text_add(refusal, problem);
    return described_place(place, offset);
}

/* Only a pointer into the middle of SVM needs SVM to be replayed. */
static void add_memory(json_t *argument, const struct captured_bytes *own,
                       struct captured_bytes whole, json_t *memories, struct text *places)
{
    size_t index = 0;
    while (index < json_array_size(memories) &&
           !overlap(&((const struct captured_bytes *)places->bytes)[index], own))
        index++;
    if (index == json_array_size(memories)) {
        text_add_bytes(places, &whole, sizeof whole);
        if (!places->failed)
            json_array_append_new(memories, described_memory(&whole));
    }
    if (!own->handle && integer_at(argument, "offset"))
        json_object_set_new(json_array_get(memories, index), "kind", json_string("svm"));
    if (own->handle)
        set_integer(argument, "offset", own->offset - whole.offset);
    set_integer(argument, "memory", index);
}

bool describe_places(const struct launching *call, json_t *arguments,
                     const struct captured_bytes *own, json_t *capture, struct text *places,
                     struct text *refusal)
{
    const struct kernel *kernel = call->kernel;
    json_t *memories = json_array();
    json_t *range = json_pack("{so so}", "global", sizes_json(call->global, call->dimensions, 0),
                              "offset", sizes_json(call->offset, call->dimensions, 0));
    if (call->local)
        json_object_set_new(range, "local", sizes_json(call->local, call->dimensions, 0));
    for (cl_uint i = 0; own && i < kernel->count; i++)
        if (own[i].size)
            add_memory(json_array_get(arguments, i), &own[i],
                       span_of_sharers(own[i], own, kernel->count), memories, places);
    EACH_ITEM (memory, memories) {
        const json_t *image = json_object_get(memory, "image");
        if (!refusal->length && image && !image_pixel_bytes(image))
            text_add(refusal, "an image has a format that clsan does not know");
    }
    if (!refusal->length && (!own || places->failed))
        text_add(refusal, strerror(ENOMEM));
    json_object_update_new(capture, json_pack("{so so sO so}", "kernel",
                                              json_textf("%s", text_string(&kernel->name)), "range",
                                              range, "arguments", arguments, "memory", memories));
    return !refusal->length;
}

bool describe_arguments(const struct launching *call, json_t *capture, struct text *places,
                        struct text *refusal)
{
    struct kernel *kernel = call->kernel;
    SCOPED struct text room = {0};
    struct captured_bytes *own = text_grow(&room, kernel->count * sizeof *own);
    json_auto_t *arguments = json_array();
    os_lock(&kernel->lock);
    for (cl_uint i = 0; own && i < kernel->count; i++)
        json_array_append_new(arguments,
                              described_argument(&kernel->arguments[i], &own[i], refusal));
    os_unlock(&kernel->lock);
    return describe_places(call, arguments, own, capture, places, refusal);
}
