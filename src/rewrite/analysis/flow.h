/* What the statements around a use of a variable say about its value there. */
#pragma once
#include "rewrite/tree/tree.h"
#include "solver/claims.h"

/* The variable, converted to the type of `other`, stands to it in one of these orders. */
struct fact {
    unsigned orders;
    struct node *other, *subject;
};

struct list facts_at(const struct node *use);

/* The comparisons that came out so on the way to a node, in its own function. */
struct conditions {
    struct list facts;
    bool are_all; /* each work-item that meets them gets to the node */
};

struct conditions conditions_at(const struct node *node);

/* What a condition that came out as `holds` says of the variable. */
struct list facts_from(const struct variable *variable, struct node *condition, bool holds);

/* How many assignments to the variable a node has; NULL has none. */
int changes_in(const struct variable *variable, const struct node *node);

/* A loop's one assignment to the variable, if that runs at most once in a round; or NULL. */
struct node *repeated_change(const struct variable *variable, const struct node *statement);

bool always_leaves(const struct node *statement);
bool is_early_exit(const struct node *statement); /* an `if` with nothing but such a branch */
bool is_switch_body(const struct node *node);

/* Whether no jump in the function enters a statement from outside. */
bool has_plain_flow(struct function *function);

/* Whether a local variable has an initial value that no `case` can jump past. */
bool certain_initial(const struct variable *variable);

int parameter_index_of(const struct variable *parameter);
