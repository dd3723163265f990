#include "inject/quarantine.h"

#include "inject/table.h"

enum { CLASSES = 25, RING = 128, RING_CLASS = 19, LARGEST_HANDLE = 16 << 10 };

static struct slot slots[CLASSES * RING + HANDLES_KEPT];
static atomic_uint turns[CLASSES + 1];
static _Atomic(free_hook *) given_hook;

struct slot *slot_for(const struct block *block, bool takes_all)
{
    const size_t class = (size_t)class_of_size(block->size);
    if (!block->start || block->state == BLOCK_FREED)
        return NULL;
    if (block->state == BLOCK_HANDLE && block->size <= LARGEST_HANDLE)
        return &slots[CLASSES * RING + turns[CLASSES]++ % HANDLES_KEPT];
    if ((!takes_all && block->state != BLOCK_HANDLE) || class >= CLASSES)
        return NULL;
    const unsigned room = class < RING_CLASS ? 1U << (RING_CLASS - class) : 1;
    return &slots[class * RING + turns[class]++ % (room < RING ? room : RING)];
}

void *put_in_slot(struct slot *slot, const struct block *block)
{
    table_mark(block, BLOCK_FREED);
    return atomic_exchange(&slot->start, block->start);
}

static struct slot *slot_of(const void *start)
{
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (slots[i].start == start)
            return &slots[i];
    return NULL;
}

bool leave_quarantine(void *start)
{
    struct slot *slot = slot_of(start);
    return slot && atomic_compare_exchange_strong(&slot->start, &start, NULL);
}

bool must_stay(const struct block *block)
{
    free_hook *tell = block->state == BLOCK_WATCHED ? atomic_load(&given_hook) : NULL;
    return tell && tell(block->start);
}

void get_freeing_stack(const void *start, struct stack *stack)
{
    const struct slot *slot = slot_of(start);
    *stack = (struct stack){0};
    while (slot && stack->count < FREED_DEPTH &&
           (stack->frames[stack->count] = slot->freed_by[stack->count]))
        stack->count++;
}

void set_free_hook(free_hook *hook)
{
    given_hook = hook;
}
