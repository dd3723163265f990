#include "layer/timing/timing.h"

#include <stdlib.h>
#include <xxhash.h>

struct memo {
    XXH128_hash_t hash;
    UT_hash_handle hh;
    char value[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct memo *memos;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void give_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(take_lock, give_lock, give_lock);
}

bool memo_get(struct span key, void *value, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key.bytes, key.length, size);
    struct memo *memo;
    take_lock();
    HASH_FIND(hh, memos, &hash, sizeof hash, memo);
    if (memo)
        memcpy(value, memo->value, size);
    give_lock();
    return memo;
}

void memo_put(struct span key, const void *value, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key.bytes, key.length, size);
    struct memo *memo, *added = NULL;
    take_lock();
    HASH_FIND(hh, memos, &hash, sizeof hash, memo);
    if (!memo && (memo = added = calloc(1, sizeof *memo + size))) {
        memo->hash = hash;
        HASH_ADD(hh, memos, hash, sizeof hash, memo);
    }
    if (memo)
        memcpy(memo->value, value, size);
    if (added && !added->hh.tbl)
        free(added);
    give_lock();
}
