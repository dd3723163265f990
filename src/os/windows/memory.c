#include "os/memory.h"

#include "os/windows/handles.h"

#include <string.h>
#include <windows.h>

/* The view keeps the mapping. */
void *os_map(int stream, size_t size, bool is_writable)
{
    HANDLE mapping =
        size ? CreateFileMappingW(handle_of(stream), NULL,
                                  is_writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL)
             : NULL;
    if (!mapping)
        return NULL;
    void *start = MapViewOfFile(mapping, is_writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return start;
}

void os_unmap(const void *start, size_t size)
{
    (void)size;
    UnmapViewOfFile(start);
}

uint64_t os_physical_memory(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

bool os_is_in_frames(const void *start, size_t size)
{
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    const uintptr_t here = (uintptr_t)&low, first = (uintptr_t)start;
    return low <= here && here <= first && first <= high && size <= high - first;
}

/* Whether all of the bytes are in committed pages that have none of those protections. */
static bool is_committed(const void *start, size_t size, DWORD unwanted)
{
    MEMORY_BASIC_INFORMATION pages;
    for (const char *at = start; (size_t)(at - (const char *)start) < size;
         at = (const char *)pages.BaseAddress + pages.RegionSize)
        if (!VirtualQuery(at, &pages, sizeof pages) || pages.State != MEM_COMMIT ||
            pages.Protect & unwanted)
            return false;
    return true;
}

bool os_is_mapped(const void *start, size_t size)
{
    return is_committed(start, size, 0);
}

enum os_peek os_peek(void *to, const void *from, size_t size)
{
    if (!is_committed(from, size, PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD))
        return OS_PEEK_FAULTS;
    memcpy(to, from, size);
    return OS_PEEK_DONE;
}
