/* The values that terms can take in a launch. */
#pragma once
#include "solver/claims.h"

__extension__ typedef __int128 wide;

/* It is never empty. Its values are `low` plus multiples of `step`, which is at least 1. */
struct interval {
    wide low, high, step;
    bool may_wrap; /* its own operation might, so it is its whole type */
};

/* `earlier` has those of the terms before it. */
struct interval evaluate_term(const struct term *term, const struct interval *earlier,
                              const struct range *range, const struct given *arguments);

static inline wide least(wide a, wide b)
{
    return a < b ? a : b;
}

static inline wide most(wide a, wide b)
{
    return a > b ? a : b;
}
