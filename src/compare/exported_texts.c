#include "compare/exported_texts.h"

#include "compare/replayer/plan.h"
#include "report/print.h"
#include "supervise/child.h"

/* replayer/launch.h and launch.c, end to end. */
extern const char launcher_code[];
#define OWN_HEADER "#include \"launch.h\"\n"

/* An octal escape ends after three digits, and a '?' could start a trigraph. */
static void add_literal(struct text *out, const char *bytes, size_t length)
{
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)bytes; length--; at++)
        text_format(out, *at < 128 && isprint(*at) && !strchr("\"\\?", *at) ? "%c" : "\\%03o", *at);
    text_add(out, "\"");
}

static void add_member(struct text *out, const char *member, const char *string)
{
    if (!string)
        return;
    text_format(out, ".%s = ", member);
    add_literal(out, string, strlen(string));
    text_add(out, ", ");
}

static void add_sizes(struct text *out, const char *member, const size_t sizes[3])
{
    text_format(out, ".%s = {%zuu, %zuu, %zuu}, ", member, sizes[0], sizes[1], sizes[2]);
}

static void add_memory(struct text *out, const struct launch_memory *memory)
{
    text_add(out, "    {");
    add_member(out, "name", memory->name);
    text_format(out, ".size = %zu, .flags = %u, ", memory->size, (unsigned)memory->flags);
    if (memory->is_svm)
        text_add(out, ".is_svm = 1, ");
    if (memory->image_type) {
        text_format(out, ".image_type = %#x, .format = {%#x, %#x}, ", memory->image_type,
                    memory->format.image_channel_order, memory->format.image_channel_data_type);
        add_sizes(out, "lengths", memory->lengths);
    }
    add_member(out, "scalar", memory->scalar);
    add_member(out, "before", memory->before);
    add_member(out, "after", memory->after);
    text_add(out, "},\n");
}

static void add_argument(struct text *out, const struct launch_argument *argument)
{
    static const char *const kinds[] = {"VALUE", "LOCAL", "NULL", "MEMORY", "SAMPLER"};
    text_format(out, "    {.kind = LAUNCH_%s, .size = %zu", kinds[argument->kind], argument->size);
    if (argument->kind == LAUNCH_VALUE) {
        text_add(out, ", .bytes = ");
        add_literal(out, argument->bytes, argument->size);
    } else if (argument->kind == LAUNCH_MEMORY) {
        text_format(out, ", .memory = %zu, .offset = %zu, .flags = %u", argument->memory,
                    argument->offset, (unsigned)argument->flags);
    } else if (argument->kind == LAUNCH_SAMPLER) {
        text_format(out, ", .normalized = %u, .addressing = %#x, .filter = %#x",
                    argument->normalized, argument->addressing, argument->filter);
    }
    text_add(out, "},\n");
}

static void add_plan(struct text *out, const struct launch_plan *plan)
{
    text_add(out, "\nstatic const struct launch_unit units[] = {\n");
    for (size_t i = 0; i < plan->unit_count; i++) {
        text_add(out, "    {");
        add_member(out, "file", plan->units[i].file);
        add_member(out, "options", plan->units[i].options);
        text_add(out, "},\n");
    }
    if (plan->memory_count)
        text_add(out, "};\n\nstatic const struct launch_memory objects[] = {\n");
    for (size_t i = 0; i < plan->memory_count; i++)
        add_memory(out, &plan->memory[i]);
    if (plan->argument_count)
        text_add(out, "};\n\nstatic const struct launch_argument arguments[] = {\n");
    for (size_t i = 0; i < plan->argument_count; i++)
        add_argument(out, &plan->arguments[i]);
    text_add(out, "};\n\nstatic const struct launch_plan captured = {\n    ");
    add_member(out, "device", plan->device);
    add_member(out, "kernel", plan->kernel);
    add_member(out, "link_options", plan->link_options);
    text_format(out, "\n    .dimensions = %u, ", plan->dimensions);
    add_sizes(out, "offset", plan->offset);
    add_sizes(out, "global", plan->global);
    add_sizes(out, "local", plan->local);
    text_format(out, "\n    .unit_count = %zu, .units = units,\n", plan->unit_count);
    if (plan->memory_count)
        text_format(out, "    .memory_count = %zu, .memory = objects,\n", plan->memory_count);
    if (plan->argument_count)
        text_format(out, "    .argument_count = %zu, .arguments = arguments,\n",
                    plan->argument_count);
    text_add(out, "};\n\n");
}

void add_exported_program(struct text *out, const json_t *capture)
{
    const struct launch_plan plan = plan_of(capture, "");
    const char *cut = strstr(launcher_code, OWN_HEADER);
    text_add(out, "/* Runs the launch that report.md describes: cc reproduce.c -lOpenCL && ./a.out "
                  "[DEVICE_NUMBER] */\n\n");
    text_add_bytes(out, launcher_code, (size_t)(cut - launcher_code));
    add_plan(out, &plan);
    text_add(out, cut + strlen(OWN_HEADER));
    text_add(out, "\nint main(int count, char **words)\n{\n"
                  "    launch_run(&captured, count > 1 ? atol(words[1]) : -1, (struct "
                  "launch_observer){NULL, NULL});\n"
                  "    stop(EXIT_SUCCESS);\n}\n");
}

static void add_fact(struct text *out, const char *label, const char *value)
{
    if (*value)
        add_shown_line(out, "%-10s%s", label, value);
}

static void add_identity(struct text *out, const json_t *device)
{
    static const char *const members[] = {"name",    "vendor",   "platform", "driver",
                                          "version", "language", "as"};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        add_fact(out, members[i], string_at(device, members[i]));
}

void add_exported_device(struct text *out, const json_t *capture)
{
    const json_t *device = json_object_get(capture, "device");
    add_identity(out, device);
    EACH_MEMBER (name, value, json_object_get(device, "limits"))
        add_shown_line(out, "%s %lld", name, json_integer_value(value));
    add_fact(out, "CL_DEVICE_EXTENSIONS ", string_at(device, "extensions"));
}

/* Markdown shows an indented block as it is. It frees the lines. */
static void add_block(struct text *out, const char *heading, struct text *lines)
{
    if (lines->length)
        text_format(out, "\n## %s\n\n", heading);
    for (char *rest = lines->bytes, *line; (line = split_off(&rest, "\n")) && rest;)
        text_format(out, "%s%s\n", *line ? "    " : "", line);
    text_free(lines);
}

static void add_launch(struct text *lines, const json_t *capture)
{
    static const char *const parts[] = {"global", "local", "offset"};
    add_fact(lines, "kernel", string_at(capture, "kernel"));
    EACH_AT (unit, capture, "units")
        add_fact(lines, "options", string_at(unit, "options"));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        SCOPED struct text sizes = {0};
        EACH_AT (size, json_object_get(capture, "range"), parts[i])
            text_format(&sizes, "%s%lld", size_index ? " x " : "", json_integer_value(size));
        add_fact(lines, parts[i], text_string(&sizes));
    }
    EACH_AT (item, capture, "arguments") {
        SCOPED struct text words = text_new("%zu: %s %s (%s", item_index, string_at(item, "name"),
                                            string_at(item, "type"), string_at(item, "kind"));
        if (json_object_get(item, "size"))
            text_format(&words, ", %lld bytes", integer_at(item, "size"));
        else if (*string_at(item, "bytes"))
            text_format(&words, ", bytes %.64s", string_at(item, "bytes"));
        add_shown_line(lines, "argument  %s)", text_string(&words));
    }
}

void add_exported_report(struct text *out, const struct comparison *comparison)
{
    const json_t *capture = comparison->capture;
    struct text lines = {0};
    text_add(out,
             "# An OpenCL kernel, ready to run\n\n"
             "`make run` builds and runs it, and needs only a C compiler and OpenCL. It prints a "
             "checksum of each\n"
             "memory object, and the first value that differs from what the original run gave.\n\n"
             "**This folder holds the user's source code and data.** Look through it before you "
             "share it.\n");
    if (comparison->evidence && !interruption())
        add_comparison(&lines, comparison);
    add_block(out, "What happens on the machine that wrote this", &lines);
    EACH_AT (finding, capture, "findings")
        add_fact(&lines, "error", string_at(finding, "message"));
    add_block(out, "What clsan found in the original run", &lines);
    add_identity(&lines, json_object_get(capture, "device"));
    add_block(out, "The device", &lines);
    add_launch(&lines, capture);
    add_block(out, "The launch", &lines);
    text_add(out, "\n## Files\n\n"
                  "| file | holds |\n| --- | --- |\n"
                  "| `kernel*.cl` | the source, with what it includes |\n"
                  "| `reproduce.c`, `Makefile` | the host program |\n"
                  "| `before-*.bin`, `after-*.bin` | each memory object before the original "
                  "launch, and after it |\n"
                  "| `device.txt` | the device's limits and extensions |\n");
}
