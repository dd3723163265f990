/* The driver's OpenCL C, as its predefined macros show it, in terms of Clang's options. */
#pragma once
#include "rewrite/util/arena.h"
#include "rewrite/util/map.h"

/* What the driver has said of a built-in or a constant that only it knows. */
struct answer {
    const char *declarator;
    const char *type, *value; /* either may be NULL */
};

struct dialect {
    struct list probed; /* names */
    struct map values;  /* of those that are defined */
    struct list answers, options;
    int version; /* that the source is read as, such as 120 */
    bool narrow_addresses, has_generic;
    bool warns; /* of what is undefined */
};

struct dialect dialect_of(struct span macros, struct span order);

/* NULL if the driver does not define it. */
#define dialect_macro(dialect, name) ((const char *)map_has(&(dialect)->values, name))

/* Adds libclang's options for it. */
void dialect_arguments(const struct dialect *dialect, struct list *arguments);
