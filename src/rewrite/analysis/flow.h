/* What the statements around a use of a variable say about its value there. */
#pragma once
#include "rewrite/tree/tree.h"

/* The variable, converted to the type of `other`, stands to it in one of these orders. */
struct fact {
    unsigned orders;
    struct node *other, *subject;
};

/* The orders in which an operator is true; 0 unless it compares. */
unsigned orders_of(const char *sign);

/* The comparisons that came out so on the way to a node, in its own function. */
struct conditions {
    struct list facts;
    bool are_all; /* each work-item that meets them gets to the node */
};

/* With a variable, it gives only those of it which still hold, and `are_all` is false. */
struct conditions conditions_at(const struct node *node, const struct variable *variable);

/* What a condition that came out as `holds` says of the variable. */
struct list facts_from(const struct variable *variable, struct node *condition, bool holds);

/* How many assignments to the variable a node has; NULL has none. */
int changes_in(const struct variable *variable, const struct node *node);

/* A loop's one assignment to the variable, if that runs at most once in a round; or NULL. */
struct node *repeated_change(const struct variable *variable, const struct node *statement);

bool always_leaves(const struct node *statement);
bool is_early_exit(const struct node *statement); /* an `if` with nothing but such a branch */
bool is_plain_block(const struct node *node);     /* one that is not the body of a switch */

/* Whether a local variable has an initial value that no `case` can jump past. */
bool has_certain_initial(const struct variable *variable);
