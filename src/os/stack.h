/* The host's return addresses at a call. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STACK_DEPTH = 20 };

/* The frames of an interpreted language, innermost first. They last for ever. */
struct script_stack {
    const struct script_frame {
        const char *file, *function;
        int line;
    } *frames;
    size_t count;
};

struct stack {
    void *frames[STACK_DEPTH]; /* innermost first */
    int count;
    /* The first is then a `struct script_stack`, which called the others. So two places in a
     * script differ in `frames`, as any two call sites do. */
    bool has_script;
    uint64_t scope, origin; /* or 0: see protocol/python.h */
    const char *name;       /* that the program has given to what it made there; or NULL */
};

/* Each capture gets the first as its `scope`, and then goes through the second, if that is set. */
extern _Atomic uint64_t stack_scope;
extern void (*stack_completer)(struct stack *stack);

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

/* A frame ends this far past its canonical address. On Windows a caller leaves room there for the
 * first four parameters. */
#ifdef _WIN32
enum { STACK_HOME_BYTES = 32 };
#else
enum { STACK_HOME_BYTES = 0 };
#endif

/* The return address into the function whose frame holds `address`, or NULL. `offset` gets where
 * that is from the frame's end, and so is negative. */
void *stack_frame_of(const void *address, ptrdiff_t *offset);
