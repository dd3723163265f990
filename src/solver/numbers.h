/* Exact arithmetic, and the values of terms whose operands are known. */
#pragma once
#include "solver/claims.h"

__extension__ typedef __int128 wide;

/* No term of exact arithmetic comes near this. */
#define FAR ((wide)1 << 70)

struct interval {
    wide low, high;
};

static inline wide least(wide a, wide b)
{
    return a < b ? a : b;
}

static inline wide most(wide a, wide b)
{
    return a > b ? a : b;
}

static inline wide magnitude(wide a)
{
    return a < 0 ? -a : a;
}

static inline bool lies_in(struct interval inner, struct interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

/* These two round down, and `below` is positive. */
wide floor_of(wide above, wide below);
wide modulo(wide above, wide below);

wide common_divisor(wide a, wide b);

struct interval range_of_type(struct number_type type);

/* The number of that type which has the same low bits. */
wide wrapped(wide number, struct number_type type);

/* What an operation gives for those operands. False if that is undefined or unknown. */
bool fold_term(const struct term *term, const wide operands[3], wide *result);

/* The values that a term with no operands takes in a launch. */
struct interval range_of_leaf(const struct term *term, const struct instance *instance);
