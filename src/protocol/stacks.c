#include "protocol/stacks.h"

#include "base/json.h"

static json_t *frame_of(const char *function, const char *file, long line)
{
    return json_pack("{so so sI}", "function", json_textf("%s", function), "file",
                     json_textf("%s", file), "line", (json_int_t)line);
}

void add_frames(json_t *stack, const struct manifest *manifest, uint32_t function,
                const struct source_place *place)
{
    SCOPED struct text macros = text_new("%s", place->macros);
    for (char *rest = macros.bytes, *line; (line = split_off(&rest, "\n")) && *line;) {
        const char *name = split_off(&line, " "), *number = split_off(&line, " ");
        json_t *frame = line ? frame_of(name, line, strtol(number, NULL, 10)) : NULL;
        set_flag(frame, "is_macro");
        json_array_append_new(stack, frame);
    }
    json_array_append_new(
        stack, frame_of(manifest->functions.rows[function].name, place->file, place->line));
}

json_t *only_stack_of(const struct manifest *manifest, const char *kernel, const struct site *site)
{
    json_auto_t *stack = json_array();
    const struct source_place *place = &site->place;
    uint32_t index = site->function;
    for (size_t depth = 0;
         depth < manifest->functions.count && index < manifest->functions.count && place->line;
         depth++) {
        const struct debug_function *function = &manifest->functions.rows[index];
        add_frames(stack, manifest, index, place);
        if (function->is_launched && strcmp(function->name, kernel) == 0)
            return json_incref(stack);
        place = &function->call;
        index = function->caller;
    }
    return NULL;
}
