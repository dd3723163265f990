#include "rewrite/tree/cells.h"

bool can_be_unset(const struct type *type)
{
    const enum type_kind kind = innermost(type)->kind;
    return type->size && (kind == TYPE_INTEGER || kind == TYPE_FLOAT || kind == TYPE_VECTOR ||
                          kind == TYPE_RECORD);
}

long long grain_of(const struct type *type)
{
    type = innermost(type);
    if (type->kind != TYPE_RECORD)
        return type->kind == TYPE_VECTOR ? type->element->size : type->size + !type->size;
    long long grain = type->align;
    LIST_EACH (const struct field, field, *type->fields) {
        const long long own = grain_of(field->type);
        grain = own < grain ? own : grain;
    }
    return grain;
}

long long cell_of(const struct type *type)
{
    long long cell = grain_of(type);
    while (cell * CLSAN_MOST_CELLS < type->size)
        cell *= 2;
    return cell;
}

uint64_t cells_of(const struct type *type)
{
    const long long cell = cell_of(type);
    return (1ULL << (type->kind == TYPE_VECTOR ? type->length : (type->size + cell - 1) / cell)) -
           1;
}

uint64_t member_bytes(const struct type *type)
{
    uint64_t bytes = 0;
    if (type->kind == TYPE_ARRAY) {
        for (long long at = 0; at < type->size && at < 64; at += type->element->size)
            bytes |= member_bytes(type->element) << at;
    } else if (type->kind == TYPE_RECORD) {
        LIST_EACH (const struct field, field, *type->fields) {
            const long long at = field->offset;
            bytes |= at >= 0 && at < 64 ? member_bytes(field->type) << at : 0;
        }
    } else {
        const long long size =
            type->kind == TYPE_VECTOR ? type->length * type->element->size : type->size;
        bytes = size < 64 ? (1ULL << size) - 1 : UINT64_MAX;
    }
    return bytes;
}

struct lanes lanes_named(const char *name, long long length)
{
    struct lanes lanes = {0};
    const int half = (int)(length + 1) / 2;
    if (word_in(name, "lo hi even odd")) {
        const bool alternates = word_in(name, "even odd");
        for (; lanes.count < half; lanes.count++)
            lanes.from[lanes.count] =
                alternates ? lanes.count * 2 + (*name == 'o') : lanes.count + (*name == 'h') * half;
        return lanes;
    }
    const bool is_numbered = tolower(*name) == 's';
    const char *digits = is_numbered ? "0123456789abcdef" : "xyzwrgba";
    for (name += is_numbered; *name && lanes.count < (int)COUNT_OF(lanes.from); name++) {
        const char *digit = strchr(digits, tolower(*name));
        lanes.from[lanes.count++] = digit ? (int)(digit - digits) % (is_numbered ? 16 : 4) : 0;
    }
    return lanes;
}
