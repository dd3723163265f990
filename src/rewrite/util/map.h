/* A hash table from bytes to pointers, in the arena. Zero-initialise one to begin. */
#pragma once
#include <stdint.h>
#include <string.h>

struct map {
    struct map_entry *entries;
};

/* Where the value of a key is kept; it holds NULL at first. */
void **map_slot(struct map *map, const void *key, size_t length);

/* The value of a key, or NULL. */
void *map_get(const struct map *map, const void *key, size_t length);

/* The same two by a string, and by an address. */
#define slot_named(map, name) map_slot(map, name, strlen(name))
#define map_has(map, name) map_get(map, name, strlen(name))
#define slot_at(map, address) map_slot(map, &(uintptr_t){(uintptr_t)(address)}, sizeof(uintptr_t))
