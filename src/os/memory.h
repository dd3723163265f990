/* Files as memory, and looking at addresses that may be bad. Looking leaves errno as it is. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Maps the start of a stream's file, or gives NULL. All who map it see what one of them writes. */
void *os_map(int stream, size_t size, bool is_writable);
void os_unmap(const void *start, size_t size);

uint64_t os_physical_memory(void);

/* Whether the bytes lie in the frames of this function's callers. It costs no system call. */
bool os_is_in_frames(const void *start, size_t size);

/* Whether all of the bytes are in mapped pages. It costs a system call. */
bool os_is_mapped(const void *start, size_t size);

enum os_peek {
    OS_PEEK_DONE,
    OS_PEEK_FAULTS, /* reading them would crash */
    OS_PEEK_REFUSED /* the system will not say, and nothing is copied */
};

/* Copies bytes that may not be readable. It costs a system call. */
enum os_peek os_peek(void *to, const void *from, size_t size);
