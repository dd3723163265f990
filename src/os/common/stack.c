#include "os/stack.h"

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

/* The unwinder is slow, so each thread remembers its steps: with this return address in that slot
 * of the stack, the caller's was in slot `next`. A walk that finds every step needs no unwinder.
 * Where a return address is not kept just below its frame, as on Arm, nothing is remembered. */
struct step {
    void *const *slot, *const *next; /* `next` is NULL in the outermost frame */
    void *address;
};

enum { STEP_BITS = 10, WAYS = 4 };

static _Thread_local struct step steps[(1 << STEP_BITS) + WAYS];

struct walk {
    void *const *first;
    struct stack *stack;
    void *const *slots[STACK_DEPTH]; /* NULL where it is not known */
};

/* The step itself, or else the one to replace. */
static struct step *place_for(struct step *all, void *const *slot, const void *address, size_t turn)
{
    const uint64_t key = (uintptr_t)slot * 31 + (uintptr_t)address;
    struct step *ways = &all[key * 0x9E3779B97F4A7C15U >> (64 - STEP_BITS)];
    for (int i = 0; i < WAYS; i++)
        if (!ways[i].slot || (ways[i].slot == slot && ways[i].address == address))
            return &ways[i];
    return &ways[turn % WAYS];
}

__attribute__((no_sanitize_address)) static bool walk_remembered(struct walk *walk)
{
    struct stack *stack = walk->stack;
    struct step *all = steps;
    *stack = (struct stack){0};
    for (void *const *slot = walk->first; slot && stack->count < STACK_DEPTH;) {
        walk->slots[stack->count] = slot;
        stack->frames[stack->count++] = *slot;
        const struct step *step = place_for(all, slot, *slot, 0);
        if (stack->count < STACK_DEPTH && (step->slot != slot || step->address != *slot))
            return false;
        slot = step->next;
    }
    return true;
}

__attribute__((no_sanitize_address)) static _Unwind_Reason_Code
add_frame(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    struct stack *stack = walk->stack;
    /* NOLINTBEGIN(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    void *address = (void *)_Unwind_GetIP(context);
    void *const *slot = (void *const *)_Unwind_GetCFA(context) - 1;
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (address && (stack->count || slot >= walk->first)) {
        walk->slots[stack->count] = *slot == address ? slot : NULL;
        stack->frames[stack->count++] = address;
    }
    return stack->count < STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void unwind(struct walk *walk)
{
    static _Thread_local size_t turn;
    struct stack *stack = walk->stack;
    *stack = (struct stack){0};
    _Unwind_Backtrace(add_frame, walk);
    for (int i = 0; i < stack->count && i + 1 < STACK_DEPTH; i++) {
        const bool is_last = i + 1 == stack->count;
        const struct step step = {walk->slots[i], is_last ? NULL : walk->slots[i + 1],
                                  stack->frames[i]};
        if (step.slot && (is_last || step.next))
            *place_for(steps, step.slot, step.address, turn++) = step;
    }
}

static _Thread_local void *const *beginning;

void *const *stack_begin_at(void *const *frame)
{
    void *const *before = beginning;
    beginning = frame;
    return before;
}

_Atomic uint64_t stack_scope;
void (*stack_completer)(struct stack *stack);

__attribute__((noinline)) void stack_capture(struct stack *stack)
{
    struct walk walk = {.first = beginning ? beginning : STACK_FRAME, .stack = stack};
    if (!walk_remembered(&walk))
        unwind(&walk);
    stack->scope = stack_scope;
    if (stack_completer)
        stack_completer(stack);
}

static size_t room_in(const struct walk *walk, uintptr_t start, size_t size)
{
    for (int i = 0; i < walk->stack->count; i++)
        if (walk->slots[i] && (uintptr_t)walk->slots[i] - start < size)
            size = (uintptr_t)walk->slots[i] - start;
    return size;
}

/* A frame that varies in size can mislead a remembered walk, so the unwinder has the last word. */
__attribute__((noinline)) size_t stack_room(const void *start, size_t size)
{
    struct stack stack;
    struct walk walk = {.first = STACK_FRAME, .stack = &stack};
    if (walk_remembered(&walk) && room_in(&walk, (uintptr_t)start, size) == size)
        return size;
    unwind(&walk);
    return room_in(&walk, (uintptr_t)start, size);
}

__attribute__((noinline)) void *stack_frame_of(const void *address, ptrdiff_t *offset)
{
    struct stack stack;
    struct walk walk = {.first = beginning ? beginning : STACK_FRAME, .stack = &stack};
    unwind(&walk);
    for (int i = 0; i + 1 < stack.count && walk.slots[i] && walk.slots[i + 1]; i++) {
        const uintptr_t start = (uintptr_t)(walk.slots[i] + 1) + STACK_HOME_BYTES;
        const uintptr_t end = (uintptr_t)(walk.slots[i + 1] + 1) + STACK_HOME_BYTES;
        if (start <= (uintptr_t)address && (uintptr_t)address < end) {
            *offset = (intptr_t)address - (intptr_t)end;
            return stack.frames[i];
        }
    }
    return NULL;
}
