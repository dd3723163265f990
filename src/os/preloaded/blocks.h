/* What the preloaded library knows of malloc's blocks. The layer finds it by this symbol. It may
 * not know a block, but what it says of one is true. */
#pragma once
#include "os/stack.h"

#include <stdbool.h>
#include <stddef.h>

#define BLOCKS_SYMBOL "clsan_blocks"

enum block_state {
    BLOCK_PLAIN,
    BLOCK_WATCHED, /* freeing it calls the hook */
    BLOCK_HANDLE,  /* a driver's object or SVM, whose address is not to be reused soon */
    BLOCK_FREED    /* by the program; it is in quarantine, so nothing else can be there */
};

/* For how many releases a handle's address stays unused. */
enum { HANDLES_KEPT = 4096 };

struct block {
    char *start; /* NULL if none is known */
    size_t size; /* as asked for, or as malloc_usable_size has told the program */
    enum block_state state;
    unsigned heap; /* which one has it, on a system that has several */
};

/* True if the block must stay, because the driver may still use it. */
typedef bool free_hook(void *start);

struct blocks {
    /* The block that has the first of these bytes. */
    struct block (*around)(const void *start, size_t size);
    void (*mark)(const struct block *block, enum block_state state);
    /* What the allocator has really set aside for a live block. */
    size_t (*capacity)(void *start);
    /* The innermost frames of the call that freed a block in quarantine, or none. */
    void (*freed_by)(const void *start, struct stack *stack);
    /* Whether the blocks that this thread frees from now on go into quarantine. */
    void (*quarantine)(bool is_on);
    void (*watch)(free_hook *hook);
};
