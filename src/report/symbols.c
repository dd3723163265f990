#include "report/symbols.h"

#include "base/json.h"
#include "os/file.h"
#include "os/symbols.h"
#include "protocol/programs.h"
#include "report/paths.h"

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
