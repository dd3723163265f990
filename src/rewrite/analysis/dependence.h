/* What each value may depend on, through data and through branches: see DEPENDS_ in
 * protocol/debug_info.h. A launch that is run again gives the same values only where none of that
 * has changed. The order of statements is ignored. */
#pragma once
#include "rewrite/tree/tree.h"

struct dependences {
    const struct program *program;
    uint64_t *of_node;     /* by `index`; of a loop or a switch, what decides its way */
    uint64_t *of_variable; /* by `number` */
    struct function_dependences {
        uint64_t result;
        uint64_t control;    /* whether it is called, and how far it gets */
    } *of_function;          /* by `index` */
    uint64_t local, escaped; /* what is stored in local memory, and through private pointers */
};

struct dependences find_dependences(const struct program *program);

/* What decides whether a node is evaluated. */
uint64_t control_of(const struct dependences *dependences, const struct node *node);
