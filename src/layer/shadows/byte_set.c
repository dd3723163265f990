#include "layer/shadows/byte_set.h"

static const struct byte_range *ranges_of(const struct byte_set *set, size_t *count)
{
    *count = set->list.length / sizeof(struct byte_range);
    return (const struct byte_range *)set->list.bytes;
}

/* The index of the first that ends after `byte`. */
static size_t first_after(const struct byte_set *set, size_t byte)
{
    size_t low = 0, high;
    const struct byte_range *all = ranges_of(set, &high);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (all[middle].end <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` ranges in the place of those from `first` up to `end`. */
static void replace(struct byte_set *set, size_t first, size_t end, const struct byte_range *parts,
                    size_t count)
{
    const size_t size = sizeof *parts, before = set->list.length / size;
    if (count > end - first && !text_grow(&set->list, size)) {
        text_free(&set->list);
        return;
    }
    char *bytes = set->list.bytes;
    if (!bytes)
        return;
    memmove(bytes + (first + count) * size, bytes + end * size, (before - end) * size);
    memcpy(bytes + first * size, parts, count * size);
    set->list.length = (before + count - (end - first)) * size;
    if (set->list.length > MOST_RANGES * size)
        replace(set, 0, MOST_RANGES / 2, parts, 0);
}

void byte_set_add(struct byte_set *set, struct byte_range range)
{
    size_t count;
    const struct byte_range *all = ranges_of(set, &count);
    const size_t first = range.start ? first_after(set, range.start - 1) : 0;
    size_t end = first;
    if (range.start >= range.end)
        return;
    for (; end < count && all[end].start <= range.end; end++) {
        range.start = all[end].start < range.start ? all[end].start : range.start;
        range.end = all[end].end > range.end ? all[end].end : range.end;
    }
    replace(set, first, end, &range, 1);
}

void byte_set_remove(struct byte_set *set, struct byte_range range)
{
    size_t count, kept = 0;
    const struct byte_range *all = ranges_of(set, &count);
    const size_t first = first_after(set, range.start);
    size_t end = first;
    struct byte_range parts[2] = {{0}};
    while (end < count && all[end].start < range.end)
        end++;
    if (end == first || range.start >= range.end)
        return;
    if (all[first].start < range.start)
        parts[kept++] = (struct byte_range){all[first].start, range.start};
    if (all[end - 1].end > range.end)
        parts[kept++] = (struct byte_range){range.end, all[end - 1].end};
    replace(set, first, end, parts, kept);
}

bool byte_set_meets(const struct byte_set *set, struct byte_range range)
{
    size_t count;
    const struct byte_range *all = ranges_of(set, &count);
    const size_t first = first_after(set, range.start);
    return range.start < range.end && first < count && all[first].start < range.end;
}

void byte_set_within(const struct byte_set *set, struct byte_range range, struct text *parts)
{
    size_t count;
    const struct byte_range *all = ranges_of(set, &count);
    for (size_t i = first_after(set, range.start); i < count && all[i].start < range.end; i++) {
        const struct byte_range part = {all[i].start > range.start ? all[i].start : range.start,
                                        all[i].end < range.end ? all[i].end : range.end};
        text_add_bytes(parts, &part, sizeof part);
    }
}
