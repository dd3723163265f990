// Arithmetic on sizes, and host memory.
#pragma once

#include "common/messages.h"

#include <stddef.h>

#define MIB ((size_t)1 << 20)

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static inline size_t round_up(size_t a, size_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

// The largest power of two that is at most `a`, which is not 0.
static inline size_t power_below(size_t a)
{
    return (size_t)1 << (63 - __builtin_clzll(a));
}

static inline size_t power_above(size_t a)
{
    return a < 2 ? 1 : 2 * power_below(a - 1);
}

// Zeroed memory for `count` elements. It fails at once where the machine has too little.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

// A string that the caller frees.
char *formatted(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
