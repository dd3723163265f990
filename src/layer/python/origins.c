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
    for (struct span list = span_of(&possible_sources), known; fields_take(&list, &known);)
        if (strcmp(known.bytes, path) == 0)
            return;
    fields_add_string(&possible_sources, path);
}

/* Programs and drivers open many files, and the command would read each of these. */
void note_opened_file(const char *path)
{
    const char *dot = strrchr(path, '.');
    const bool may_be_source =
        dot && word_in(dot + 1, "cl clh clcpp ocl opencl h hpp c cpp inc in mako j2 jinja tpl");
    char *real OS_FREED = may_be_source ? os_real_path(path) : NULL;
    if (real)
        add_possible_source(real);
}

/* Two threads may both look at a file, which does no harm. */
static void note_newly_opened(void)
{
    static atomic_uint seen;
    const struct opened *opened = os_find_symbol(OPENED_SYMBOL);
    const unsigned newest = opened ? opened->count : 0, fresh = newest - seen;
    for (unsigned age = 1; opened && age <= fresh && age <= OPENED_KEPT; age++) {
        char name[OPENED_LONGEST + 1] = {0};
        memcpy(name, opened->paths[(newest - age) % OPENED_KEPT], OPENED_LONGEST);
        note_opened_file(name);
    }
    seen = newest;
}

uint64_t keep_origin(struct span source)
{
    SCOPED struct text origin = {0}, frames = {0};
    struct stack stack;
    stack_capture(&stack);
    if (!stack.has_script)
        return 0;
    json_auto_t *made_at = stack_json(&stack);
    text_add_json(&frames, made_at, JSON_COMPACT);
    fields_add(&origin, source);
    fields_add(&origin, span_of(&frames));
    const uint64_t number = XXH3_64bits(origin.bytes, origin.length) >> 1 | 1;
    note_newly_opened();
    os_lock(&lock);
    fields_add(&origin, span_of(&possible_sources));
    os_unlock(&lock);
    SCOPED struct text path =
        text_new(PROGRAM_ORIGIN_FILE, session_folder(), (unsigned long long)number);
    return !origin.failed && replace_file(text_string(&path), span_of(&origin)) ? number : 0;
}
