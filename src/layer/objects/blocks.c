#include "layer/objects/blocks.h"

#include "finding/kinds.h"
#include "layer/objects/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* More room than this after a block may mean that its entry is stale. */
enum { USUAL_SLACK = 32 };

const struct blocks *host_blocks;

static bool may_quarantine;

/* AddressSanitizer's, if the program has it. */
static void *(*first_poisoned)(const void *start, size_t size);
static const char *(*locate)(const void *address, char *name, size_t room, char **start,
                             size_t *size);

/* A program's own malloc or free may come before the preloaded ones. */
static bool sees_both_ends(const struct blocks *blocks)
{
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    void *trial = allocate(1 << 16);
    const bool is_seen = trial && blocks->around(trial, 1).start == trial;
    release(trial);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the address is only looked up */
    return is_seen && !blocks->around(trial, 1).start;
}

/* A quarantine would hide from a sanitizer that a block is free. */
void find_host_blocks(void)
{
    const struct blocks *blocks = dlsym(RTLD_DEFAULT, BLOCKS_SYMBOL);
    host_blocks = blocks && sees_both_ends(blocks) ? blocks : NULL;
    may_quarantine = host_blocks && session->settings.checks & GROUP_API &&
                     !dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size");
    first_poisoned = (__typeof__(first_poisoned))dlsym(RTLD_DEFAULT, "__asan_region_is_poisoned");
    locate = (__typeof__(locate))dlsym(RTLD_DEFAULT, "__asan_locate_address");
}

/* Most pointers that calls take lead into a caller's frame, and need no system call. */
static bool is_in_a_frame(uintptr_t start, size_t size)
{
    static _Thread_local struct {
        void *low;
        size_t size;
        bool is_known;
    } stack;
    pthread_attr_t attributes;
    if (!stack.is_known && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.low, &stack.size);
        pthread_attr_destroy(&attributes);
    }
    stack.is_known = true;
    const uintptr_t low = (uintptr_t)stack.low, here = (uintptr_t)__builtin_frame_address(0);
    return low <= here && here <= start && start + size <= low + stack.size;
}

/* Nor do those into a static variable, or into a block that is known. */
static bool is_in_a_variable(const void *start, size_t size)
{
    struct dl_find_object module;
    if (_dl_find_object((void *)start, &module) == 0)
        return size <= (uintptr_t)module.dlfo_map_end - (uintptr_t)start;
    const struct block block = host_blocks ? host_blocks->around(start, size) : (struct block){0};
    return block.start && size <= (uintptr_t)block.start + block.size - (uintptr_t)start;
}

bool is_mapped(const void *start, size_t size)
{
    if (size >= PTRDIFF_MAX || (uintptr_t)start > UINTPTR_MAX - size)
        return false;
    if (!size || is_in_a_frame((uintptr_t)start, size) || is_in_a_variable(start, size))
        return true;
    const int saved = errno;
    const size_t skipped = (uintptr_t)start % (size_t)getpagesize();
    const bool is_there =
        (uintptr_t)start != skipped &&
        (msync((char *)start - skipped, size + skipped, MS_ASYNC) == 0 || errno != ENOMEM);
    errno = saved;
    return is_there;
}

static struct host_fault fault_in_block(const struct block *block, const char *start, size_t size)
{
    const size_t offset = (size_t)(start - block->start);
    if (block->state == BLOCK_FREED)
        return (struct host_fault){.kind = HOST_FREED,
                                   .freed_by = host_blocks->freed_by(block->start)};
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
    const bool is_framed = size && is_in_a_frame((uintptr_t)start, 1);
    const struct block block =
        host_blocks && size && !is_framed ? host_blocks->around(start, size) : (struct block){0};
    struct host_fault fault = {.kind = HOST_SOUND};
    if (block.start && (fault = fault_in_block(&block, start, size)).kind)
        return fault;
    if (block.start && size <= block.size)
        return fault;
    if (!is_mapped(start, size))
        return (struct host_fault){.kind = HOST_UNMAPPED};
    if (size && first_poisoned && locate)
        fault = fault_by_sanitizer(start, size);
    const size_t room = is_framed && !fault.kind ? stack_room(start, size) : size;
    return room < size ? (struct host_fault){.kind = HOST_PAST_FRAME, .size = room} : fault;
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

bool is_out_of_reach(const void *address)
{
    const int saved = errno;
    const struct iovec from = {(void *)address, 1}, to = {&(char){0}, 1};
    const bool is_out = process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
    errno = saved;
    return is_out;
}
