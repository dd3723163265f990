/* Symbolic execution: goes through a kernel once, with terms in place of numbers, and notes where
 * each access may go.
 *
 * Both ways of a branch are taken and joined again. A call is followed into its function. A short
 * loop with a constant count may be unrolled; any other is gone through once, for a round that
 * stands for all. Private variables and constant tables are followed down to their integers and
 * pointers, and what comes from other memory is an unknown. */
#pragma once
#include "rewrite/analysis/symbolic/values.h"
#include "rewrite/analysis/symbolic/visits.h"

/* One time that execution came to a node. */
struct visit {
    const struct node *node;
    enum visit_kind kind;
    struct address address;
    unsigned guard; /* a truth; 0 for none */
    bool may_stray; /* its pointer may have lost its provenance */
};

struct execution {
    struct terms terms;
    struct list *visits; /* for each node and kind */
    bool *was_reached;   /* for each node */
};

/* It needs the program's pointer facts. It sets `is_set_when_read` of the variables. NULL if it
 * gives up. */
struct execution *execute_kernel(const struct program *program);

/* False if it is not known where that goes. The list is empty for a node that never runs. */
bool visits_of(const struct execution *execution, const struct node *node, enum visit_kind kind,
               struct list *visits);
