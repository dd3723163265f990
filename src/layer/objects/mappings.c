#include "layer/objects/mappings.h"

#include "layer/objects/memory.h"
#include "layer/objects/svm.h"
#include "os/thread.h"

/* Equal mappings are one entry with a count, and so are the abandoned ones of one call and size. */
static struct os_lock lock;
static struct text open, abandoned;

OS_GUARD_FORKS(lock)

static struct mapping *find_equal(const struct text *list, const struct mapping *mapping)
{
    EACH_IN (struct mapping, at, *list)
        if (at->owner == mapping->owner && at->start == mapping->start &&
            at->writes == mapping->writes && boxes_equal(&at->box, &mapping->box) &&
            memcmp((const void *)at->made.frames, (const void *)mapping->made.frames,
                   sizeof at->made.frames) == 0)
            return at;
    return NULL;
}

static void add(struct text *list, const struct mapping *mapping)
{
    struct mapping *equal = find_equal(list, mapping);
    if (equal)
        equal->count += mapping->count;
    else
        text_add_bytes(list, mapping, sizeof *mapping);
}

static void remove_open(struct mapping *at)
{
    open.length -= sizeof *at;
    memmove(at, open.bytes + open.length, sizeof *at);
}

void mapping_open(const struct mapping *mapping)
{
    OS_HOLD(&lock);
    add(&open, mapping);
}

struct mapping mapping_at(const void *owner, const void *start)
{
    OS_HOLD(&lock);
    EACH_IN (const struct mapping, at, open)
        if (at->owner == owner && at->start == start)
            return *at;
    return (struct mapping){0};
}

static struct mapping find_around(const void *address)
{
    EACH_IN (const struct mapping, at, open)
        if ((uintptr_t)address - (uintptr_t)at->start < at->size)
            return *at;
    return (struct mapping){0};
}

struct mapping mapping_around(const void *address)
{
    OS_HOLD(&lock);
    return find_around(address);
}

/* The owner lasts for as long as its mapping is open. */
struct mapping add_mapping_notes(json_t *finding, const void *address)
{
    os_lock(&lock);
    const struct mapping mapping = find_around(address);
    HELD struct object *owner = object_hold((void *)mapping.owner);
    os_unlock(&lock);
    if (!owner)
        return mapping;
    const struct memory *memory = owner->class == &memory_class ? (struct memory *)owner : NULL;
    const char *noun = !memory ? "SVM allocation" : memory->facts.axes ? "image" : "buffer";
    finding_add_note(finding, &mapping.made,
                     "that memory is a mapping of %zu bytes of %s %s, made at", mapping.size,
                     *noun == 'b' ? "a" : "an", noun);
    finding_add_note(finding, &owner->made, "that %s has %zu bytes, and was made at", noun,
                     memory ? memory->facts.size : ((struct allocation *)owner)->size);
    return mapping;
}

struct mapping mapping_against(const struct mapping *other)
{
    OS_HOLD(&lock);
    EACH_IN (const struct mapping, at, open)
        if (at->whole == other->whole && (at->writes || other->writes) &&
            boxes_meet(&at->box, &other->box))
            return *at;
    return (struct mapping){0};
}

void mapping_close(const struct mapping *mapping)
{
    OS_HOLD(&lock);
    struct mapping *equal = find_equal(&open, mapping);
    if (equal && --equal->count == 0)
        remove_open(equal);
}

void mappings_abandon(const void *owner)
{
    OS_HOLD(&lock);
    for (size_t i = open.length / sizeof(struct mapping); i-- > 0;) {
        struct mapping *at = (struct mapping *)open.bytes + i;
        if (at->owner == owner) {
            add(&abandoned, &(struct mapping){.box = box_of_run(0, at->size),
                                              .size = at->size,
                                              .count = at->count,
                                              .made = at->made});
            remove_open(at);
        }
    }
}

void mappings_list(struct text *list)
{
    OS_HOLD(&lock);
    text_add_bytes(list, open.bytes, open.length);
    text_add_bytes(list, abandoned.bytes, abandoned.length);
}
