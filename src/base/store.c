#include "base/store.h"

#include "base/files.h"

#include <xxhash.h>

enum { LARGEST_ENTRY = 1 << 30 };

struct entry {
    struct text path;
    struct os_status status;
};

static struct text path_of(const char *folder, const char *category, struct span key)
{
    const XXH128_hash_t hash = XXH3_128bits(key.bytes, key.length);
    return text_new("%s/%s-%016llx%016llx", folder, category, (unsigned long long)hash.high64,
                    (unsigned long long)hash.low64);
}

static XXH128_hash_t checksum_of(const struct text *path, struct span value)
{
    const char *name = os_file_name(text_string(path));
    return XXH3_128bits_withSeed(value.bytes, value.length, XXH3_64bits(name, strlen(name)));
}

bool store_get(const char *folder, const char *category, struct span key, struct text *value)
{
    SCOPED struct text path = path_of(folder, category, key), file = {0};
    XXH128_hash_t sum;
    if (!read_file(text_string(&path), LARGEST_ENTRY, &file) || file.length < sizeof sum)
        return false;
    const struct span stored = {file.bytes + sizeof sum, file.length - sizeof sum};
    sum = checksum_of(&path, stored);
    if (memcmp(&sum, file.bytes, sizeof sum) != 0)
        return false;
    text_add_bytes(value, stored.bytes, stored.length);
    os_touch(text_string(&path));
    return !value->failed;
}

void store_put(const char *folder, const char *category, struct span key, struct span value)
{
    SCOPED struct text path = path_of(folder, category, key), file = {0};
    const XXH128_hash_t sum = checksum_of(&path, value);
    text_add_bytes(&file, &sum, sizeof sum);
    text_add_bytes(&file, value.bytes, value.length);
    if (!path.failed && !file.failed)
        replace_file(path.bytes, span_of(&file));
}

int64_t store_last_change(const char *folder)
{
    struct os_status status = {0};
    os_path_status(folder, &status);
    return status.modified;
}

static int newest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->status.modified < b->status.modified) - (a->status.modified > b->status.modified);
}

void store_trim(const char *folder, size_t limit)
{
    SCOPED struct text entries = {0};
    uint64_t total = 0;
    OS_EACH_NAME (name, folder) {
        struct entry entry = {.path = text_new("%s/%s", folder, name)};
        os_path_status(text_string(&entry.path), &entry.status);
        text_add_bytes(&entries, &entry, sizeof entry);
    }
    text_sort(&entries, sizeof(struct entry), newest_first);
    EACH_IN (struct entry, entry, entries) {
        if (entry->status.is_regular && (total += entry->status.size) > limit)
            os_remove(entry->path.bytes);
        text_free(&entry->path);
    }
}
