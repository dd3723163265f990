#include "layer/record/describe.h"

#include "base/options.h"
#include "capture/capture.h"
#include "capture/flatten.h"
#include "capture/types.h"
#include "layer/emulate/dialect.h"
#include "layer/objects/handles.h"
#include "layer/objects/svm.h"
#include "layer/twins/units.h"
#include "protocol/rewriting.h"

#include <errno.h>
#include <stdio.h>

#define ACCESS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

static json_t *described_device(cl_device_id device)
{
    static const struct {
        const char *member;
        cl_device_info name;
    } strings[] = {{"name", CL_DEVICE_NAME},
                   {"vendor", CL_DEVICE_VENDOR},
                   {"version", CL_DEVICE_VERSION},
                   {"driver", CL_DRIVER_VERSION},
                   {"language", CL_DEVICE_OPENCL_C_VERSION},
                   {"extensions", CL_DEVICE_EXTENSIONS}};
    char value[16384] = "";
    json_t *facts = json_object(), *limits = json_object();
    cl_platform_id platform = QUERY(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    native_driver.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof value, value, NULL);
    json_object_set_new(facts, "platform", json_textf("%s", value));
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (native_driver.clGetDeviceInfo(device, strings[i].name, sizeof value, value, NULL) ==
            CL_SUCCESS)
            json_object_set_new(facts, strings[i].member, json_textf("%s", value));
    for (int i = 0; i < LIMITS; i++) {
        json_int_t number = 0;
        if (limit_facts[i].size &&
            native_driver.clGetDeviceInfo(device, limit_facts[i].query, limit_facts[i].size,
                                          &number, NULL) == CL_SUCCESS)
            json_object_set_new(limits, limit_facts[i].name, json_integer(number));
    }
    json_object_set_new(facts, "limits", limits);
    if (worn_profile())
        json_object_set_new(facts, "as", json_textf("%s", worn_profile()->name));
    return facts;
}

/* Intel's -s takes the source's path. */
static json_t *options_without_paths(const char *options)
{
    struct text words = {0}, kept = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);) {
        if (word_in(word.bytes, "-s -include"))
            fields_next(&list);
        else if (!option_has_path(word.bytes) && !starts_with(word.bytes, "-D__clsan_"))
            text_format(&kept, "%s%s", kept.length ? " " : "", word.bytes);
    }
    json_t *string = json_text(span_of(&kept));
    text_free(&words);
    text_free(&kept);
    return string;
}

static bool add_unit(json_t *units, cl_context context, struct span unit, const char *folder)
{
    char name[32] = "kernel.cl";
    struct text source = {0};
    if (json_array_size(units))
        snprintf(name, sizeof name, "kernel-%zu.cl", json_array_size(units) + 1);
    add_prologue(context, &source);
    flatten_unit(unit, &source);
    json_t *entry = source.failed ? NULL : capture_write_file(folder, name, span_of(&source));
    text_free(&source);
    if (!entry)
        return false;
    json_array_append_new(
        units, json_pack("{so so}", "source", entry, "options",
                         options_without_paths(
                             field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS).bytes)));
    return true;
}

static bool lacks_files(struct span units)
{
    bool lacks = false;
    for (struct span unit; fields_take(&units, &unit);)
        lacks |= !field_at(unit, UNIT_MACROS).length &&
                 strstr(field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE).bytes, "include");
    return lacks;
}

/* Gives the recipe's RECIPE_LINK, in `link`. */
static bool get_units(struct program *program, cl_device_id device, bool completes,
                      struct text *units, struct text *link, struct text *refusal)
{
    struct text recipe = {0};
    if (!program) {
        text_add(refusal, "clsan did not see its program made");
        return false;
    }
    program_recipe(program, device, &recipe);
    const struct span stored = field_at(span_of(&recipe), RECIPE_UNITS);
    text_add(refusal, field_at(span_of(&recipe), RECIPE_REFUSAL).bytes);
    text_add(link, field_at(span_of(&recipe), RECIPE_LINK).bytes);
    text_add_bytes(units, stored.bytes, stored.length);
    text_free(&recipe);
    if (!refusal->length && completes)
        complete_units((struct target){program->context, device}, units, refusal);
    return !refusal->length;
}

json_t *describe_program(struct program *program, cl_device_id device, const char *folder,
                         bool is_thorough, struct text *refusal)
{
    struct text units = {0}, link = {0};
    json_t *described = json_array(), *capture = NULL;
    if (get_units(program, device, false, &units, &link, refusal) && lacks_files(span_of(&units))) {
        if (is_thorough)
            complete_units((struct target){program->context, device}, &units, refusal);
        else
            text_add(refusal, "the files that it includes have not been read");
    }
    for (struct span list = span_of(&units), unit; !refusal->length && fields_take(&list, &unit);)
        if (!add_unit(described, program->context, unit, folder))
            text_add(refusal, strerror(errno));
    if (!refusal->length)
        capture = json_pack("{so sO}", "device", described_device(device), "units", described);
    if (link.length)
        json_object_set_new(capture, "link_options", options_without_paths(link.bytes + 1));
    json_decref(described);
    text_free(&units);
    text_free(&link);
    return capture;
}

static json_t *sizes_json(const size_t *sizes, size_t count, size_t otherwise)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list,
            json_integer((json_int_t)(sizes && (sizes[i] || !otherwise) ? sizes[i] : otherwise)));
    return list;
}

static struct place place_of_memory(const struct memory *memory)
{
    struct place place = {memory->object.handle, NULL, 0, memory->facts.size, memory->facts};
    if (memory->facts.is_part && memory->object.parent &&
        memory->object.parent->class == &memory_class) {
        place.handle = memory->object.parent->handle;
        place.offset = memory->facts.offset;
        place.facts.flags |=
            ((const struct memory *)memory->object.parent)->facts.flags & ~(cl_mem_flags)ACCESS;
    }
    if (memory->facts.axes)
        place.size = memory->facts.pixel_size;
    for (unsigned i = 0; i < memory->facts.axes; i++)
        place.size *= memory->facts.lengths[i];
    return place;
}

static bool overlap(const struct place *one, const struct place *other)
{
    return one->handle == other->handle && one->start == other->start &&
           one->offset < other->offset + other->size && other->offset < one->offset + one->size;
}

/* Arguments that share bytes share one memory object, which spans them all. */
static struct place span_of_sharers(struct place whole, const struct place *all, size_t count)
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

static json_t *described_memory(const struct place *place)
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

static json_t *described_value(const struct argument *argument)
{
    cl_sampler sampler = NULL;
    struct text hex = {0};
    if (argument->size == sizeof(cl_sampler) && argument->bytes.bytes)
        memcpy((void *)&sampler, argument->bytes.bytes, sizeof(cl_sampler));
    HELD struct object *live = sampler ? object_find(&sampler_class, sampler) : NULL;
    if (live)
        return json_pack(
            "{ss sb si si}", "kind", "sampler", "normalized",
            QUERY(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), "addressing",
            QUERY(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
            "filter", QUERY(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE));
    for (size_t i = 0; i < argument->bytes.length; i++)
        text_format(&hex, "%02x", (unsigned char)text_string(&argument->bytes)[i]);
    json_t *value = json_pack("{ss ss}", "kind", "value", "bytes", text_string(&hex));
    text_free(&hex);
    return value;
}

/* Sets `place` if the argument has one. */
static json_t *described_argument(const struct argument *argument, struct place *place,
                                  struct text *refusal)
{
    const char *problem = NULL;
    json_int_t offset = 0;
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
        offset = (json_int_t)((uintptr_t)argument->pointer - svm->base);
        *place = (struct place){.start = (char *)argument->pointer - offset,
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
    return json_pack("{ss sI sI sI}", "kind", "memory", "offset", offset, "size",
                     (json_int_t)place->size - offset, "flags",
                     (json_int_t)(place->facts.flags & ACCESS));
}

/* Only a pointer into the middle of SVM needs SVM to be replayed. */
static void add_memory(json_t *argument, const struct place *own, struct place whole,
                       json_t *memories, struct text *places)
{
    size_t index = 0;
    while (index < json_array_size(memories) &&
           !overlap(&((const struct place *)places->bytes)[index], own))
        index++;
    if (index == json_array_size(memories)) {
        text_add_bytes(places, &whole, sizeof whole);
        if (!places->failed)
            json_array_append_new(memories, described_memory(&whole));
    }
    if (!own->handle && integer_at(argument, "offset"))
        json_object_set_new(json_array_get(memories, index), "kind", json_string("svm"));
    if (own->handle)
        json_object_set_new(argument, "offset",
                            json_integer((json_int_t)(own->offset - whole.offset)));
    json_object_set_new(argument, "memory", json_integer((json_int_t)index));
}

bool describe_arguments(const struct launching *call, json_t *capture, struct text *places,
                        struct text *refusal)
{
    struct kernel *kernel = call->kernel;
    struct text room = {0};
    struct place *own = text_grow(&room, kernel->count * sizeof *own);
    json_t *arguments = json_array(), *memories = json_array();
    json_t *range = json_pack("{so so}", "global", sizes_json(call->global, call->dimensions, 0),
                              "offset", sizes_json(call->offset, call->dimensions, 0));
    if (call->local)
        json_object_set_new(range, "local", sizes_json(call->local, call->dimensions, 0));
    pthread_mutex_lock(&kernel->lock);
    for (cl_uint i = 0; own && i < kernel->count; i++)
        json_array_append_new(arguments,
                              described_argument(&kernel->arguments[i], &own[i], refusal));
    pthread_mutex_unlock(&kernel->lock);
    for (cl_uint i = 0; own && i < kernel->count; i++)
        if (own[i].size)
            add_memory(json_array_get(arguments, i), &own[i],
                       span_of_sharers(own[i], own, kernel->count), memories, places);
    for (size_t i = 0; i < json_array_size(memories) && !refusal->length; i++) {
        const json_t *image = json_object_get(json_array_get(memories, i), "image");
        if (image && !image_pixel_bytes(image))
            text_add(refusal, "an image has a format that clsan does not know");
    }
    if (!refusal->length && (!own || places->failed))
        text_add(refusal, strerror(ENOMEM));
    json_object_set_new(capture, "kernel", json_textf("%s", text_string(&kernel->name)));
    json_object_set_new(capture, "range", range);
    json_object_set_new(capture, "arguments", arguments);
    json_object_set_new(capture, "memory", memories);
    text_free(&room);
    return !refusal->length;
}

void describe_types(const struct launching *call, json_t *capture, struct text *refusal)
{
    const char *name = text_string(&call->kernel->name);
    struct text units = {0}, link = {0}, reply = {0}, failure = {0};
    if (get_units((struct program *)call->kernel->object.parent, call->device, true, &units, &link,
                  &failure))
        ask_rewriter("layout", (struct span){name, strlen(name)}, span_of(&units), true, &reply,
                     &failure);
    json_t *layouts = json_loads(field_at(span_of(&reply), 0).bytes, 0, NULL), *argument;
    const json_t *known = json_object_get(layouts, "arguments");
    size_t index;
    json_array_foreach (json_object_get(capture, "arguments"), index, argument)
        if (json_array_size(known) == call->kernel->count)
            json_object_update_missing(argument, json_array_get(known, index));
    if (json_is_true(json_object_get(layouts, "variables")))
        json_object_set_new(capture, "has_variables", json_true());
    if (json_is_true(json_object_get(layouts, "pointers")))
        text_add(refusal, "its memory holds pointers, which mean nothing in another process");
    json_decref(layouts);
    text_free(&units);
    text_free(&link);
    text_free(&reply);
    text_free(&failure);
}
