/* Reports the objects that are alive at exit, by the calls that made them. */
#include "layer/objects/handles.h"
#include "layer/objects/mappings.h"
#include "layer/objects/memory.h"
#include "layer/objects/svm.h"
#include "os/process.h"

/* From one place, this many are a leak that grows, and not a program's few long-lived objects. */
enum { MANY = 100, MOST_LISTED = 8 };

/* Only so many frames tell call sites apart, so that one with many distant callers counts whole. */
enum { CALL_SITE_FRAMES = 12 };

/* The objects of one type from one call site. */
struct leak {
    const char *noun, *verb, *hint;
    struct stack made;
    size_t count, bytes;
};

static int owner;

static void gather(const struct object *object, void *leaks)
{
    struct leak leak = {object->class->name, "released", "", object->made, 1, 0};
    if (object->class == &allocation_class) {
        leak.verb = "freed";
        leak.bytes = ((const struct allocation *)object)->size;
    } else if (!object->references || !leak.noun) {
        return;
    } else if (object->class == &event_class && !((const struct event *)object)->is_user) {
        leak.hint = "the command makes an event only if it is given a place for one, and not NULL";
    } else if (object->class == &memory_class && object->parent &&
               object->parent->class != &memory_class) {
        leak.bytes = ((const struct memory *)object)->facts.size;
    }
    if (object->references > 1)
        leak.hint = "they were also retained, and each retain needs a release of its own";
    text_add_bytes(leaks, &leak, sizeof leak);
}

static void gather_mappings(struct text *leaks)
{
    SCOPED struct text mappings = {0};
    mappings_list(&mappings);
    EACH_IN (struct mapping, mapping, mappings) {
        const char *hint = mapping->owner ? "" : "their object was released while they were mapped";
        const size_t count = mapping->count, bytes = count * mapping->size;
        const struct leak leak = {"mapping", "unmapped", hint, mapping->made, count, bytes};
        text_add_bytes(leaks, &leak, sizeof leak);
    }
}

static int by_call_site(const void *left, const void *right)
{
    const struct leak *a = left, *b = right;
    const int order = strcmp(a->noun, b->noun);
    return order ? order
                 : memcmp((const void *)a->made.frames, (const void *)b->made.frames,
                          CALL_SITE_FRAMES * sizeof *a->made.frames);
}

static void send_leak(const struct leak *leak, const char *amount)
{
    json_t *finding =
        finding_new("leak", SEVERITY_WARNING, "%s were made here and never %s", amount, leak->verb);
    finding_set(finding, "key", "%s", leak->noun);
    finding_set(finding, "hint", "%s", leak->hint);
    set_integer(finding, "count", leak->count);
    finding_set_stack(finding, &leak->made);
    session_send(finding);
}

/* As a destructor it runs after the program's exit handlers, which release its static objects. */
__attribute__((destructor)) static void send_leaks(void)
{
    if (owner != os_process_id())
        return;
    SCOPED struct text all = {0};
    objects_each(gather, &all);
    svm_each(gather, &all);
    gather_mappings(&all);
    struct leak *leaks = (struct leak *)all.bytes;
    const size_t count = all.length / sizeof *leaks;
    size_t few = 0, places = 0;
    json_auto_t *rest = finding_new("leak", SEVERITY_NOTE, "%s", "");
    text_sort(&all, sizeof *leaks, by_call_site);
    for (size_t i = 0; i < count;) {
        struct leak *leak = &leaks[i];
        for (i++; i < count && by_call_site(leak, &leaks[i]) == 0; i++) {
            leak->count += leaks[i].count;
            leak->bytes += leaks[i].bytes;
        }
        SCOPED struct text amount =
            text_new("%zu %s%s", leak->count, leak->noun, plural(leak->count));
        if (leak->bytes)
            text_format(&amount, " of %zu bytes%s", leak->bytes, leak->count > 1 ? " in all" : "");
        few += leak->count < MANY ? leak->count : 0;
        if (leak->count >= MANY)
            send_leak(leak, text_string(&amount));
        else if (places++ < MOST_LISTED)
            finding_add_note(rest, &leak->made, "%s, made at", text_string(&amount));
    }
    finding_set(rest, "message",
                "%zu object%s still alive at exit, which is harmless unless their number grows",
                few, few == 1 ? " was" : "s were");
    if (few)
        session_send(json_incref(rest));
}

/* A fork's copies of its parent's objects are not its own to release. */
void observe_leaks(void)
{
    if (session->settings.checks & GROUP_LEAK)
        owner = os_process_id();
}
