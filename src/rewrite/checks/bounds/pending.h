/* Lets a test in a loop leave its faults *pending*: they are counted in registers, and recorded
 * after the loop. See pending.cl. */
#pragma once
#include "rewrite/lower/twin.h"

/* A test that is one comparison. */
struct test {
    struct ir *at_once; /* makes it, and records its fault */
    struct ir *passes;  /* only makes it */
    struct ir *site;
    struct ir *index;        /* its fault is at this, times `stride` */
    const struct type *type; /* of that: `int`, `uint` or `long` */
    long long stride;
    long long length;      /* of an array; */
    struct ir *provenance; /* or that of a pointer, */
    bool has_one_object;   /* and whether it is the same each time */
};

/* Makes the test at `node`, and leaves its faults pending if it can. */
struct ir *pending_in_loops(struct body *body, const struct node *node, struct test test);

/* A ROLE_NODE marker, followed by what records the faults that are pending in it. */
struct ir *with_pending_recorded(struct body *body, struct ir *marker);
