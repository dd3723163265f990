/* A freed block waits in a ring before the allocator has it back. There is a ring for each class of
 * size, of at most 128 blocks and, where blocks are that small, 1 MiB; and one for handles. */
#pragma once
#include "os/preloaded/blocks.h"

#include <stdatomic.h>

/* Enough to get out of a C runtime that is made for debugging. */
enum { FREED_DEPTH = 6 };

/* A place in a ring. */
struct slot {
    _Atomic(void *) start;
    _Atomic(void *) freed_by[FREED_DEPTH]; /* return addresses, up to the first NULL */
};

/* NULL if the block is not to wait. A handle always does, and any other if `takes_all`. */
struct slot *slot_for(const struct block *block, bool takes_all);

/* Gives the block that was there, which is to go back to the allocator; or NULL. */
void *put_in_slot(struct slot *slot, const struct block *block);

/* For a block that the program frees again. It is to go back at once, so that the allocator sees
 * the mistake, unless this gives false. */
bool leave_quarantine(void *start);

/* Tells the layer of a watched block that is being freed, and gives its answer. */
bool must_stay(const struct block *block);

/* The members `freed_by` and `watch` of `struct blocks`. */
void get_freeing_stack(const void *start, struct stack *stack);
void set_free_hook(free_hook *hook);
