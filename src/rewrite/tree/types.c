#include "rewrite/tree/types.h"

const struct type void_type = {.name = "void"}, bool_type = {.name = "bool"};
const struct type int_type = {.name = "int"}, uint_type = {.name = "uint"};
const struct type long_type = {.name = "long"}, ulong_type = {.name = "ulong"};

const struct type *pointer_to(const struct type *element)
{
    return NEW_WITH(struct type, .kind = TYPE_POINTER, .is_local = element->is_local,
                    .shown = "pointer", .size = sizeof(long long), .align = sizeof(long long),
                    .element = element);
}

const struct type *pointer_into(enum space space, const struct type *element)
{
    struct type *moved = NEW(struct type);
    *moved = *element;
    moved->space = space;
    moved->is_const = moved->is_volatile = false;
    return pointer_to(moved);
}

const struct type *named_type(const char *name)
{
    return NEW_WITH(struct type, .name = name);
}

const struct type *array_of(const struct type *element, size_t length)
{
    return NEW_WITH(struct type, .kind = TYPE_ARRAY, .length = (long long)length,
                    .element = element);
}

bool has_provenance(const struct type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER;
}

const struct type *lane_type(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

bool is_made_of(const struct type *type, enum type_kind kind)
{
    return lane_type(type)->kind == kind;
}

const struct type *innermost(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

const char *spell(const struct type *type, const char *declarator)
{
    if (type->name)
        return arena_format("%s%s%s", type->name, *declarator ? " " : "", declarator);
    const struct type *element = type->element;
    if (type->kind == TYPE_ARRAY)
        return spell(element, type->length ? arena_format("%s[%lld]", declarator, type->length)
                                           : arena_format("%s[]", declarator));
    /* The qualifiers of what a pointer points at go before any brackets. */
    const char *qualifiers = arena_format(
        "%s%s%s", element->is_const ? "const " : "", element->is_volatile ? "volatile " : "",
        element->space == SPACE_GENERIC ? "" : arena_format("__%s", space_word(element->space)));
    const char *inner = arena_format("*%s", declarator);
    for (; element->kind == TYPE_ARRAY && !element->name; element = element->element)
        inner = element->length ? arena_format("(%s)[%lld]", inner, element->length)
                                : arena_format("(%s)[]", inner);
    return spell(element, arena_format("%s %s", qualifiers, inner));
}

bool is_arithmetic(const struct type *type)
{
    return is_made_of(type, TYPE_INTEGER) || is_made_of(type, TYPE_FLOAT);
}

bool holds_pointer(const struct type *type)
{
    type = innermost(type);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->fields->count; i++)
        if (holds_pointer(((const struct field *)type->fields->items[i])->type))
            return true;
    return type->kind == TYPE_POINTER;
}
