#include "layer/objects/blocks.h"

#include "layer/objects/mappings.h"
#include "layer/objects/svm.h"
#include "os/memory.h"
#include "os/module.h"

/* More room than this after a block may mean that its entry is stale. */
enum { USUAL_SLACK = 32 };

const struct blocks *host_blocks;

static bool may_quarantine;

/* AddressSanitizer's, if the program has it. */
static void *(*first_poisoned)(const void *start, size_t size);
static const char *(*locate)(const void *address, char *name, size_t room, char **start,
                             size_t *size);

/* A program's own malloc or free may come before the preloaded ones. */
static bool sees_malloc_and_free(const struct blocks *blocks)
{
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    void *probe = allocate(1 << 16);
    const bool is_seen = probe && blocks->around(probe, 1).start == probe;
    release(probe);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the address is only looked up */
    return is_seen && !blocks->around(probe, 1).start;
}

/* A quarantine would hide from a sanitizer that a block is free. */
void find_host_blocks(void)
{
    const struct blocks *blocks = os_find_symbol(BLOCKS_SYMBOL);
    host_blocks = blocks && sees_malloc_and_free(blocks) ? blocks : NULL;
    may_quarantine = host_blocks && session->settings.checks & GROUP_API &&
                     !os_find_symbol("__sanitizer_get_allocated_size");
    first_poisoned = (__typeof__(first_poisoned))os_find_symbol("__asan_region_is_poisoned");
    locate = (__typeof__(locate))os_find_symbol("__asan_locate_address");
}

static bool is_in_a_variable(const void *start, size_t size)
{
    const size_t room = os_room_in_module(start);
    if (room)
        return size <= room;
    const struct block block = host_blocks ? host_blocks->around(start, size) : (struct block){0};
    return block.start && size <= (uintptr_t)block.start + block.size - (uintptr_t)start;
}

/* Most pointers lead into a caller's frame, a static variable or a known block, and need no system
 * call. */
bool is_mapped(const void *start, size_t size)
{
    if (size >= PTRDIFF_MAX || (uintptr_t)start > UINTPTR_MAX - size)
        return false;
    return !size || os_is_in_frames(start, size) || is_in_a_variable(start, size) ||
           os_is_mapped(start, size);
}

/* If the system will not say, a page that is mapped is assumed to be readable. */
bool copy_if_mapped(void *to, const void *from, size_t size)
{
    const enum os_peek peek = from ? os_peek(to, from, size) : OS_PEEK_FAULTS;
    if (peek != OS_PEEK_REFUSED || !is_mapped(from, size))
        return peek == OS_PEEK_DONE;
    memcpy(to, from, size);
    return true;
}

static struct host_fault fault_in_block(const struct block *block, const char *start, size_t size)
{
    const size_t offset = (size_t)(start - block->start);
    if (block->state == BLOCK_FREED)
        return (struct host_fault){.kind = HOST_FREED, .freed = block->start};
    if (size <= block->size - offset)
        return (struct host_fault){.kind = HOST_SOUND};
    const size_t capacity = host_blocks->capacity(block->start);
    const bool is_in_slack = offset <= capacity && size <= capacity - offset;
    if (is_in_slack && capacity - block->size >= USUAL_SLACK)
        return (struct host_fault){.kind = HOST_SOUND};
    return (struct host_fault){
        .kind = HOST_SHORT, "a block that was allocated with", offset, block->size, is_in_slack};
}

static struct host_fault fault_by_sanitizer(const char *start, size_t size)
{
    const char *poisoned = first_poisoned(start, size);
    char *holder = NULL, name[1];
    size_t length = 0;
    const char *kind = poisoned ? locate(start, name, sizeof name, &holder, &length) : "";
    const bool is_heap = strcmp(kind, "heap") == 0;
    if (!word_in(kind, "heap stack global") || start < holder || start >= holder + length)
        return (struct host_fault){.kind = HOST_SOUND};
    if (poisoned == start && is_heap)
        return (struct host_fault){.kind = HOST_FREED};
    if (size <= (size_t)(holder + length - start))
        return (struct host_fault){.kind = HOST_SOUND};
    return (struct host_fault){.kind = HOST_SHORT,
                               is_heap ? "a block that was allocated with" : "a variable of",
                               (size_t)(start - holder),
                               length};
}

struct host_fault host_fault_of(const void *start, size_t size)
{
    const bool is_framed = size && os_is_in_frames(start, 1);
    const struct block block =
        host_blocks && size && !is_framed ? host_blocks->around(start, size) : (struct block){0};
    struct host_fault fault = {.kind = HOST_SOUND};
    if (block.start && ((fault = fault_in_block(&block, start, size)).kind || size <= block.size))
        return fault;
    if (!is_mapped(start, size))
        return (struct host_fault){.kind = HOST_UNMAPPED};
    if (size && first_poisoned && locate)
        fault = fault_by_sanitizer(start, size);
    const size_t room = is_framed && !fault.kind ? stack_room(start, size) : size;
    return room < size ? (struct host_fault){.kind = HOST_PAST_FRAME, .size = room} : fault;
}

struct allocation *allocation_around(const void *address)
{
    HELD struct allocation *found = svm_find((uintptr_t)address);
    return found && (uintptr_t)address - found->base < found->size ? object_hold(found) : NULL;
}

/* No allocator may know of the driver's memory. Mappings of one buffer that touch count as one. */
static struct host_fault fault_in_mapping(const char *start, size_t size)
{
    const struct mapping first = mapping_around(start);
    if (!first.room)
        return (struct host_fault){.kind = HOST_SOUND};
    const size_t offset = (size_t)(start - first.start);
    size_t length = first.size;
    for (struct mapping next; size > length - offset;
         length = (size_t)(next.start - first.start) + next.size)
        if ((next = mapping_around(first.start + length)).whole != first.whole)
            return (struct host_fault){HOST_PAST_MAPPING, "a mapping of", offset, length,
                                       .is_in_slack =
                                           size + offset <= first.room && size <= first.room};
    return (struct host_fault){.kind = HOST_SOUND};
}

/* An SVM allocation may be out of the host's reach until it is mapped. A driver may keep the pages
 * of one that is freed; an allocator that is seen tells whether they are another's by now. */
struct host_fault host_or_svm_fault_of(const void *start, size_t size)
{
    HELD struct allocation *allocation = size ? allocation_around(start) : NULL;
    const size_t offset = allocation ? (uintptr_t)start - allocation->base : 0;
    struct host_fault fault = {.kind = HOST_SOUND};
    struct freed_allocation freed;
    if (allocation && size > allocation->size - offset) {
        fault = (struct host_fault){HOST_PAST_SVM, .offset = offset, .size = allocation->size};
    } else if (!allocation && size && !(fault = fault_in_mapping(start, size)).kind) {
        fault = host_fault_of(start, size);
        if (svm_freed_count() && svm_find_freed((uintptr_t)start, &freed) &&
            (fault.kind == HOST_UNMAPPED || fault.kind == HOST_FREED ||
             os_peek(&(char){0}, start, 1) == OS_PEEK_FAULTS))
            fault.kind = HOST_FREED_SVM;
    }
    fault.start = start;
    fault.length = size;
    return fault;
}

void quarantine_frees(bool is_on)
{
    if (may_quarantine)
        host_blocks->quarantine(is_on);
}

void keep_address(const void *handle)
{
    const struct block block = may_quarantine ? host_blocks->around(handle, 1) : (struct block){0};
    if (block.start && block.state == BLOCK_PLAIN)
        host_blocks->mark(&block, BLOCK_HANDLE);
}

bool is_in_quarantine(const void *address)
{
    return host_blocks && host_blocks->around(address, 1).state == BLOCK_FREED;
}

bool is_gone(const void *address)
{
    const struct host_fault fault = host_fault_of(address, 1);
    return fault.kind == HOST_UNMAPPED || fault.kind == HOST_FREED;
}
