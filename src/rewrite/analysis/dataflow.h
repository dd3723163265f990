/* Works out facts that only ever grow, over a whole program, whatever the order of
 * its statements. */
#pragma once
#include "rewrite/tree/tree.h"

/* Each function says whether it changed a fact. */
struct dataflow {
    bool (*at_node)(struct program *program, struct node *node); /* may be NULL */

    /* `value` goes into a variable, or a part of it, by a declaration, an assignment or a call.
     * With no variable, it is what its function returns. */
    bool (*at_copy)(struct program *program, struct variable *variable, struct node *value);
};

void solve_dataflow(struct program *program, struct dataflow rules);
