/* Describes integer expressions as the terms of solver/claims.h. */
#pragma once
#include "rewrite/tree/tree.h"
#include "solver/claims.h"

struct terms {
    struct text list; /* of struct term */
    struct map numbers;
    struct map histories; /* see history.h */
    int depth;
};

/* The number of a term, which is added unless it is there. A NULL `type` is exact arithmetic. */
unsigned make_term(struct terms *terms, const struct type *type, struct term given);

unsigned constant_term(struct terms *terms, const struct type *type, long long value);

/* A term that covers every value that the expression has, whenever it is evaluated. */
unsigned term_of(struct terms *terms, struct node *node);

/* Whether a variable's value comes only from assignments that can be seen. */
bool is_plain_variable(const struct variable *variable);

/* Whether a type is an integer that terms can describe. */
bool is_number(const struct type *type);

unsigned any_term(struct terms *terms, const struct type *type);

/* What a function's callers, or the launch, give for an integer parameter. */
unsigned parameter_term(struct terms *terms, const struct variable *variable);

/* A variable's term, where the facts of flow.h hold. */
unsigned compared_term(struct terms *terms, unsigned term, const struct list *facts);

/* For an operator or a built-in; TERM_ANY if there is none. */
enum term_kind operation_named(const char *name, int operands);
