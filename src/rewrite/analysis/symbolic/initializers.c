/* Initial values in braces, and the parts of vector literals. */
#include "rewrite/analysis/symbolic/executor.h"

/* A part of a list, once it has been evaluated. */
struct item {
    struct node *node;
    struct value value;
    struct item *items; /* of braces */
};

struct filling {
    struct terms *terms;
    struct value value;
    bool is_unclear; /* which part goes where */
};

static struct item evaluate_item(struct executor *executor, struct node *node)
{
    if (!is_form(node, FORM_INITIALIZERS))
        return (struct item){node, .value = evaluate_node(executor, node)};
    struct item *items = arena_array((size_t)node->count, sizeof *items);
    for (int i = 0; i < node->count; i++)
        items[i] = evaluate_item(executor, node->children[i]);
    return (struct item){node, .items = items};
}

static void put(struct filling *filling, long long offset, const struct type *type,
                struct value value)
{
    if (filling->value.count || value.count)
        filling->value = with_part(filling->value, offset, type->size, value);
}

static void fill_lanes(struct filling *filling, long long offset, const struct type *type,
                       const struct item *braces)
{
    long long lanes = 0;
    for (const struct item *item = braces->items; item < braces->items + braces->node->count;
         item++) {
        const struct type *own = item->node->type;
        const struct type *part = own->kind == TYPE_VECTOR ? own : type->element;
        filling->is_unclear |= item->items || lane_type(part)->size != type->element->size;
        const struct value value =
            converted_value(filling->terms, (struct operand){item->value, own}, part);
        put(filling, offset + lanes * type->element->size, part, value);
        lanes += part->kind == TYPE_VECTOR ? part->length : 1;
    }
    filling->is_unclear |= lanes != type->length;
}

static void fill_braces(struct filling *filling, long long offset, const struct type *type,
                        const struct item *braces);

static void fill_parts(struct filling *filling, long long offset, const struct type *type,
                       const struct item **next, const struct item *end);

/* An array or a struct with no braces of its own takes as many items as it has parts. */
static void fill(struct filling *filling, long long offset, const struct type *type,
                 const struct item **next, const struct item *end)
{
    const struct item *item = *next;
    const struct type *given = item->node->type;
    const bool is_whole = type->kind == TYPE_RECORD ? given->fields && given->size == type->size
                                                    : type->kind != TYPE_ARRAY;
    filling->is_unclear |=
        is_form(item->node, FORM_DESIGNATED) || !type->size ||
        (!item->items && given->kind == TYPE_ARRAY) ||
        (!item->items && type->kind == TYPE_VECTOR && given->kind != TYPE_VECTOR);
    if (!item->items && !is_whole) {
        fill_parts(filling, offset, type, next, end);
        return;
    }
    if (item->items)
        fill_braces(filling, offset, type, item);
    else
        put(filling, offset, type,
            converted_value(filling->terms, (struct operand){item->value, given}, type));
    ++*next;
}

static void fill_parts(struct filling *filling, long long offset, const struct type *type,
                       const struct item **next, const struct item *end)
{
    const long long count = type->fields ? (long long)type->fields->count : type->length;
    filling->is_unclear |= type->is_union;
    for (long long i = 0; i < count && *next < end && !filling->is_unclear; i++) {
        const struct field *field = type->fields ? type->fields->items[i] : NULL;
        fill(filling, offset + (field ? field->offset : i * type->element->size),
             field ? field->type : type->element, next, end);
    }
}

static void fill_braces(struct filling *filling, long long offset, const struct type *type,
                        const struct item *braces)
{
    const struct item *next = braces->items, *end = next + braces->node->count;
    if (type->kind == TYPE_VECTOR) {
        fill_lanes(filling, offset, type, braces);
        return;
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)
        fill_parts(filling, offset, type, &next, end);
    else if (next < end)
        fill(filling, offset, type, &next, end);
    /* One that is left over may name a part that has been filled. */
    filling->is_unclear |= next < end;
}

static unsigned zero(struct terms *terms, const struct scalar *scalar, long long data)
{
    (void)scalar, (void)data;
    return constant_term(terms, 0);
}

struct value evaluate_initial(struct executor *executor, struct node *initial,
                              const struct type *type)
{
    const struct item item = evaluate_item(executor, initial);
    if (!item.items)
        return converted_value(executor->terms, (struct operand){item.value, initial->type}, type);
    struct filling filling = {executor->terms,
                              .value = each_number(executor->terms, type, 0, zero)};
    executor->effort += (size_t)filling.value.count * (size_t)initial->count / 16;
    if (filling.value.count >= MOST_SCALARS)
        return (struct value){0};
    fill_braces(&filling, 0, type, &item);
    return filling.is_unclear ? (struct value){0} : filling.value;
}
