/* A module's file, in the PE format. Offsets count from the module's start in memory. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct pe {
    char *bytes; /* NULL if it could not be read */
    size_t size;
    uint64_t base; /* the address that it was linked for */
    uint32_t entry;
};

struct pe read_pe(int stream);

/* Where the function with that byte starts, or 0. */
uint32_t function_start(const struct pe *pe, uint64_t offset);

/* The symbol of the function that starts there, until the next call; or NULL. MinGW's linkers leave
 * symbols in a file, and Microsoft's does not. */
const char *function_symbol(const struct pe *pe, uint32_t start);
