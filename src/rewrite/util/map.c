#include "rewrite/util/map.h"

#include "rewrite/util/arena.h"

#define uthash_malloc(size) arena_array(1, size)
#define uthash_free(pointer, size) ((void)(pointer))
#include <uthash.h>

struct map_entry {
    void *value;
    UT_hash_handle hh;
};

void **map_slot(struct map *map, const void *key, size_t length)
{
    struct map_entry *entry;
    HASH_FIND(hh, map->entries, key, length, entry);
    if (!entry) {
        const char *kept = arena_string(key, length);
        entry = NEW(struct map_entry);
        HASH_ADD_KEYPTR(hh, map->entries, kept, length, entry);
    }
    return &entry->value;
}

void *map_get(const struct map *map, const void *key, size_t length)
{
    const struct map_entry *entry;
    HASH_FIND(hh, map->entries, key, length, entry);
    return entry ? entry->value : NULL;
}
