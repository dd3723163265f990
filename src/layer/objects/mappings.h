/* The mappings that are open: their map has been enqueued, and their unmap has not. */
#pragma once
#include "layer/objects/box.h"
#include "layer/objects/registry.h"

struct mapping {
    const void *owner; /* the `struct memory` or `struct allocation` that it was made of */
    const void *whole; /* the one that owns the bytes */
    struct box box;    /* in `whole` */
    char *start;       /* on the host */
    size_t size;       /* on the host */
    size_t room;       /* from `start` to the end of a buffer in the driver's memory; else 0 */
    size_t count;
    bool writes;
    struct stack made;
};

void mapping_open(const struct mapping *mapping);

/* Each gives a copy of such a mapping, or else one that has no owner. */
struct mapping mapping_at(const void *owner, const void *start);
struct mapping mapping_around(const void *address);
/* One that shares bytes with `other`, where one of the two is for writing. */
struct mapping mapping_against(const struct mapping *other);

/* As mapping_around. It also tells the finding where that was mapped, and of which object. */
struct mapping add_mapping_notes(json_t *finding, const void *address);

void mapping_close(const struct mapping *mapping);

/* For an owner that is gone. Its mappings are never closed, and only count as leaks. */
void mappings_abandon(const void *owner);

/* Appends those that are open or abandoned. */
void mappings_list(struct text *list);
