/* Tells which launches of a kernel have the same proofs. */
#pragma once
#include "solver/claims.h"

struct fingerprint {
    uint64_t halves[2];
};

/* A hash of the range, of the objects, and of the values that the terms make of the arguments: of
 * `t % 2`, if that is all that they ask of `t`. False for lack of memory. */
bool take_fingerprint(const struct instance *instance, struct fingerprint *fingerprint);
