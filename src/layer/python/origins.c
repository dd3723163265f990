#include "layer/python/origins.h"

#include "base/files.h"
#include "finding/finding.h"
#include "os/module.h"
#include "os/preloaded/opened.h"
#include "os/thread.h"
#include "protocol/python.h"
#include "protocol/session.h"

#include <xxhash.h>

static struct text possible_sources; /* fields */
static struct os_lock lock;
OS_GUARD_FORKS(lock)

void add_possible_source(const char *path)
{
    OS_HOLD(&lock);
    fields_add_string(&possible_sources, path);
}

static void add_opened_files(struct text *list)
{
    const struct opened *opened = os_find_symbol(OPENED_SYMBOL);
    const unsigned newest = opened ? opened->count : 0;
    char *folder OS_FREED = os_real_path(".");
    for (unsigned age = 1; folder && age <= newest && age <= OPENED_KEPT; age++) {
        char name[OPENED_LONGEST + 1] = {0};
        memcpy(name, opened->paths[(newest - age) % OPENED_KEPT], OPENED_LONGEST);
        SCOPED struct text path =
            os_is_absolute(name) ? text_new("%s", name) : text_new("%s/%s", folder, name);
        if (!starts_with(name, session->cache) && !starts_with(name, session_folder()))
            fields_add(list, span_of(&path));
    }
}

uint64_t keep_origin(struct span source)
{
    SCOPED struct text origin = {0}, frames = {0}, files = {0};
    struct stack stack;
    stack_capture(&stack);
    if (!stack.has_script)
        return 0;
    json_auto_t *made_at = stack_json(&stack);
    text_add_json(&frames, made_at, JSON_COMPACT);
    fields_add(&origin, source);
    fields_add(&origin, span_of(&frames));
    const uint64_t number = XXH3_64bits(origin.bytes, origin.length) >> 1 | 1;
    os_lock(&lock);
    text_add_bytes(&files, possible_sources.bytes, possible_sources.length);
    os_unlock(&lock);
    add_opened_files(&files);
    fields_add(&origin, span_of(&files));
    SCOPED struct text path =
        text_new(PROGRAM_ORIGIN_FILE, session_folder(), (unsigned long long)number);
    return !origin.failed && replace_file(text_string(&path), span_of(&origin)) ? number : 0;
}
