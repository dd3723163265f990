#include "compare/replayer/plan.h"

#include "capture/types.h"
#include <stdio.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Zeroed memory that lasts as long as `kept`. A JSON string holds any bytes, and is malloc's. */
static void *keep(json_t *kept, size_t size)
{
    char *zeros = calloc(size + 1, 1);
    json_t *holder = zeros ? json_stringn_nocheck(zeros, size) : NULL;
    free(zeros);
    if (json_array_append_new(kept, holder) != 0)
        abort();
    return (void *)json_string_value(holder);
}

static const char *joined(json_t *kept, const char *first, const char *second)
{
    const size_t size = strlen(first) + strlen(second);
    char *both = keep(kept, size);
    snprintf(both, size + 1, "%s%s", first, second);
    return both;
}

static const char *path_of(json_t *kept, const char *prefix, const json_t *entry)
{
    return entry ? joined(kept, prefix, string_at(entry, "file")) : NULL;
}

static void read_sizes(const json_t *list, size_t sizes[3])
{
    for (size_t i = 0; i < 3; i++)
        sizes[i] = (size_t)json_integer_value(json_array_get(list, i));
}

/* A struct of several types is shown as bytes. */
static const char *scalar_in(const json_t *layout)
{
    const json_t *fields = json_object_get(layout, "fields"), *field;
    const char *scalar = string_at(json_array_get(fields, 0), "type");
    size_t index;
    json_array_foreach (fields, index, field)
        if (strcmp(string_at(field, "type"), scalar) != 0)
            return "u8";
    return scalar;
}

static struct launch_memory memory_at(const json_t *capture, size_t index, const char *prefix,
                                      json_t *kept)
{
    const json_t *given = json_array_get(json_object_get(capture, "memory"), index);
    const json_t *image = json_object_get(given, "image");
    json_t *layout = memory_layout(capture, index);
    char *name = (char *)joined(kept, "", string_at(layout, "name"));
    for (char *at = name; *at; at++)
        *at = iscntrl((unsigned char)*at) ? (char)'?' : *at;
    struct launch_memory memory = {.name = name,
                                   .size = (size_t)integer_at(given, "size"),
                                   .flags = (cl_mem_flags)integer_at(given, "flags"),
                                   .is_svm = strcmp(string_at(given, "kind"), "svm") == 0,
                                   .scalar = joined(kept, "", scalar_in(layout)),
                                   .before =
                                       path_of(kept, prefix, json_object_get(given, "before")),
                                   .after = path_of(kept, prefix, json_object_get(given, "after"))};
    if (strcmp(string_at(given, "kind"), "image") == 0) {
        memory.image_type = (cl_mem_object_type)integer_at(image, "type");
        memory.format = (cl_image_format){(cl_uint)integer_at(image, "order"),
                                          (cl_uint)integer_at(image, "channel")};
        read_sizes(json_object_get(image, "lengths"), memory.lengths);
    }
    json_decref(layout);
    return memory;
}

static struct launch_argument argument_of(const json_t *given, json_t *kept)
{
    static const char *const kinds[] = {"value", "local", "null", "memory", "sampler"};
    struct launch_argument argument = {.size = (size_t)integer_at(given, "size"),
                                       .memory = (size_t)integer_at(given, "memory"),
                                       .offset = (size_t)integer_at(given, "offset"),
                                       .flags = (cl_mem_flags)integer_at(given, "flags"),
                                       .normalized =
                                           json_is_true(json_object_get(given, "normalized")),
                                       .addressing = (cl_uint)integer_at(given, "addressing"),
                                       .filter = (cl_uint)integer_at(given, "filter")};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        argument.kind = strcmp(string_at(given, "kind"), kinds[i]) == 0 ? i : argument.kind;
    if (argument.kind == LAUNCH_VALUE) {
        const char *hex = string_at(given, "bytes");
        unsigned char *bytes = keep(kept, argument.size = strlen(hex) / 2);
        for (size_t i = 0; i < argument.size; i++)
            bytes[i] = (unsigned char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
        argument.bytes = (const char *)bytes;
    }
    return argument;
}

struct launch_plan plan_of(json_t *capture, const char *prefix)
{
    const json_t *range = json_object_get(capture, "range"),
                 *units = json_object_get(capture, "units");
    const json_t *arguments = json_object_get(capture, "arguments");
    json_t *kept = json_array();
    json_object_set_new(capture, "plan", kept);
    struct launch_plan plan = {
        .device = string_at(json_object_get(capture, "device"), "name"),
        .unit_count = json_array_size(units),
        .link_options = json_string_value(json_object_get(capture, "link_options")),
        .kernel = json_string_value(json_object_get(capture, "kernel")),
        .dimensions = (cl_uint)json_array_size(json_object_get(range, "global"))};
    if (plan.kernel) {
        plan.memory_count = json_array_size(json_object_get(capture, "memory"));
        plan.argument_count = json_array_size(arguments);
    }
    read_sizes(json_object_get(range, "offset"), plan.offset);
    read_sizes(json_object_get(range, "global"), plan.global);
    read_sizes(json_object_get(range, "local"), plan.local);
    struct launch_unit *own_units = keep(kept, plan.unit_count * sizeof *own_units);
    struct launch_memory *memory = keep(kept, plan.memory_count * sizeof *memory);
    struct launch_argument *own_arguments = keep(kept, plan.argument_count * sizeof *own_arguments);
    for (size_t i = 0; i < plan.unit_count; i++)
        own_units[i] = (struct launch_unit){
            path_of(kept, prefix, json_object_get(json_array_get(units, i), "source")),
            string_at(json_array_get(units, i), "options")};
    for (size_t i = 0; i < plan.memory_count; i++)
        memory[i] = memory_at(capture, i, prefix, kept);
    for (size_t i = 0; i < plan.argument_count; i++)
        own_arguments[i] = argument_of(json_array_get(arguments, i), kept);
    plan.units = own_units;
    plan.memory = memory;
    plan.arguments = own_arguments;
    return plan;
}
