#include "layer/objects/annotations.h"

#include "layer/objects/locks.h"
#include "layer/objects/svm.h"

enum { MOST_COPIES = 1 << 18 };

struct copy {
    UT_hash_handle hh;
    _Alignas(max_align_t) char bytes[];
};

const void *lasting_copy(const void *bytes, size_t size)
{
    static struct copy *copies;
    struct copy *copy;
    OS_HOLD(&objects_lock);
    HASH_FIND(hh, copies, bytes, size, copy);
    if (copy)
        return copy->bytes;
    if (HASH_COUNT(copies) == MOST_COPIES || !(copy = malloc(sizeof *copy + size)))
        return NULL;
    memcpy(copy->bytes, bytes, size);
    HASH_ADD_KEYPTR(hh, copies, copy->bytes, size, copy);
    if (copy->hh.tbl)
        return copy->bytes;
    free(copy);
    return NULL;
}

/* An allocation has them in order. */
struct pool_block {
    size_t offset;
    struct annotations annotations;
};

/* How many blocks start before `offset`. */
static size_t count_before(const struct text *list, size_t offset)
{
    size_t low = 0, high = list->length / sizeof(struct pool_block);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (((const struct pool_block *)list->bytes)[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct annotations annotations_at(const struct allocation *allocation, size_t offset)
{
    OS_HOLD(&objects_lock);
    const size_t at = count_before(&allocation->blocks, offset);
    if (at == count_before(&allocation->blocks, offset + 1))
        return allocation->annotations;
    struct annotations found =
        ((const struct pool_block *)allocation->blocks.bytes)[at].annotations;
    found.allows_races |= allocation->annotations.allows_races;
    return found;
}

void annotate_block(struct allocation *allocation, size_t offset, struct annotations annotations)
{
    struct text *list = &allocation->blocks;
    OS_HOLD(&objects_lock);
    if (annotations.pool == POOL_NONE) {
        allocation->annotations = annotations;
        return;
    }
    const size_t count = list->length / sizeof(struct pool_block),
                 first = count_before(list, offset),
                 end = count_before(list, offset + (annotations.size ? annotations.size : 1));
    if (first == end && !text_grow(list, sizeof(struct pool_block)))
        return;
    struct pool_block *blocks = (struct pool_block *)list->bytes;
    memmove(&blocks[first + 1], &blocks[end], (count - end) * sizeof *blocks);
    blocks[first] = (struct pool_block){offset, annotations};
    list->length = (first + 1 + count - end) * sizeof *blocks;
}

bool introduce_block(json_t *finding, const char *name, const struct annotations *annotations)
{
    const char *ending = annotations->since ? " at" : "";
    if (annotations->pool == POOL_HANDED_OUT)
        finding_add_note(finding, annotations->since,
                         "`%s` is a block of %zu byte%s, which a pool handed out%s", name,
                         annotations->size, plural(annotations->size), ending);
    if (annotations->pool == POOL_TAKEN_BACK) {
        finding_add_note(finding, annotations->since, "`%s` is a block that its pool took back%s",
                         name, ending);
        finding_set(finding, "hint", "give the block back only after its last launch is enqueued");
    }
    return annotations->pool != POOL_NONE;
}
