#include "os/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

void *os_map(int stream, size_t size, bool is_writable)
{
    void *start =
        mmap(NULL, size, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, stream, 0);
    return start == MAP_FAILED ? NULL : start;
}

void os_unmap(const void *start, size_t size)
{
    munmap((void *)start, size);
}

uint64_t os_physical_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
}

bool os_is_in_frames(const void *start, size_t size)
{
    static _Thread_local struct {
        void *low;
        size_t size;
        bool is_known;
    } stack;
    if (!stack.is_known) {
        const int saved = errno;
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &stack.low, &stack.size);
            pthread_attr_destroy(&attributes);
        }
        stack.is_known = true;
        errno = saved;
    }
    const uintptr_t low = (uintptr_t)stack.low, high = low + stack.size;
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0), first = (uintptr_t)start;
    return low <= here && here <= first && first <= high && size <= high - first;
}

bool os_is_mapped(const void *start, size_t size)
{
    const int saved = errno;
    const size_t skipped = (uintptr_t)start % (size_t)getpagesize();
    const bool is_mapped =
        (uintptr_t)start != skipped && size < PTRDIFF_MAX &&
        (msync((char *)start - skipped, size + skipped, MS_ASYNC) == 0 || errno != ENOMEM);
    errno = saved;
    return is_mapped;
}

enum os_peek os_peek(void *to, const void *from, size_t size)
{
    const int saved = errno;
    const struct iovec target = {to, size}, source = {(void *)from, size};
    const ssize_t copied = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
    const bool is_refused = copied < 0 && errno != EFAULT;
    errno = saved;
    return is_refused ? OS_PEEK_REFUSED : copied == (ssize_t)size ? OS_PEEK_DONE : OS_PEEK_FAULTS;
}
