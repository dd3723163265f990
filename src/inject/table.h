/* The table of blocks, which needs no lock. It takes at most an eighth of what they span. */
#pragma once
#include "os/preloaded/blocks.h"

/* How many heaps it can tell apart. */
enum { TABLE_HEAPS = 4 };

/* Each gives `start`, which may be NULL. */
void *table_add_from(unsigned heap, void *start, size_t size);

static inline void *table_add(void *start, size_t size)
{
    return table_add_from(0, start, size);
}

struct block table_at(const void *start);
struct block table_around(const void *start, size_t size);
void table_mark(const struct block *block, enum block_state state);
void table_remove(const void *start);

/* A block of class n has at least 2^n bytes, and less than twice that. */
static inline int class_of_size(size_t size)
{
    return 63 - __builtin_clzll(size | 1);
}
