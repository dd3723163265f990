/* A pass turns a lowered program a step further into its twin. passes.c lists them.
 *
 * A pass puts its code around what is there, so the later a pass runs, the sooner its code does. */
#pragma once
#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/lower/twin.h"

/* Its functions run in this order, and any may be NULL. */
struct pass {
    unsigned groups; /* that need it; 0 if it keeps the kernel alive, or tells of gaps */
    void (*begin)(struct twin *twin);
    void (*begin_launch)(struct body *body);               /* of each kernel that is launched, */
    void (*begin_call)(struct body *body);                 /* and of each function that is called */
    struct ir *(*visit)(struct body *body, struct ir *ir); /* each node: see ir_rewrite */
    void (*end_launch)(struct body *body);
    void (*end)(struct twin *twin);
};

/* Hazards and buffers' types need to know what each launch touches. */
#define WITH_SHADOWS (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD | GROUP_SUSPECT)

/* Runs those that the program's checks need. */
void run_passes(struct twin *twin);
