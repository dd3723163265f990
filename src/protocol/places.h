/* What the tables of a manifest say of places in a kernel's source and in memory. */
#pragma once
#include <stdint.h>

enum space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC, SPACES };

/* A place in the text that the user wrote, with its line, clipped and cut in three. */
struct source_place {
    const char *file, *before, *marked, *after;
    const char *macros; /* that it came out of, innermost first: "NAME LINE FILE\n" for each */
    uint32_t line, column;
};

/* How the bits of a number are read. */
enum value_type { VALUE_NONE, VALUE_SIGNED, VALUE_UNSIGNED, VALUE_HALF, VALUE_FLOAT, VALUE_DOUBLE };
