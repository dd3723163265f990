/* Functions and lines, from the debug information in a module's file. */
#pragma once
#include <stdint.h>

/* What is not known is NULL or 0. */
struct os_position {
    const char *function, *file;
    int line;
    const char *compiled_in; /* the folder that `file` counts from */
};

/* Calls `visit` for each function that was inlined at an address of os_calling_module's, and then
 * for the one that was not. It calls it for none in the system's own C library. */
void os_symbolise(const char *module, uint64_t offset,
                  void (*visit)(const struct os_position *position, void *data), void *data);
