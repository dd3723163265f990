/* Reports the objects that are alive at exit, by the calls that made them. */
#include "finding/finding.h"
#include "layer/objects/handles.h"
#include "layer/objects/mappings.h"
#include "layer/objects/memory.h"
#include "layer/objects/svm.h"

#include <stdlib.h>
#include <unistd.h>

/* From one place, this many are a leak that grows, and not a program's few lasting objects. */
enum { PILE = 100, MOST_LISTED = 8 };

struct pile {
    const char *noun, *verb, *hint;
    struct stack made;
    size_t count, bytes;
};

static pid_t owner;

static void gather(const struct object *object, void *piles)
{
    struct pile pile = {object->class->name, "released", "release each one after its last use",
                        object->made,        1,          0};
    if (object->class == &allocation_class) {
        pile.verb = "freed";
        pile.hint = "give each one to clSVMFree after its last use";
        pile.bytes = ((const struct allocation *)object)->size;
    } else if (!object->references || !pile.noun) {
        return;
    } else if (object->class == &event_class) {
        pile.hint =
            "release each one after its last use, or pass NULL where the event is not needed";
    } else if (object->class == &memory_class && object->parent &&
               object->parent->class != &memory_class) {
        pile.bytes = ((const struct memory *)object)->facts.size;
    }
    text_add_bytes(piles, &pile, sizeof pile);
}

static void gather_mappings(struct text *piles)
{
    struct text mappings = {0};
    mappings_list(&mappings);
    EACH_IN (struct mapping, mapping, mappings) {
        const struct pile pile = {
            "mapping",
            "unmapped",
            "each map needs an unmap of its own, before the object is released",
            mapping->made,
            mapping->count,
            mapping->count * mapping->size};
        text_add_bytes(piles, &pile, sizeof pile);
    }
    text_free(&mappings);
}

static int by_place(const void *left, const void *right)
{
    const struct pile *a = left, *b = right;
    const int order = strcmp(a->noun, b->noun);
    return order ? order
                 : memcmp((const void *)a->made.frames, (const void *)b->made.frames,
                          sizeof a->made.frames);
}

static void add_amount(struct text *out, const struct pile *pile)
{
    text_format(out, "%zu %s%s", pile->count, pile->noun, plural(pile->count));
    if (pile->bytes)
        text_format(out, " of %zu bytes%s", pile->bytes, pile->count > 1 ? " in all" : "");
}

static void tell_pile(const struct pile *pile, const char *amount)
{
    json_t *finding =
        finding_new("leak", SEVERITY_WARNING, "%s were made here and never %s", amount, pile->verb);
    finding_set(finding, "hint", "%s", pile->hint);
    json_object_set_new(finding, "count", json_integer((json_int_t)pile->count));
    finding_set_stack(finding, &pile->made);
    session_send(finding);
}

/* As a destructor it runs after the program's exit handlers, which release its static objects. */
__attribute__((destructor)) static void tell_leaks(void)
{
    if (owner != getpid())
        return;
    struct text all = {0};
    objects_each(gather, &all);
    svm_each(gather, &all);
    gather_mappings(&all);
    struct pile *piles = (struct pile *)all.bytes;
    const size_t count = all.length / sizeof *piles;
    size_t few = 0, places = 0;
    json_t *rest = finding_new("leak", SEVERITY_NOTE, "%s", "");
    if (count)
        qsort(piles, count, sizeof *piles, by_place);
    for (size_t i = 0; i < count;) {
        struct pile *pile = &piles[i];
        struct text amount = {0};
        for (i++; i < count && by_place(pile, &piles[i]) == 0; i++) {
            pile->count += piles[i].count;
            pile->bytes += piles[i].bytes;
        }
        add_amount(&amount, pile);
        few += pile->count < PILE ? pile->count : 0;
        if (pile->count >= PILE)
            tell_pile(pile, text_string(&amount));
        else if (places++ < MOST_LISTED)
            finding_add_note(rest, &pile->made, "%s, made at", text_string(&amount));
        text_free(&amount);
    }
    finding_set(rest, "message",
                "%zu object%s still alive at exit, which is harmless unless their number grows",
                few, few == 1 ? " was" : "s were");
    if (few)
        session_send(rest);
    else
        json_decref(rest);
    text_free(&all);
}

/* A fork's copies of its parent's objects are not its own to release. */
void watch_leaks(void)
{
    if (session->settings.checks & GROUP_LEAK)
        owner = getpid();
}
