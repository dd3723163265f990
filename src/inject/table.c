#include "inject/table.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

/* There is a cell of 16 bits for each 16 bytes of addresses. The cell at a block's start has its
 * state, its heap, and 1 more than its size. For a LARGE block, the next cells have the size
 * instead, and are marked as a TAIL so that they are not taken for starts. */
enum { GRAIN = 16, SIZE_BITS = 36, STATE_SHIFT = 13, HEAP_SHIFT = 11 };
enum { LARGE = (1 << HEAP_SHIFT) - 1 };
enum { TAIL_BITS = 15, TAIL = 1 << TAIL_BITS, TAIL_CELLS = 3 };

/* A region's cells are mapped at its first block, and take memory only where blocks start. */
enum { ADDRESS_BITS = 48, REGION_BITS = 27, REGION_CELLS = (1 << REGION_BITS) / GRAIN };

/* A pointer into a small block is traced by trying each start below it. For a larger class there
 * are hints: each aligned run of 2^class bytes can hold the start of only one such block. */
enum { FIRST_HINTED = 8, HINTS = 4093 };

typedef _Atomic(uint16_t) cell;

static _Atomic(cell *) regions[1 << (ADDRESS_BITS - REGION_BITS)];
static _Atomic(const char *) hints[SIZE_BITS - FIRST_HINTED][HINTS];

#define LOAD(place) atomic_load_explicit(place, memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(place, value, memory_order_relaxed)

__attribute__((noinline)) static cell *map_region(_Atomic(cell *) *region)
{
    const size_t size = REGION_CELLS * sizeof(cell);
#ifdef _WIN32
    cell *none = NULL, *cells = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (cells && !atomic_compare_exchange_strong(region, &none, cells))
        VirtualFree((void *)cells, 0, MEM_RELEASE);
#else
    const int saved = errno;
    cell *none = NULL, *cells = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cells != MAP_FAILED) {
        madvise((void *)cells, size, MADV_NOHUGEPAGE);
        if (!atomic_compare_exchange_strong(region, &none, cells))
            munmap((void *)cells, size);
    }
    errno = saved;
#endif
    return *region;
}

/* NULL if no block can be known there. */
static inline cell *cell_at(uintptr_t address, bool makes)
{
    if (!address || address % GRAIN || address >> ADDRESS_BITS)
        return NULL;
    _Atomic(cell *) *region = &regions[address >> REGION_BITS];
    cell *cells = LOAD(region);
    if (!cells && makes)
        cells = map_region(region);
    return cells ? &cells[address / GRAIN % REGION_CELLS] : NULL;
}

static uint16_t head_of(unsigned heap, size_t size, enum block_state state)
{
    return (uint16_t)(state << STATE_SHIFT | heap << HEAP_SHIFT |
                      (size < LARGE ? size + 1 : LARGE));
}

static _Atomic(const char *) *hint_for(int class, uintptr_t run)
{
    return &hints[class - FIRST_HINTED][run % HINTS];
}

void *table_add_from(unsigned heap, void *start, size_t size)
{
    cell *head = size >> SIZE_BITS ? NULL : cell_at((uintptr_t)start, true);
    if (!head)
        return start;
    for (size_t i = 0; size + 1 >= LARGE && i < TAIL_CELLS; i++) {
        cell *tail = cell_at((uintptr_t)start + (i + 1) * GRAIN, true);
        if (tail)
            STORE(tail, TAIL | (size >> i * TAIL_BITS) % TAIL);
    }
    STORE(head, head_of(heap, size, BLOCK_PLAIN));
    const int class = class_of_size(size);
    if (class >= FIRST_HINTED)
        STORE(hint_for(class, (uintptr_t)start >> class), start);
    return start;
}

static inline unsigned read_cell(uintptr_t address)
{
    const cell *found = cell_at(address, false);
    return found ? LOAD(found) : 0;
}

struct block table_at(const void *start)
{
    const unsigned head = read_cell((uintptr_t)start);
    if (!head || head & TAIL)
        return (struct block){0};
    const bool is_large = (head & LARGE) == LARGE;
    size_t size = is_large ? 0 : (head & LARGE) - 1;
    for (size_t i = 0; is_large && i < TAIL_CELLS; i++) {
        const size_t tail = read_cell((uintptr_t)start + (i + 1) * GRAIN);
        if (!(tail & TAIL))
            return (struct block){0};
        size |= tail % TAIL << i * TAIL_BITS;
    }
    return (struct block){(char *)start, size, head >> STATE_SHIFT,
                          (head >> HEAP_SHIFT) % TABLE_HEAPS};
}

static bool holds(const struct block *block, const void *inside)
{
    return block->start && (uintptr_t)inside - (uintptr_t)block->start < block->size;
}

/* The largest comes first, in case a block that was freed out of sight has left its entry. */
struct block table_around(const void *start, size_t size)
{
    const uintptr_t address = (uintptr_t)start;
    const struct block exact = table_at(start);
    if (exact.start && size <= exact.size)
        return exact;
    for (int class = SIZE_BITS - 1; class >= FIRST_HINTED; class -= 1) {
        for (uintptr_t back = 0; back < 3; back++) {
            const char *hint = LOAD(hint_for(class, (address >> class) - back));
            if (address - (uintptr_t)hint >= 2ULL << class)
                continue;
            const struct block block = table_at(hint);
            if (holds(&block, start))
                return block;
        }
    }
    for (size_t back = address % GRAIN; back < 1 << FIRST_HINTED && back < address; back += GRAIN) {
        const struct block block = table_at((const char *)start - back);
        if (holds(&block, start))
            return block;
    }
    return exact;
}

void table_mark(const struct block *block, enum block_state state)
{
    cell *head = cell_at((uintptr_t)block->start, false);
    uint16_t expected = head_of(block->heap, block->size, block->state);
    if (head)
        atomic_compare_exchange_strong(head, &expected, head_of(block->heap, block->size, state));
}

void table_remove(const void *start)
{
    cell *head = cell_at((uintptr_t)start, false);
    if (head)
        STORE(head, 0);
}
