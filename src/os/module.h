/* The modules of this process: its executable and its libraries. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks what other modules may look up. */
#ifdef _WIN32
#define OS_EXPORTED __declspec(dllexport)
#else
#define OS_EXPORTED __attribute__((visibility("default")))
#endif

/* The address of what some module exports under that name, or NULL. */
void *os_find_symbol(const char *name);

/* Where a module's code and static variables lie. */
struct os_module {
    const char *start;
    size_t size;
};

/* All zeros if the address is in none. It costs no system call. */
struct os_module os_module_around(const void *address);

/* How many bytes of a module lie from `address` on: 0 if it is in none. */
static inline size_t os_room_in_module(const void *address)
{
    const struct os_module module = os_module_around(address);
    return module.size ? module.size - (size_t)((const char *)address - module.start) : 0;
}

/* Keeps the module that has this address, even if the program unloads it. */
void os_pin_module(const void *address);

/* Gives the path of the module that has this return address, for the caller to free, and the
 * address as its file has it. It gives NULL for what is not the program's own call: clsan, an
 * OpenCL loader, a sanitizer's runtime, or no module. */
char *os_calling_module(const void *address, uint64_t *offset);
