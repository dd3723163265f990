/* Unwinding is slow, so this remembers for each return address how many words further up the stack
 * the next one was. A frame that varies in size leads to a word that is no known return address,
 * and so to the unwinder. Unlike os/stack.h, it needs no memory of the thread's own, which may be
 * what is being freed. */
#include "inject/windows/callers.h"

#include <stdint.h>
#include <unwind.h>
#include <windows.h>

enum { STEP_BITS = 13, ADDRESS_BITS = 47 };

/* An address, and above it the count of words, which is 0 in the outermost frame. */
static _Atomic uint64_t steps[1 << STEP_BITS];

static _Atomic uint64_t *step_for(const void *address)
{
    return &steps[(uintptr_t)address * 0x9E3779B97F4A7C15U >> (64 - STEP_BITS)];
}

struct walk {
    void *const *at; /* where the last one lies; to begin with, the first */
    void *frames[FREED_DEPTH];
    int count;
};

static bool walk_remembered(struct walk *walk)
{
    ULONG_PTR low, end;
    GetCurrentThreadStackLimits(&low, &end);
    for (uint64_t words = 1; words && walk->count < FREED_DEPTH; walk->at += words) {
        const uint64_t step = (uintptr_t)walk->at < end && *walk->at ? *step_for(*walk->at) : 0;
        if (!step || step % (1ULL << ADDRESS_BITS) != (uintptr_t)*walk->at)
            return false;
        walk->frames[walk->count++] = *walk->at;
        words = step >> ADDRESS_BITS;
    }
    return true;
}

/* One whose frame is too large to remember counts as the outermost. */
static void remember(void *const *at, uint64_t words)
{
    *step_for(*at) = (uintptr_t)*at | (words >> (64 - ADDRESS_BITS) ? 0 : words << ADDRESS_BITS);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    void *const *at = (void *const *)_Unwind_GetCFA(context) - 1;
    if (at < walk->at)
        return _URC_NO_REASON;
    if (!_Unwind_GetIP(context) || (uintptr_t)*at != _Unwind_GetIP(context))
        return _URC_END_OF_STACK;
    if (walk->count)
        remember(walk->at, (uint64_t)(at - walk->at));
    if (walk->count == FREED_DEPTH) {
        walk->at = NULL;
        return _URC_END_OF_STACK;
    }
    walk->frames[walk->count++] = *(walk->at = at);
    return _URC_NO_REASON;
}

void note_callers(struct slot *slot, void *const *first)
{
    struct walk walk = {.at = first};
    if (!walk_remembered(&walk)) {
        walk = (struct walk){.at = first};
        _Unwind_Backtrace(add_frame, &walk);
        if (walk.at && walk.count)
            remember(walk.at, 0);
    }
    for (int i = 0; i < FREED_DEPTH; i++)
        atomic_store_explicit(&slot->freed_by[i], walk.frames[i], memory_order_relaxed);
}
