#include "base/store.h"

#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { LARGEST_ENTRY = 1 << 30 };

struct entry {
    char name[80];
    int64_t used;
    uint64_t size;
};

struct listing {
    const char *folder;
    struct text entries;
};

static struct text path_of(const char *folder, const char *category, struct span key)
{
    const XXH128_hash_t hash = XXH3_128bits(key.bytes, key.length);
    struct text path = {0};
    text_format(&path, "%s/%s-%016llx%016llx", folder, category, (unsigned long long)hash.high64,
                (unsigned long long)hash.low64);
    return path;
}

bool store_get(const char *folder, const char *category, struct span key, struct text *value)
{
    struct text path = path_of(folder, category, key), file = {0};
    XXH128_hash_t sum;
    bool found = read_file(text_string(&path), LARGEST_ENTRY, &file) && file.length >= sizeof sum;
    if (found) {
        sum = XXH3_128bits(file.bytes + sizeof sum, file.length - sizeof sum);
        found = memcmp(&sum, file.bytes, sizeof sum) == 0;
    }
    if (found) {
        text_add_bytes(value, file.bytes + sizeof sum, file.length - sizeof sum);
        os_touch(text_string(&path));
    }
    text_free(&path);
    text_free(&file);
    return found && !value->failed;
}

void store_put(const char *folder, const char *category, struct span key, struct span value)
{
    const XXH128_hash_t sum = XXH3_128bits(value.bytes, value.length);
    struct text path = path_of(folder, category, key), file = {0};
    text_add_bytes(&file, &sum, sizeof sum);
    text_add_bytes(&file, value.bytes, value.length);
    if (!path.failed && !file.failed)
        replace_file(path.bytes, span_of(&file));
    text_free(&path);
    text_free(&file);
}

static int newest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void add_entry(const char *name, void *data)
{
    struct listing *listing = data;
    struct entry entry = {0};
    struct os_status status;
    char path[OS_PATH_BYTES + sizeof entry.name];
    snprintf(path, sizeof path, "%s/%s", listing->folder, name);
    if (strlen(name) >= sizeof entry.name || !os_path_status(path, &status) || !status.is_regular)
        return;
    entry = (struct entry){.used = status.modified, .size = status.size};
    memcpy(entry.name, name, strlen(name) + 1);
    text_add_bytes(&listing->entries, &entry, sizeof entry);
}

void store_trim(const char *folder, size_t limit)
{
    struct listing listing = {.folder = folder};
    os_list_folder(folder, add_entry, &listing);
    struct entry *entries = (void *)listing.entries.bytes;
    const size_t count = listing.entries.length / sizeof *entries;
    if (count)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0, total = 0; i < count; i++) {
        char path[OS_PATH_BYTES + sizeof entries->name];
        total += entries[i].size;
        if (total > limit && snprintf(path, sizeof path, "%s/%s", folder, entries[i].name) > 0)
            remove(path);
    }
    text_free(&listing.entries);
}
