/* Every call goes on to the program's own allocator. dlsym itself does not allocate, since glibc
 * 2.34.
 *
 * A freed block waits in a ring before the allocator has it back. There is a ring for each class of
 * size, of at most 128 blocks and, where blocks are that small, 1 MiB; and one for handles. */
#include "inject/linux/preload/next.h"
#include "inject/linux/preload/table.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { CLASSES = 25, RING = 128, RING_CLASS = 19, LARGEST_HANDLE = 16 << 10 };

struct cell {
    _Atomic(void *) start, freed_by;
};

static struct cell cells[CLASSES * RING + HANDLES_KEPT];
static atomic_uint turns[CLASSES + 1];
static _Atomic(free_hook *) hook;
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

/* NULL if the block is not to wait. */
static struct cell *cell_for(const struct block *block)
{
    const size_t class = (size_t)class_of_size(block->size);
    if (block->state == BLOCK_HANDLE && block->size <= LARGEST_HANDLE)
        return &cells[CLASSES * RING + turns[CLASSES]++ % HANDLES_KEPT];
    if ((!quarantines && block->state != BLOCK_HANDLE) || class >= CLASSES)
        return NULL;
    const unsigned room = class < RING_CLASS ? 1U << (RING_CLASS - class) : 1;
    return &cells[class * RING + turns[class]++ % (room < RING ? room : RING)];
}

static struct cell *cell_of(const void *start)
{
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        if (cells[i].start == start)
            return &cells[i];
    return NULL;
}

static void give_back(void *start)
{
    table_remove(start);
    next()->free(start);
}

/* A block that the program frees again leaves at once, so that the allocator sees the mistake. */
static void end_quarantine(void *start)
{
    struct cell *cell = cell_of(start);
    if (cell && atomic_compare_exchange_strong(&cell->start, &start, NULL))
        give_back(start);
}

static bool must_stay(const struct block *block)
{
    free_hook *tell = block->state == BLOCK_WATCHED ? atomic_load(&hook) : NULL;
    return tell && tell(block->start);
}

EXPORTED void free(void *ptr)
{
    const struct block block = table_at(ptr);
    if (must_stay(&block))
        return;
    struct cell *cell = block.start && block.state != BLOCK_FREED ? cell_for(&block) : NULL;
    if (block.state == BLOCK_FREED)
        end_quarantine(ptr);
    if (cell) {
        table_mark(&block, BLOCK_FREED);
        atomic_store_explicit(&cell->freed_by, __builtin_return_address(0), memory_order_relaxed);
        ptr = atomic_exchange(&cell->start, ptr);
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
    if (block.state == BLOCK_FREED)
        end_quarantine(ptr);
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

static void *freed_by(const void *start)
{
    const struct cell *cell = cell_of(start);
    return cell ? cell->freed_by : NULL;
}

static void quarantine(bool is_on)
{
    quarantines = is_on;
}

static void watch(free_hook *given)
{
    hook = given;
}

EXPORTED const struct blocks clsan_blocks = {table_around, table_mark, capacity,
                                             freed_by,     quarantine, watch};
