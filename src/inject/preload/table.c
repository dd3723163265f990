#include "inject/preload/table.h"

#include <stdatomic.h>
#include <stdint.h>

/* A slot is one word: the bits of the address that its index leaves open, the state, the size. */
enum { GRAIN = 16, INDEX_BITS = 20, SIZE_BITS = 36, TAG_SHIFT = SIZE_BITS + 2 };

/* A pointer into a small block is traced by trying each start below it. For a larger class there
 * are hints: each aligned run of 2^class bytes can hold the start of only one such block. */
enum { FIRST_HINTED = 8, HINTS = 4093 };

static _Atomic(uint64_t) slots[1 << INDEX_BITS];
static _Atomic(const char *) hints[SIZE_BITS - FIRST_HINTED][HINTS];

#define LOAD(place) atomic_load_explicit(place, memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(place, value, memory_order_relaxed)

static uint64_t tag_of(const void *start)
{
    return (uintptr_t)start / GRAIN >> INDEX_BITS;
}

/* The heaps of threads are aligned alike, so the tag moves each to a part of its own. */
static _Atomic(uint64_t) *slot_of(const void *start)
{
    return &slots[((uintptr_t)start / GRAIN + tag_of(start) * 0x9E377) % (1 << INDEX_BITS)];
}

static uint64_t word_of(const struct block *block, enum block_state state)
{
    return tag_of(block->start) << TAG_SHIFT | (uint64_t)state << SIZE_BITS | block->size;
}

static size_t size_in(uint64_t word)
{
    return word % (1ULL << SIZE_BITS);
}

static _Atomic(const char *) *hint_for(int class, uintptr_t run)
{
    return &hints[class - FIRST_HINTED][run % HINTS];
}

void *table_add(void *start, size_t size)
{
    if (!start || (uintptr_t)start % GRAIN || size >> SIZE_BITS ||
        tag_of(start) >> (64 - TAG_SHIFT))
        return start;
    const uint64_t old = LOAD(slot_of(start));
    const int class = class_of_size(size);
    if (size_in(old) <= size || old >> TAG_SHIFT == tag_of(start))
        STORE(slot_of(start), word_of(&(struct block){.start = start, .size = size}, BLOCK_PLAIN));
    if (class >= FIRST_HINTED)
        STORE(hint_for(class, (uintptr_t)start >> class), start);
    return start;
}

struct block table_at(const void *start)
{
    const uint64_t word = start ? LOAD(slot_of(start)) : 0;
    if (!word || (uintptr_t)start % GRAIN || word >> TAG_SHIFT != tag_of(start))
        return (struct block){0};
    return (struct block){(char *)start, size_in(word), word >> SIZE_BITS & 3};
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
    uint64_t expected = word_of(block, block->state);
    atomic_compare_exchange_strong(slot_of(block->start), &expected, word_of(block, state));
}

void table_remove(const void *start)
{
    if (table_at(start).start)
        STORE(slot_of(start), 0);
}
