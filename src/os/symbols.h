/* Functions, lines and variables, from the debug information in a module's file. Without
 * that, names come from its symbols. C++ names are demangled, and any name lasts until the next. */
#pragma once
#include <stdint.h>

/* What is not known is NULL or 0. */
struct os_position {
    const char *function, *file;
    int line;
    const char *compiled_in; /* the folder that `file` counts from */
};

typedef void os_visitor(const struct os_position *position, void *data);

/* Calls `visit` for each function that was inlined at an address of os_calling_module's, and then
 * for the one that was not. It calls it for none in the system's own C library. */
void os_symbolise(const char *module, uint64_t offset, os_visitor *visit, void *data);

/* The variable that holds a byte. It has no name if it is not known. */
struct os_variable {
    const char *name;      /* a compiler may have added to that of a static one, after a dot */
    uint64_t size, offset; /* the second is the byte's */
};

/* For a byte at an address of os_calling_module's. */
struct os_variable os_static_variable(const char *module, uint64_t offset);

/* For a byte in a frame, as stack_frame_of tells it. An optimiser lets variables share their
 * places, so only those of unoptimised code are known. */
struct os_variable os_local_variable(const char *module, uint64_t offset, int64_t in_frame);
