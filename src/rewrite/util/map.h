/* A hash table from bytes to pointers, in the arena. Zero-initialise one to begin. */
#pragma once
#include <stddef.h>

struct map {
    struct map_entry *entries;
};

/* Where the value of a key is kept; it holds NULL at first. */
void **map_slot(struct map *map, const void *key, size_t length);

/* The value of a key, or NULL. */
void *map_get(const struct map *map, const void *key, size_t length);
