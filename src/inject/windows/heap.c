/* Every C runtime's malloc ends in HeapAlloc, whether it is a DLL or is linked in. Some frees go by
 * other ways, such as LocalFree, so the heap itself must confirm what the table says. */
#include "inject/quarantine.h"
#include "inject/table.h"
#include "inject/windows/callers.h"
#include "inject/windows/imports.h"
#include "inject/windows/own.h"
#include "os/module.h"
#include "os/windows/image.h"

/* The process's heap and those of the system's C runtimes, by their numbers in the table. Any other
 * may be destroyed, have a fixed size or be for one thread, so its blocks are left alone. */
static _Atomic(HANDLE) heaps[TABLE_HEAPS];

static DWORD quarantines; /* a slot of thread-local storage */

/* TABLE_HEAPS for any other. */
static unsigned number_of(HANDLE heap)
{
    unsigned number = 0;
    while (number < TABLE_HEAPS && heaps[number] != heap)
        number++;
    return number;
}

static bool is_in_runtime(const void *caller)
{
    static _Atomic(const void *) others[251];
    _Atomic(const void *) *other = &others[(uintptr_t)caller % (sizeof others / sizeof *others)];
    if (*other == caller)
        return false;
    const char *image = image_of_code(caller);
    if (image_is(image, "msvcrt.dll") || image_is(image, "ucrtbase.dll"))
        return true;
    *other = caller;
    return false;
}

static void *add(HANDLE heap, void *start, size_t size)
{
    const unsigned number = number_of(heap);
    return number < TABLE_HEAPS ? table_add_from(number, start, size) : start;
}

static void *WINAPI allocate(HANDLE heap, DWORD flags, SIZE_T size)
{
    if (number_of(heap) == TABLE_HEAPS && is_in_runtime(__builtin_return_address(0)))
        for (unsigned i = 0; i < TABLE_HEAPS && number_of(heap) == TABLE_HEAPS; i++)
            atomic_compare_exchange_strong(&heaps[i], &(HANDLE){NULL}, heap);
    return add(heap, HeapAlloc(heap, flags, size), size);
}

/* The entry of a block that the program is giving up, if it is true. */
static struct block block_at(HANDLE heap, void *start)
{
    const struct block block = table_at(start);
    return block.start && heaps[block.heap] == heap && HeapSize(heap, 0, start) == block.size
               ? block
               : (struct block){0};
}

static BOOL give_back(HANDLE heap, DWORD flags, void *start)
{
    table_remove(start);
    return HeapFree(heap, flags, start);
}

/* TlsGetValue clears the last error. */
static bool is_quarantining(void)
{
    const DWORD error = GetLastError();
    const bool is_on = TlsGetValue(quarantines);
    SetLastError(error);
    return is_on;
}

static BOOL WINAPI release(HANDLE heap, DWORD flags, void *start)
{
    const bool takes_all = is_quarantining();
    const struct block block = takes_all || table_at(start).state != BLOCK_PLAIN
                                   ? block_at(heap, start)
                                   : (struct block){0};
    if (must_stay(&block))
        return true;
    if (block.state == BLOCK_FREED && leave_quarantine(start))
        give_back(heap, flags, start);
    struct slot *slot = slot_for(&block, takes_all);
    if (!slot)
        return give_back(heap, flags, start);
    note_callers(slot, STACK_FRAME);
    const struct block oldest = table_at(put_in_slot(slot, &block));
    if (oldest.start)
        give_back(heaps[oldest.heap], 0, oldest.start);
    return true;
}

/* A block that changes in place is not freed. */
static void *WINAPI reallocate(HANDLE heap, DWORD flags, void *start, SIZE_T size)
{
    const struct block block = block_at(heap, start);
    if (!(flags & HEAP_REALLOC_IN_PLACE_ONLY) && must_stay(&block)) {
        void *copy = add(heap, HeapAlloc(heap, flags, size), size);
        return copy ? memcpy(copy, start, size < block.size ? size : block.size) : NULL;
    }
    if (block.state == BLOCK_FREED && leave_quarantine(start))
        give_back(heap, flags, start);
    table_remove(start);
    return add(heap, HeapReAlloc(heap, flags, start, size), size);
}

/* Nothing can have freed a block that is in quarantine. HeapSize must not be given a free one. */
static bool is_true(const struct block *block)
{
    const DWORD error = GetLastError();
    HANDLE heap = heaps[block->heap];
    const bool is_live =
        block->state == BLOCK_FREED ||
        (HeapValidate(heap, 0, block->start) && HeapSize(heap, 0, block->start) == block->size);
    SetLastError(error);
    return is_live;
}

static struct block around(const void *start, size_t size)
{
    struct block block;
    while ((block = table_around(start, size)).start && !is_true(&block))
        table_remove(block.start);
    return block;
}

/* A heap tells only the size that was asked for, and gives out whole words. */
static size_t capacity(void *start)
{
    return (table_at(start).size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
}

static void quarantine(bool is_on)
{
    TlsSetValue(quarantines, is_on ? &quarantines : NULL);
}

OS_EXPORTED const struct blocks clsan_blocks = {
    around, table_mark, capacity, get_freeing_stack, quarantine, set_free_hook};

void hook_heap(void)
{
    static const struct hook hooks[] = {{"HeapFree", .replacement = release},
                                        {"HeapReAlloc", .replacement = reallocate},
                                        {"HeapAlloc", .replacement = allocate},
                                        {0}};
    heaps[0] = GetProcessHeap();
    quarantines = TlsAlloc();
    hook_imports(hooks);
}
