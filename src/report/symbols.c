#include "report/symbols.h"

#include "os/file.h"
#include "os/symbols.h"
#include "protocol/programs.h"
#include "report/paths.h"
#include "report/python/frames.h"

struct frames {
    json_t *list;
    const char *module;
};

static void add_frame(const struct os_position *at, void *data)
{
    const struct frames *frames = data;
    json_array_append_new(
        frames->list,
        json_pack("{so so si so}", "function", json_textf("%s", at->function ? at->function : ""),
                  "file", shown_path(at->compiled_in, at->file ? at->file : ""), "line", at->line,
                  "module", json_textf("%s", os_file_name(frames->module))));
}

bool is_the_replayer(const char *module)
{
    return strcmp(os_file_name(module), REPLAY_FILE) == 0;
}

json_t *symbolise(const json_t *stack)
{
    if (has_python_frames(stack))
        return python_host(stack, symbolise);
    json_t *frames = json_array();
    EACH_ITEM (entry, stack) {
        struct frames found = {frames, string_at(entry, "module")};
        if (is_the_replayer(found.module)) {
            add_frame(&(struct os_position){0}, &found);
            break;
        }
        os_symbolise(found.module, (uint64_t)integer_at(entry, "offset"), add_frame, &found);
        if (strcmp(string_at(json_array_get(frames, json_array_size(frames) - 1), "function"),
                   "main") == 0)
            break;
    }
    return frames;
}

/* A template's name begins with the type of its result, and then a space outside all brackets. */
static const char *without_result(const char *function)
{
    const char *start = function;
    int depth = 0;
    for (const char *at = function; *at && (depth || *at != '('); at++) {
        depth += (*at == '<') - (*at == '>');
        start = *at == ' ' && !depth ? at + 1 : start;
    }
    return start;
}

bool has_own_function(const json_t *frame)
{
    const char *name = without_result(string_at(frame, "function"));
    return *name && *name != '_' && !starts_with(name, "cl::") && !starts_with(name, "std::");
}

void add_calling_functions(struct text *out, const json_t *frames)
{
    enum { MOST_FUNCTIONS = 3 };
    const char *module = NULL;
    size_t shown = 0;
    text_add(out, "a call in ");
    EACH_ITEM (frame, frames) {
        if (!has_own_function(frame) || shown++ >= MOST_FUNCTIONS)
            continue;
        text_format(out, "%s%s", module ? ", from " : "", string_at(frame, "function"));
        if (!module || strcmp(module, string_at(frame, "module")) != 0)
            text_format(out, " of %s", string_at(frame, "module"));
        module = string_at(frame, "module");
    }
    if (!shown)
        text_add(out, json_array_size(frames) ? string_at(json_array_get(frames, 0), "module")
                                              : "the program");
    text_add(out, shown > 1 ? ", which have" : ", which has");
    text_add(out, " no line numbers (-g)");
}
