#include "layer/objects/svm.h"

#include "device/records.h"
#include "layer/objects/blocks.h"
#include "layer/objects/locks.h"
#include "layer/objects/mappings.h"

enum { MOST_REMEMBERED = 256 };

static void destroy(struct object *object)
{
    object_drop(((struct allocation *)object)->init_state);
    object_drop(((struct allocation *)object)->storage);
    object_drop(((struct allocation *)object)->contents);
    text_free(&((struct allocation *)object)->blocks);
}

const struct object_class allocation_class = {
    .name = "SVM allocation", .size = sizeof(struct allocation), .destroy = destroy};
static struct text sorted; /* of pointers to allocations, each held */
#define ALLOCATIONS ((struct allocation **)sorted.bytes)
static struct freed_allocation freed[MOST_REMEMBERED];
static atomic_size_t freed_count;
atomic_size_t svm_changes;

unsigned forbidden_by(cl_mem_flags flags)
{
    return (flags & CL_MEM_READ_ONLY ? CLSAN_WRITE : 0) |
           (flags & CL_MEM_WRITE_ONLY ? CLSAN_READ : 0);
}

/* How many allocations start at or below `address`. */
static size_t count_below(uintptr_t address)
{
    size_t low = 0, high = sorted.length / sizeof(void *);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (ALLOCATIONS[middle]->base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct allocation *allocation_on_device(uintptr_t address)
{
    OS_HOLD(&objects_lock);
    const size_t below = count_below(address);
    struct allocation *found = below ? ALLOCATIONS[below - 1] : NULL;
    return found && address - found->base <= found->size ? object_hold(found) : NULL;
}

struct allocation *svm_find(uintptr_t address)
{
    HELD struct allocation *found = allocation_on_device(address);
    return found && found->kind != ALLOCATION_BUFFER ? object_hold(found) : NULL;
}

void svm_list(cl_context context, struct text *ranges)
{
    OS_HOLD(&objects_lock);
    EACH_IN (struct allocation *, at, sorted) {
        const struct clsan_range range = {(*at)->base, (*at)->size,
                                          .flags = forbidden_by((*at)->flags)};
        if ((*at)->context == context)
            text_add_bytes(ranges, &range, sizeof range);
    }
}

void svm_forget(uintptr_t base)
{
    struct stack here;
    stack_capture(&here);
    os_lock(&objects_lock);
    struct allocation **list = ALLOCATIONS, *gone = NULL;
    const size_t below = count_below(base);
    if (below && list[below - 1]->base == base) {
        gone = list[below - 1];
        memmove((void *)&list[below - 1], (void *)&list[below],
                sorted.length - below * sizeof(void *));
        sorted.length -= sizeof(void *);
        svm_changes++;
    }
    const bool is_on_host = gone && gone->kind != ALLOCATION_BUFFER;
    if (is_on_host) {
        const size_t number = ++freed_count;
        freed[number % MOST_REMEMBERED] =
            (struct freed_allocation){gone->base, gone->size, number, gone->object.made, here};
    }
    os_unlock(&objects_lock);
    if (is_on_host) {
        mappings_abandon(gone);
        keep_address((const void *)base); /* NOLINT(performance-no-int-to-ptr): it was a pointer */
    }
    object_drop(gone);
}

bool svm_find_freed(uintptr_t address, struct freed_allocation *found)
{
    *found = (struct freed_allocation){0};
    OS_HOLD(&objects_lock);
    for (size_t i = 0; i < MOST_REMEMBERED; i++)
        if (address - freed[i].base < freed[i].size && freed[i].number > found->number)
            *found = freed[i];
    return found->number;
}

size_t svm_freed_count(void)
{
    return freed_count;
}

void svm_each(void (*visit)(const struct object *, void *), void *data)
{
    OS_HOLD(&objects_lock);
    EACH_IN (const struct allocation *, at, sorted)
        if ((*at)->kind != ALLOCATION_BUFFER)
            visit(&(*at)->object, data);
}

void track_allocation(enum allocation_kind kind, cl_context context, uintptr_t base, size_t size,
                      cl_svm_mem_flags flags)
{
    HELD struct allocation *allocation = object_new(&allocation_class, NULL);
    if (!allocation)
        return;
    allocation->kind = kind;
    allocation->context = context;
    allocation->base = base;
    allocation->size = size;
    allocation->flags = flags;
    svm_forget(base);
    OS_HOLD(&objects_lock);
    const size_t below = count_below(allocation->base);
    if (text_grow(&sorted, sizeof(void *))) {
        struct allocation **place = &ALLOCATIONS[below];
        memmove((void *)(place + 1), (void *)place, sorted.length - (below + 1) * sizeof(void *));
        *place = object_hold(allocation);
        svm_changes++;
    }
}
