/* What GCC and Clang put in debug information, whichever library reads it. */
#pragma once
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Of the C++ ABI. It gives a block from malloc, or NULL. */
char *demangle(const char *name, char *room, size_t *length, int *status) __asm__("__cxa_demangle");

static inline bool is_mangled(const char *name)
{
    return name && strncmp(name, "_Z", 2) == 0;
}

/* A symbol as its source names it, until the next call. Without `keeps_suffix`, that leaves out the
 * ".cold" or ".isra.0" which an optimiser gives to a function's parts and copies. */
static inline const char *source_name(const char *symbol, bool keeps_suffix)
{
    static char *name;
    free(name);
    if ((name = symbol ? strdup(symbol) : NULL))
        name[strcspn(name, keeps_suffix ? "@" : "@.")] = '\0';
    char *plain = is_mangled(name) ? demangle(name, NULL, NULL, NULL) : NULL;
    if (plain) {
        free(name);
        name = plain;
    }
    return name;
}

/* Of a function's DW_AT_linkage_name, its DW_AT_name and its symbol, any of which may be NULL. Only
 * the linker's name for a C++ function has its class and its namespace. */
static inline const char *best_name(const char *linked, const char *plain, const char *symbol)
{
    if (is_mangled(linked))
        return linked;
    return is_mangled(symbol) || !plain ? symbol : plain;
}

/* GCC records its options in a unit's DW_AT_producer. */
static inline bool is_unoptimised_gcc(const char *producer)
{
    bool is_plain = producer && strstr(producer, "GNU C") && strstr(producer, " -g");
    for (const char *at = producer; at && (at = strstr(at, " -O")); at++)
        is_plain = at[strlen(" -O")] == '0';
    return is_plain;
}
