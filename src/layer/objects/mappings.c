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
    OS_HOLD(&lock);
    add(&open, mapping);
}

static bool copy_out(const struct mapping *mapping, struct mapping *copy)
{
    *copy = *mapping;
    return true;
}

bool mapping_at(const void *owner, const void *start, struct mapping *found)
{
    OS_HOLD(&lock);
    EACH_IN (const struct mapping, at, open)
        if (at->owner == owner && at->start == start)
            return copy_out(at, found);
    return false;
}

bool mapping_around(const void *address, struct mapping *found)
{
    OS_HOLD(&lock);
    EACH_IN (const struct mapping, at, open)
        if ((uintptr_t)address - (uintptr_t)at->start < at->size)
            return copy_out(at, found);
    return false;
}

bool mapping_against(const struct mapping *other, struct mapping *found)
{
    OS_HOLD(&lock);
    EACH_IN (const struct mapping, at, open)
        if (at->whole == other->whole && (at->writes || other->writes) &&
            boxes_meet(&at->box, &other->box))
            return copy_out(at, found);
    return false;
}

void mapping_close(const struct mapping *mapping)
{
    OS_HOLD(&lock);
    EACH_IN (struct mapping, at, open) {
        if (is_same(at, mapping)) {
            if (--at->count == 0)
                remove_open(at);
            break;
        }
    }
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
