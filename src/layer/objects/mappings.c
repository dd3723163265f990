#include "layer/objects/mappings.h"

#include "os/thread.h"

/* Equal mappings are one entry with a count, and so are the abandoned ones of one call and size. */
static struct os_lock lock;
static struct text open, abandoned;

OS_GUARD_FORKS(lock)

static bool is_same(const struct mapping *a, const struct mapping *b)
{
    return a->owner == b->owner && a->start == b->start && a->writes == b->writes &&
           boxes_equal(&a->box, &b->box) &&
           memcmp((const void *)a->made.frames, (const void *)b->made.frames,
                  sizeof a->made.frames) == 0;
}

static void add(struct text *list, const struct mapping *mapping)
{
    EACH_IN (struct mapping, at, *list) {
        if (is_same(at, mapping)) {
            at->count += mapping->count;
            return;
        }
    }
    text_add_bytes(list, mapping, sizeof *mapping);
}

static void remove_open(struct mapping *at)
{
    open.length -= sizeof *at;
    memmove(at, open.bytes + open.length, sizeof *at);
}

void mapping_open(const struct mapping *mapping)
{
    os_lock(&lock);
    add(&open, mapping);
    os_unlock(&lock);
}

static bool find(bool (*fits)(const struct mapping *, const struct mapping *),
                 const struct mapping *wanted, struct mapping *found)
{
    const struct mapping *best = NULL;
    os_lock(&lock);
    EACH_IN (struct mapping, at, open)
        if (!best && fits(at, wanted))
            best = at;
    if (best)
        *found = *best;
    os_unlock(&lock);
    return best;
}

static bool starts_alike(const struct mapping *at, const struct mapping *wanted)
{
    return at->owner == wanted->owner && at->start == wanted->start;
}

static bool holds_start(const struct mapping *at, const struct mapping *wanted)
{
    return (uintptr_t)wanted->start - (uintptr_t)at->start < at->size;
}

static bool conflicts(const struct mapping *at, const struct mapping *wanted)
{
    return at->whole == wanted->whole && (at->writes || wanted->writes) &&
           boxes_meet(&at->box, &wanted->box);
}

bool mapping_at(const void *owner, const void *start, struct mapping *found)
{
    return find(starts_alike, &(struct mapping){.owner = owner, .start = (char *)start}, found);
}

bool mapping_around(const void *address, struct mapping *found)
{
    return find(holds_start, &(struct mapping){.start = (char *)address}, found);
}

bool mapping_against(const struct mapping *other, struct mapping *found)
{
    return find(conflicts, other, found);
}

void mapping_close(const struct mapping *mapping)
{
    os_lock(&lock);
    EACH_IN (struct mapping, at, open) {
        if (is_same(at, mapping)) {
            if (--at->count == 0)
                remove_open(at);
            break;
        }
    }
    os_unlock(&lock);
}

void mappings_abandon(const void *owner)
{
    os_lock(&lock);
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
    os_unlock(&lock);
}

void mappings_list(struct text *list)
{
    os_lock(&lock);
    text_add_bytes(list, open.bytes, open.length);
    text_add_bytes(list, abandoned.bytes, abandoned.length);
    os_unlock(&lock);
}
