/* Small questions about operators, assignments and blocks. */
#pragma once
#include "rewrite/tree/tree.h"
#include "solver/claims.h"

/* How a comparison came out. */
enum { ORDER_BELOW = 1, ORDER_EQUAL = 2, ORDER_ABOVE = 4 };

/* The orders in which an operator is true; 0 unless it compares. */
unsigned orders_of(const char *sign);

/* How many assignments to the variable a node has; NULL has none. */
int changes_in(const struct variable *variable, const struct node *node);

/* One that is not the body of a switch. */
bool is_plain_block(const struct node *node);

/* For an operator or a built-in; TERM_ANY if there is none. */
enum term_kind operation_named(const char *name, int operands);
