#include "compare/replayer/plan.h"

#include "capture/types.h"

/* Takes the text, and gives its bytes. The list of them is for a leak checker. */
static void *keep(struct text text)
{
    static struct text kept;
    if (text.failed)
        abort();
    text_add_bytes(&kept, (const void *)&text.bytes, sizeof text.bytes);
    return text.bytes;
}

static const char *path_at(const json_t *object, const char *key, const char *prefix)
{
    const json_t *entry = json_object_get(object, key);
    return entry ? keep(text_new("%s%s", prefix, string_at(entry, "file"))) : NULL;
}

static void read_sizes(const json_t *object, const char *key, size_t sizes[3])
{
    for (size_t i = 0; i < 3; i++)
        sizes[i] = (size_t)json_integer_value(item_at(object, key, i));
}

/* A struct of several types is shown as bytes. */
static const char *scalar_in(const json_t *layout)
{
    const char *scalar = string_at(item_at(layout, "fields", 0), "type");
    EACH_AT (field, layout, "fields")
        if (strcmp(string_at(field, "type"), scalar) != 0)
            return "u8";
    return keep(text_new("%s", scalar));
}

static struct launch_memory memory_at(const json_t *capture, size_t index, const char *prefix)
{
    const json_t *given = item_at(capture, "memory", index);
    const json_t *image = json_object_get(given, "image");
    json_auto_t *layout = memory_layout(capture, index);
    char *name = keep(text_new("%s", string_at(layout, "name")));
    for (char *at = name; *at; at++)
        *at = iscntrl((unsigned char)*at) ? (char)'?' : *at;
    struct launch_memory memory = {.name = name,
                                   .size = (size_t)integer_at(given, "size"),
                                   .flags = (cl_mem_flags)integer_at(given, "flags"),
                                   .is_svm = strcmp(string_at(given, "kind"), "svm") == 0,
                                   .scalar = scalar_in(layout),
                                   .before = path_at(given, "before", prefix),
                                   .after = path_at(given, "after", prefix)};
    if (strcmp(string_at(given, "kind"), "image") == 0) {
        memory.image_type = (cl_mem_object_type)integer_at(image, "type");
        memory.format = (cl_image_format){(cl_uint)integer_at(image, "order"),
                                          (cl_uint)integer_at(image, "channel")};
        read_sizes(image, "lengths", memory.lengths);
    }
    return memory;
}

static struct launch_argument argument_of(const json_t *given)
{
    static const char *const kinds[] = {"value", "local", "null", "memory", "sampler"};
    struct launch_argument argument = {.size = (size_t)integer_at(given, "size"),
                                       .memory = (size_t)integer_at(given, "memory"),
                                       .offset = (size_t)integer_at(given, "offset"),
                                       .flags = (cl_mem_flags)integer_at(given, "flags"),
                                       .normalized = flag_at(given, "normalized"),
                                       .addressing = (cl_uint)integer_at(given, "addressing"),
                                       .filter = (cl_uint)integer_at(given, "filter")};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        argument.kind = strcmp(string_at(given, "kind"), kinds[i]) == 0 ? i : argument.kind;
    if (argument.kind == LAUNCH_VALUE) {
        struct text bytes = {0};
        for (const char *hex = string_at(given, "bytes"); *hex; hex += 2)
            text_format(&bytes, "%c", (int)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
        argument.size = bytes.length;
        argument.bytes = keep(bytes);
    }
    return argument;
}

struct launch_plan plan_of(const json_t *capture, const char *prefix)
{
    const json_t *range = json_object_get(capture, "range");
    struct text units = {0}, memory = {0}, arguments = {0};
    EACH_AT (given, capture, "units") {
        const struct launch_unit unit = {path_at(given, "source", prefix),
                                         string_at(given, "options")};
        text_add_bytes(&units, &unit, sizeof unit);
    }
    for (size_t i = 0; i < items_at(capture, "memory"); i++) {
        const struct launch_memory object = memory_at(capture, i, prefix);
        text_add_bytes(&memory, &object, sizeof object);
    }
    EACH_AT (given, capture, "arguments") {
        const struct launch_argument argument = argument_of(given);
        text_add_bytes(&arguments, &argument, sizeof argument);
    }
    struct launch_plan plan = {.device = string_at(json_object_get(capture, "device"), "name"),
                               .unit_count = items_at(capture, "units"),
                               .memory_count = items_at(capture, "memory"),
                               .argument_count = items_at(capture, "arguments"),
                               .units = keep(units),
                               .memory = keep(memory),
                               .arguments = keep(arguments),
                               .link_options =
                                   json_string_value(json_object_get(capture, "link_options")),
                               .kernel = json_string_value(json_object_get(capture, "kernel")),
                               .dimensions = (cl_uint)items_at(range, "global")};
    read_sizes(range, "offset", plan.offset);
    read_sizes(range, "global", plan.global);
    read_sizes(range, "local", plan.local);
    return plan;
}
