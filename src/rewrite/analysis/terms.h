/* Describes integer expressions as the terms of solver/claims.h. */
#pragma once
#include "rewrite/tree/tree.h"

/* Records end to end, no two of them with the same bytes. */
struct pool {
    struct text records;
    struct map offsets;
};

/* The offset of a record, which is added unless it is there. */
size_t pool_add(struct pool *pool, const void *record, size_t size);

struct terms {
    struct pool pool;
    struct map histories; /* see history.c */
    int depth;
};

/* The number of a term, which is added unless it is there. A NULL `type` is exact arithmetic. */
unsigned add_term(struct terms *terms, const struct type *type, struct term term);

#define make_term(terms, type, kind, ...) \
    add_term(terms, type, (struct term){.operation = (kind), .operands = {__VA_ARGS__}})
#define constant_term(terms, type, number) \
    add_term(terms, type, (struct term){.operation = TERM_CONSTANT, .value = (number)})
#define any_term(terms, type) make_term(terms, type, TERM_ANY, 0)

/* A term that covers every value that the expression has, whenever it is evaluated. */
unsigned term_of(struct terms *terms, struct node *node);

/* Whether a variable's value comes only from assignments that can be seen. */
bool is_plain_variable(const struct variable *variable);

/* Whether a type is an integer that terms can describe. */
bool is_number(const struct type *type);

/* What a function's callers, or the launch, give for an integer parameter. */
unsigned parameter_term(struct terms *terms, const struct variable *variable);

/* A variable's term, where the facts of flow.h hold. */
unsigned compared_term(struct terms *terms, unsigned term, struct list facts);

/* For an operator or a built-in; TERM_ANY if there is none. */
enum term_kind operation_named(const char *name, int operands);
