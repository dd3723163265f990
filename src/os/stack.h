/* The host's return addresses at a call. */
#pragma once
#include <stddef.h>

enum { STACK_DEPTH = 20 };

struct stack {
    void *frames[STACK_DEPTH]; /* innermost first */
    int count;
};

/* Cheap for a stack that this thread has had before. */
void stack_capture(struct stack *stack);

/* Stands for the frame of the function that it is written in. */
#define STACK_FRAME ((void *const *)__builtin_dwarf_cfa() - 1)

/* Has this thread's captures leave out all that is inside that frame, or nothing for NULL. It gives
 * the frame that was set before, which must be set again before the function returns. */
void *const *stack_begin_at(void *const *frame);

/* How many of the bytes come before the first of this thread's return addresses among them. It is
 * `size` if there is none, as there is none in any variable. */
size_t stack_room(const void *start, size_t size);

/* The return address into the function whose frame holds `address`, or NULL. `offset` gets where
 * that is from the frame's canonical address, and so is negative. */
void *stack_frame_of(const void *address, ptrdiff_t *offset);
