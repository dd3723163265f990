#include "layer/objects/svm.h"

#include "device/records.h"
#include "layer/objects/unseen.h"
#include "layer/objects/blocks.h"
#include "layer/objects/devices.h"
#include "layer/objects/mappings.h"

#include <pthread.h>

typedef void free_function(cl_command_queue, cl_uint, void **, void *);

enum { MOST_REMEMBERED = 256 };

static void destroy(struct object *object)
{
    object_drop(((struct allocation *)object)->contents);
    object_drop(((struct allocation *)object)->storage);
}

const struct object_class allocation_class = {
    .name = "SVM allocation", .size = sizeof(struct allocation), .destroy = destroy};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct text sorted; /* of pointers to allocations, each held */
static struct freed_allocation freed[MOST_REMEMBERED];
static atomic_size_t freed_count;

GUARD_FORKS(lock)

unsigned forbidden_by(cl_mem_flags flags)
{
    return (flags & CL_MEM_READ_ONLY ? CLSAN_WRITE : 0) |
           (flags & CL_MEM_WRITE_ONLY ? CLSAN_READ : 0);
}

static struct allocation **all(size_t *count)
{
    *count = sorted.length / sizeof(void *);
    return (struct allocation **)sorted.bytes;
}

/* How many allocations start at or below `address`. */
static size_t count_below(uintptr_t address)
{
    size_t low = 0, high;
    struct allocation **list = all(&high);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (list[middle]->base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct allocation *svm_find(uintptr_t address)
{
    size_t count;
    pthread_mutex_lock(&lock);
    const size_t below = count_below(address);
    struct allocation *found = below ? all(&count)[below - 1] : NULL;
    found = found && address - found->base <= found->size ? object_hold(found) : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

void svm_list(cl_context context, struct text *ranges)
{
    size_t count;
    pthread_mutex_lock(&lock);
    struct allocation **list = all(&count);
    for (size_t i = 0; i < count; i++) {
        const struct clsan_range range = {list[i]->base, list[i]->size,
                                          .flags = forbidden_by(list[i]->flags)};
        if (list[i]->context == context)
            text_add_bytes(ranges, &range, sizeof range);
    }
    pthread_mutex_unlock(&lock);
}

void svm_forget(const void *base)
{
    size_t count;
    struct stack here;
    stack_capture(&here);
    pthread_mutex_lock(&lock);
    struct allocation **list = all(&count), *gone = NULL;
    const size_t below = count_below((uintptr_t)base);
    if (below && list[below - 1]->base == (uintptr_t)base) {
        gone = list[below - 1];
        memmove((void *)&list[below - 1], (void *)&list[below], (count - below) * sizeof(void *));
        sorted.length -= sizeof(void *);
        const size_t number = ++freed_count;
        freed[number % MOST_REMEMBERED] =
            (struct freed_allocation){gone->base, gone->size, number, gone->object.made, here};
    }
    pthread_mutex_unlock(&lock);
    if (gone) {
        mappings_abandon(gone);
        keep_address(base);
    }
    object_drop(gone);
}

bool svm_find_freed(uintptr_t address, struct freed_allocation *found)
{
    *found = (struct freed_allocation){0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_REMEMBERED; i++)
        if (address - freed[i].base < freed[i].size && freed[i].number > found->number)
            *found = freed[i];
    pthread_mutex_unlock(&lock);
    return found->number;
}

size_t svm_freed_count(void)
{
    return freed_count;
}

void svm_each(void (*visit)(const struct object *, void *), void *data)
{
    pthread_mutex_lock(&lock);
    EACH_IN (const struct object *, allocation, sorted)
        visit(*allocation, data);
    pthread_mutex_unlock(&lock);
}

static void remember(struct allocation *allocation)
{
    size_t count;
    pthread_mutex_lock(&lock);
    const size_t below = count_below(allocation->base);
    if (text_grow(&sorted, sizeof(void *))) {
        struct allocation **list = all(&count);
        memmove((void *)&list[below + 1], (void *)&list[below],
                (count - 1 - below) * sizeof(void *));
        list[below] = object_hold(allocation);
    }
    pthread_mutex_unlock(&lock);
}

static bool has_system_svm(cl_context context)
{
    struct text devices = {0};
    bool found = false;
    QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    for (size_t i = 0; i < devices.length / sizeof(cl_device_id); i++)
        found |=
            svm_abilities(((cl_device_id *)devices.bytes)[i]) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    text_free(&devices);
    return found;
}

/* Where the margin would pass the device's limit, the allocation goes without. */
static void *allocate(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void *base = NULL;
    if (size && size < CLSAN_LARGEST_SIZE && has_system_svm(context))
        base = driver.clSVMAlloc(context, flags, size + CLSAN_SVM_MARGIN, alignment);
    if (!base)
        base = driver.clSVMAlloc(context, flags, size, alignment);
    HELD struct allocation *allocation = base ? object_new(&allocation_class, NULL) : NULL;
    if (allocation) {
        allocation->context = context;
        allocation->base = (uintptr_t)base;
        allocation->size = size;
        allocation->flags = flags;
        if (flags & CL_MEM_SVM_ATOMICS)
            orders_unseen = true;
        svm_forget(base);
        remember(allocation);
    }
    return base;
}

static void free_now(cl_context context, void *base)
{
    svm_forget(base);
    driver.clSVMFree(context, base);
}

/* A function of the program's frees with clSVMFree, or not at all. */
static cl_int free_later(cl_command_queue queue, cl_uint count, void **bases, free_function *own,
                         void *data, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    for (cl_uint i = 0; bases && !own && i < count; i++)
        svm_forget(bases[i]);
    return driver.clEnqueueSVMFree(queue, count, bases, own, data, wait_count, waits, event);
}

void hook_svm(cl_icd_dispatch *table)
{
    table->clSVMAlloc = allocate;
    table->clSVMFree = free_now;
    table->clEnqueueSVMFree = free_later;
}
