#include "layer/timing/table.h"

#include "layer/objects/locks.h"
#include "layer/objects/registry.h"

#include <xxhash.h>

struct entry {
    XXH128_hash_t hash;
    UT_hash_handle hh;
    char value[];
};

static struct entry *entries;

bool table_get(struct span key, void *value, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key.bytes, key.length, size);
    struct entry *entry;
    OS_HOLD(&timing_lock);
    HASH_FIND(hh, entries, &hash, sizeof hash, entry);
    if (entry)
        memcpy(value, entry->value, size);
    return entry;
}

void table_put(struct span key, const void *value, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key.bytes, key.length, size);
    struct entry *entry, *added = NULL;
    OS_HOLD(&timing_lock);
    HASH_FIND(hh, entries, &hash, sizeof hash, entry);
    if (!entry && (entry = added = calloc(1, sizeof *entry + size))) {
        entry->hash = hash;
        HASH_ADD(hh, entries, hash, sizeof hash, entry);
    }
    if (entry)
        memcpy(entry->value, value, size);
    if (added && !added->hh.tbl)
        free(added);
}
