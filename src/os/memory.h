/* Files as memory, and looking at addresses that may be bad. Looking leaves errno as it is. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Maps a file that other processes map too, or gives NULL. With `makes`, it is made, of zeros. */
void *os_share_memory(const char *path, size_t size, bool makes);

/* Maps the start of a stream's file to read, or gives NULL. */
const void *os_map(int stream, size_t size);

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
