/* The types of expressions: a manifest's own, and those that are added to its table on demand. */
#pragma once
#include "protocol/manifest.h"

/* A copy of a manifest, which shares all but its table of types. */
struct types {
    struct manifest manifest;
    struct text rows;
    size_t given; /* how many of them are the original's */
};

/* For a manifest of the same twin as before, the added types stay. False if it is another's. */
bool types_follow(struct types *types, const struct manifest *original);

struct debug_type type_at(const struct types *types, uint32_t type);

uint32_t number_type(struct types *types, enum value_type number, uint64_t size);
uint32_t vector_type(struct types *types, uint32_t lane, uint64_t length);
uint32_t array_type(struct types *types, uint32_t element, uint64_t length);
uint32_t pointer_type(struct types *types, uint32_t pointee, enum space space);

/* From a name such as `uint`, `float4`, `struct cell` or a typedef's; or NO_INDEX. */
uint32_t type_named(struct types *types, const char *name);

void add_type_name(struct text *out, const struct types *types, uint32_t index);

bool is_floating(const struct debug_type *type);
