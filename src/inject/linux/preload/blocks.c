/* Every call goes on to the program's own allocator. dlsym itself does not allocate, since glibc
 * 2.34. */
#include "inject/linux/preload/next.h"
#include "inject/quarantine.h"
#include "inject/table.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local bool quarantines __attribute__((tls_model("initial-exec")));

#define FUNCTIONS(each)                                                                   \
    each(free) each(malloc) each(calloc) each(realloc) each(memalign) each(aligned_alloc) \
        each(posix_memalign) each(malloc_usable_size)
#define MEMBER(name) __typeof__(name) *(name);
#define FIND(name) all.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);

struct allocator {
    FUNCTIONS(MEMBER)
};

/* All are found before the first block is given out, and so before there is a second thread. A
 * later dlsym would free the text of the last dlerror, which may be in use. */
static const struct allocator *next(void)
{
    static struct allocator all;
    if (!all.malloc_usable_size) {
        FUNCTIONS(FIND)
    }
    return &all;
}

static void give_back(void *start)
{
    table_remove(start);
    next()->free(start);
}

EXPORTED void free(void *ptr)
{
    const struct block block = table_at(ptr);
    if (must_stay(&block))
        return;
    if (block.state == BLOCK_FREED && leave_quarantine(ptr))
        give_back(ptr);
    struct slot *slot = slot_for(&block, quarantines);
    if (slot) {
        atomic_store_explicit(slot->freed_by, __builtin_return_address(0), memory_order_relaxed);
        ptr = put_in_slot(slot, &block);
    }
    give_back(ptr);
}

EXPORTED void *malloc(size_t size)
{
    return table_add(next()->malloc(size), size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return table_add(next()->calloc(nmemb, size), nmemb * size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    const struct block block = table_at(ptr);
    if (must_stay(&block)) {
        void *copy = malloc(size);
        return copy ? memcpy(copy, ptr, size < block.size ? size : block.size) : NULL;
    }
    if (block.state == BLOCK_FREED && leave_quarantine(ptr))
        give_back(ptr);
    table_remove(ptr);
    return table_add(next()->realloc(ptr, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return table_add(next()->memalign(alignment, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return table_add(next()->aligned_alloc(alignment, size), size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    const int error = next()->posix_memalign(memptr, alignment, size);
    if (!error)
        table_add(*memptr, size);
    return error;
}

static size_t capacity(void *start)
{
    return next()->malloc_usable_size(start);
}

/* A program may use the slack that its allocator tells it of. */
EXPORTED size_t malloc_usable_size(void *ptr)
{
    const size_t size = capacity(ptr);
    const struct block block = table_at(ptr);
    if (block.start && block.size != size) {
        const struct block grown = table_at(table_add(ptr, size));
        if (grown.start)
            table_mark(&grown, block.state);
    }
    return size;
}

static void quarantine(bool is_on)
{
    quarantines = is_on;
}

EXPORTED const struct blocks clsan_blocks = {table_around,      table_mark, capacity,
                                             get_freeing_stack, quarantine, set_free_hook};
