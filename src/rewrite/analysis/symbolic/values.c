#include "rewrite/analysis/symbolic/values.h"

struct number_type offset_type;

bool is_followed(const struct type *type)
{
    return is_number(type) || type->is_bool || type->kind == TYPE_POINTER;
}

struct value number_value(const struct type *type, unsigned term)
{
    return term && type->kind == TYPE_INTEGER && is_followed(type)
               ? (struct value){1, NEW_WITH(struct scalar, 0, type, .term = term)}
               : (struct value){0};
}

struct value pointer_value(const struct type *type, struct address address)
{
    return address.storage && type->kind == TYPE_POINTER
               ? (struct value){1, NEW_WITH(struct scalar, 0, type, address.offset, address.storage,
                                            address.within)}
               : (struct value){0};
}

const struct scalar *scalar_at(struct value value, long long offset, const struct type *type)
{
    /* In an array it is mostly at its index. */
    for (long long i = 0, first = offset / (long long)most(type->size, 1); i < value.count; i++) {
        const struct scalar *at = &value.scalars[(first + i) % value.count];
        if (at->offset == offset && at->type->kind == type->kind && at->type->size == type->size &&
            at->type->is_bool == type->is_bool)
            return at;
    }
    return NULL;
}

unsigned term_in(struct terms *terms, struct value value, long long offset, const struct type *type)
{
    if (type->kind != TYPE_INTEGER || !is_followed(type))
        return 0;
    const struct scalar *scalar = scalar_at(value, offset, type);
    return scalar ? converted(terms, scalar->term, number_type_of(type))
                  : any_term(terms, number_type_of(type));
}

struct address address_in(struct value value)
{
    const struct scalar *scalar = value.scalars;
    return value.count && scalar->storage && !scalar->storage->is_gone
               ? (struct address){scalar->storage, scalar->term, scalar->within}
               : (struct address){0};
}

unsigned lane_in(struct terms *terms, struct value value, const struct type *type, int lane)
{
    return term_in(terms, value, type->kind == TYPE_VECTOR ? lane * type->element->size : 0,
                   lane_type(type));
}

struct value lanes_value(const struct type *type, const unsigned *lanes)
{
    if (type->kind != TYPE_VECTOR)
        return number_value(type, *lanes);
    struct scalar *scalars = arena_array((size_t)type->length, sizeof *scalars);
    int count = 0;
    for (int i = 0; i < type->length && is_number(type->element); i++)
        if (lanes[i])
            scalars[count++] =
                (struct scalar){i * type->element->size, type->element, .term = lanes[i]};
    return (struct value){count, scalars};
}

static bool is_inside(const struct scalar *scalar, long long offset, long long size)
{
    return scalar->offset >= offset && scalar->offset + scalar->type->size <= offset + size;
}

struct value part_of(struct value value, long long offset, long long size)
{
    int count = 0;
    for (int i = 0; i < value.count; i++)
        count += is_inside(&value.scalars[i], offset, size);
    if (!count || (count == value.count && !offset))
        return count ? value : (struct value){0};
    struct scalar *scalars = arena_array((size_t)count, sizeof *scalars), *next = scalars;
    for (int i = 0; i < value.count; i++) {
        if (is_inside(&value.scalars[i], offset, size)) {
            *next = value.scalars[i];
            next++->offset -= offset;
        }
    }
    return (struct value){count, scalars};
}

struct value with_part(struct value value, long long offset, long long size, struct value part)
{
    struct scalar *scalars = arena_array((size_t)value.count + (size_t)part.count, sizeof *scalars);
    int count = 0;
    for (const struct scalar *at = value.scalars; at && at < value.scalars + value.count; at++)
        if (at->offset >= offset + size || at->offset + at->type->size <= offset)
            scalars[count++] = *at;
    for (int i = 0; i < part.count && count < MOST_SCALARS; i++) {
        scalars[count] = part.scalars[i];
        scalars[count++].offset += offset;
    }
    return (struct value){count, scalars};
}

bool have_one_object(const struct scalar *one, const struct scalar *other)
{
    const struct member_array *a = one->within, *b = other->within;
    for (; a && b && a->start == b->start && a->size == b->size; b = b->outer)
        a = a->outer;
    return one->storage == other->storage && !a && !b;
}

struct value chosen_value(struct terms *terms, unsigned truth, struct value one, struct value other)
{
    wide holds;
    if (is_constant_term(terms, truth, &holds))
        return holds ? one : other;
    if (one.scalars == other.scalars)
        return one;
    struct scalar *scalars = arena_array((size_t)one.count, sizeof *scalars);
    int count = 0;
    for (const struct scalar *a = one.scalars; a && a < one.scalars + one.count; a++) {
        const struct scalar *b = scalar_at(other, a->offset, a->type);
        if (!b || !have_one_object(a, b))
            continue;
        const struct number_type type = a->storage ? offset_type : number_type_of(a->type);
        scalars[count] = *a;
        scalars[count++].term =
            make_term(terms, TERM_SELECT, type, truth, a->term, converted(terms, b->term, type));
    }
    return (struct value){count, scalars};
}

static void list_numbers(const struct type *type, long long offset, struct list *found)
{
    if (is_number(type) || type->is_bool)
        list_add(found, NEW_WITH(struct scalar, offset, .type = type));
    for (long long i = 0; i < type->length && i < MOST_SCALARS && found->count < MOST_SCALARS;
         i++) {
        const size_t before = found->count;
        list_numbers(type->element, offset + i * type->element->size, found);
        if (found->count == before)
            break;
    }
    for (size_t i = 0; type->fields && i < type->fields->count && found->count < MOST_SCALARS;
         i++) {
        const struct field *field = type->fields->items[i];
        if (!type->is_union)
            list_numbers(field->type, offset + field->offset, found);
    }
}

struct value each_number(struct terms *terms, const struct type *type, long long data,
                         unsigned (*term_for)(struct terms *terms, const struct scalar *scalar,
                                              long long data))
{
    struct list found = {0};
    list_numbers(type, 0, &found);
    struct scalar *scalars = arena_array(found.count, sizeof *scalars);
    LIST_EACH (const struct scalar, scalar, found) {
        scalars[scalar_index] = *scalar;
        scalars[scalar_index].term = term_for(terms, scalar, data);
    }
    return (struct value){(int)found.count, scalars};
}
