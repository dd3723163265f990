/* A flat list of what a parsed unit declares, calls and computes. Unlike the tree it covers the
 * whole unit, and copes with errors. */
#pragma once
#include "rewrite/source/unit.h"
#include "rewrite/tree/types.h"

enum entity_kind {
    ENTITY_OTHER, /* a declaration of something else, such as a type */
    ENTITY_FUNCTION,
    ENTITY_VARIABLE,
    ENTITY_PARAMETER,
    ENTITY_CALL,
    ENTITY_OPERATION /* a binary operator or a cast */
};

struct operand {
    int first, last; /* tokens */
    const struct type *type;
};

struct entity {
    enum entity_kind kind;
    int token;
    const char *name;
    const struct type *type;
    bool is_definition;
    const struct entity *function; /* that it is in, or NULL */
    struct list arguments;         /* the types of a call's, or of a function's parameters */
    long long required_items;      /* the product of a kernel's reqd_work_group_size, or 0 */
    const char *operation;         /* of a binary operator, or NULL */
    struct operand operands[2];    /* of that, or of a call that has two; else zero */
};

/* Entities in the order of the text, each before those inside it. */
struct list outline_of(const struct unit *unit);
