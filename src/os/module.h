/* The modules of this process: its executable and its libraries. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The address of what some module exports under that name, or NULL. */
void *os_find_symbol(const char *name);

/* How many bytes of a module's code and static variables lie from `address` on: 0 if it is in none.
 * It costs no system call, and takes no lock. */
size_t os_room_in_module(const void *address);

/* Keeps the module that has this address, even if the program unloads it. */
void os_pin_module(const void *address);

/* Gives the path of the module that has this return address, for the caller to free, and the
 * address as its file has it. It gives NULL for what is not the program's own call: clsan, an
 * OpenCL loader, a sanitizer's runtime, or no module. */
char *os_calling_module(const void *address, uint64_t *offset);
