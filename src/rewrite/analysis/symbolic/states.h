/* Where a work-item may be, and what its private variables then hold. */
#pragma once
#include "rewrite/analysis/symbolic/values.h"

/* The conditions that it has passed, the last first. NULL has none. */
struct path {
    const struct path *before;
    unsigned condition, all; /* truths: the last, and all of them */
    int length;
};

struct contents {
    struct value value;
    const bool *unset; /* for each byte, whether it may be; NULL if none is */
    long long size;
};

/* One that is zero is dead: no work-item has it. */
struct state {
    bool is_alive;
    const struct path *path;
    int count;
    const struct contents **slots; /* NULL before a variable's declaration */
};

struct state copy_of_state(const struct state *state);

/* Goes on with the work-items for which the truth holds. */
void pass_condition(struct terms *terms, struct state *state, unsigned truth);

/* A truth that holds for the work-items of `one`, and not for those of `other`. */
unsigned telling_apart(struct terms *terms, const struct state *one, const struct state *other);

/* The work-items of both. It shares nothing that can change with either. */
struct state joined(struct terms *terms, const struct state *one, const struct state *other);
