/* Makes the tables of protocol/debug_info.h for a tracing twin. */
#pragma once
#include "rewrite/lower/twin.h"

/* All but the points, which are added as the code is. */
void describe_program(struct twin *twin);

unsigned object_index(const struct twin *twin, const struct variable *variable);

/* Whether a variable has bytes that a trace can hold. */
bool is_traceable(const struct variable *variable);

/* `object` may be NO_INDEX. */
unsigned add_point(struct twin *twin, const struct node *node, unsigned object, enum space space);

/* A point at a variable's name, in a function or in none. */
unsigned add_variable_point(struct twin *twin, const struct function *function,
                            const struct variable *variable, unsigned object);

/* Whether a node compares integers for a branch, by their order. */
bool is_traced_comparison(const struct node *node);
