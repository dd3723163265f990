#include "layer/describe/describe.h"

#include "base/options.h"
#include "capture/capture.h"
#include "layer/objects/emulation.h"
#include "layer/twins/units.h"
#include "protocol/flatten.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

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
    if (emulated_profile())
        json_object_set_new(facts, "as", json_textf("%s", emulated_profile()->name));
    return facts;
}

/* Intel's -s takes the source's path. */
static json_t *options_without_paths(const char *options)
{
    SCOPED struct text words = {0}, kept = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);) {
        if (word_in(word.bytes, "-s -include"))
            fields_next(&list);
        else if (!option_has_path(word.bytes) && !starts_with(word.bytes, "-D__clsan_"))
            text_format(&kept, "%s%s", kept.length ? " " : "", word.bytes);
    }
    return json_text(span_of(&kept));
}

static bool add_unit(json_t *units, cl_context context, struct span unit, const char *folder)
{
    char name[32] = "kernel.cl";
    SCOPED struct text source = {0};
    if (json_array_size(units))
        snprintf(name, sizeof name, "kernel-%zu.cl", json_array_size(units) + 1);
    add_prologue(context, &source);
    flatten_unit(unit, &source);
    json_t *entry = source.failed ? NULL : capture_write_file(folder, name, span_of(&source));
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
        lacks |= !field_at(unit, UNIT_MACROS).length && includes_files(field_at(unit, UNIT_ORDER));
    return lacks;
}

json_t *describe_program(struct program *program, cl_device_id device, const char *folder,
                         bool is_thorough, struct text *refusal)
{
    SCOPED_INPUTS inputs = program_inputs(program, device);
    json_auto_t *described = json_array();
    json_t *capture = NULL;
    text_add(refusal, text_string(&inputs.refusal));
    if (!refusal->length && lacks_files(span_of(&inputs.units))) {
        if (is_thorough)
            complete_units((struct device_context){program->context, device}, &inputs.units,
                           refusal);
        else
            text_add(refusal, "the files that it includes have not been read");
    }
    for (struct span list = span_of(&inputs.units), unit;
         !refusal->length && fields_take(&list, &unit);)
        if (!add_unit(described, program->context, unit, folder))
            text_add(refusal, strerror(errno));
    if (!refusal->length)
        capture = json_pack("{so sO}", "device", described_device(device), "units", described);
    if (inputs.is_linked)
        json_object_set_new(capture, "link_options",
                            options_without_paths(text_string(&inputs.link_options)));
    return capture;
}

void describe_types(const struct launching *call, json_t *capture, struct text *refusal)
{
    const char *name = text_string(&call->kernel->name);
    struct program *program = program_of(call->kernel);
    SCOPED_INPUTS inputs = program_inputs(program, call->device);
    SCOPED struct text reply = {0}, failure = {0};
    if (!inputs.refusal.length &&
        complete_units((struct device_context){program->context, call->device}, &inputs.units,
                       &failure))
        ask_rewriter("layout", (struct span){name, strlen(name)}, span_of(&inputs.units), true,
                     &reply, &failure);
    json_auto_t *layouts = json_loads(field_at(span_of(&reply), 0).bytes, 0, NULL);
    const json_t *known = json_object_get(layouts, "arguments");
    EACH_AT (argument, capture, "arguments")
        if (json_array_size(known) == call->kernel->count)
            json_object_update_missing(argument, json_array_get(known, argument_index));
    if (flag_at(layouts, "variables"))
        set_flag(capture, "has_variables");
    if (flag_at(layouts, "pointers"))
        text_add(refusal, "its memory holds pointers, which mean nothing in another process");
}
