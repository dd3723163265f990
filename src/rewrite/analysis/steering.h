/* What *steers* some nodes: all that decides whether they are evaluated, and at which addresses.
 *
 * This is a backward slice with demanded bits, so `t % 2` needs only one bit of `t`. The order of
 * statements is ignored. */
#pragma once
#include "rewrite/tree/tree.h"

struct steering {
    uint64_t bits[CLSAN_REGIONS]; /* of each argument that is passed by value */
    uint64_t contents;            /* the regions whose contents count */
    bool uses_groups;             /* the size of work-groups counts */

    /* Nothing counts but the range, the arguments' sizes and aliasing, and `bits`. */
    bool is_fixed;
};

/* `nodes` are lvalues and calls of built-ins, whose addresses count; and any others. */
struct steering find_steering(const struct program *program, struct list nodes);
