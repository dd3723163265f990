#include "rewrite/analysis/derivation.h"

#include "rewrite/analysis/uniform.h"
#include "rewrite/tree/cells.h"

struct node *literal_parts(const struct node *node)
{
    return node->kind == NODE_UNNAMED && node->type->kind == TYPE_VECTOR && node->count == 1 &&
                   node->children[0]->form == FORM_INITIALIZERS
               ? node->children[0]
               : NULL;
}

struct selection selection_of(const struct node *node)
{
    struct node *const *operands = node->children;
    return node->kind == NODE_CHOICE ? (struct selection){{operands[2], operands[1]}, operands[0]}
                                     : (struct selection){{operands[0], operands[1]}, operands[2]};
}

bool may_divide_badly(const struct node *node)
{
    long long divisor;
    if ((node->kind != NODE_BINARY && node->kind != NODE_ASSIGN) ||
        !word_in(node->operation, "/ %") || !*node->operation ||
        !is_made_of(node->children[1]->type, TYPE_INTEGER))
        return false;
    const struct node *right = node->children[1];
    const bool is_signed = lane_type(right->type)->is_signed;
    /* A constant that is spread over a vector. */
    while (right->type->kind == TYPE_VECTOR && right->kind == NODE_CAST &&
           right->children[0]->type->size <= right->type->element->size)
        right = right->children[0];
    return !constant_value(right, &divisor) || !divisor ||
           (is_signed && divisor == -1 && !is_literal(node));
}

bool may_spoil_lanes(const struct node *node)
{
    return node->type->kind == TYPE_VECTOR && may_divide_badly(node);
}

static enum derivation of_conversion(const struct node *node)
{
    const struct type *from = node->children[0]->type, *to = node->type;
    if (!can_be_unset(from))
        return FROM_NOTHING;
    if (node->kind == NODE_CAST && is_arithmetic(from) &&
        lane_type(from)->kind != lane_type(to)->kind)
        return cells_of(from) == cells_of(to) || cells_of(from) == 1 ? FROM_EACH : FROM_NOTHING;
    if (cells_of(from) == cells_of(to) || (node->kind == NODE_CAST && cells_of(from) == 1))
        return FROM_LAST;
    return is_arithmetic(from) && is_arithmetic(to) && from->size == to->size ? FROM_BYTES
                                                                              : FROM_NOTHING;
}

static enum derivation of_builtin(const struct node *call)
{
    if (calls_family(call, "vload") || touches_texel(call) || block_lanes(call))
        return FROM_MEMORY;
    if (!call->count || call->is_foreign || collective_of(call) || calls_family(call, "get_") ||
        calls_family(call, "atom") || calls_builtin(call, "printf"))
        return FROM_NOTHING;
    if (calls_family(call, "as_"))
        return of_conversion(call);
    if (calls_builtin(call, "select bitselect") && call->count == 3)
        return FROM_SELECT;
    if (calls_builtin(call, "shuffle shuffle2"))
        return FROM_SHUFFLE;
    const int operands = call->count - has_second_result(call);
    for (int i = 0; i < operands; i++)
        if (!is_arithmetic(call->children[i]->type))
            return FROM_NOTHING;
    return strstr(call->name, "normalize") || calls_builtin(call, "cross") ||
                   call->children[operands - 1]->type->length > call->type->length ||
                   call->children[0]->type->length > call->type->length
               ? FROM_ALL
               : FROM_EACH;
}

static enum derivation of_operator(const struct node *node)
{
    if (*node->operation == ',')
        return FROM_LAST;
    if (word_in(node->operation, "&& ||") && node->type->kind != TYPE_VECTOR)
        return FROM_RIGHT;
    return FROM_EACH;
}

enum derivation derivation_of(const struct node *node)
{
    if (!can_be_unset(node->type) || node->type->kind == TYPE_ARRAY || !is_expression(node))
        return FROM_NOTHING;
    if (node->kind == NODE_PARENTHESES)
        return FROM_LAST;
    if (is_lvalue(node))
        return FROM_MEMORY;
    switch (node->kind) {
    case NODE_CAST:
        return of_conversion(node);
    case NODE_LANES:
        return FROM_LANES;
    case NODE_UNNAMED:
        return literal_parts(node) ? FROM_PARTS : FROM_NOTHING;
    case NODE_ASSIGN:
        return *node->operation ? FROM_UPDATE : FROM_LAST;
    case NODE_STEP:
        return FROM_UPDATE;
    case NODE_CHOICE:
        if (node->count != 3)
            return FROM_NOTHING;
        return node->children[0]->type->kind == TYPE_VECTOR ? FROM_SELECT : FROM_ARM;
    case NODE_CALL:
        return node->function ? FROM_FUNCTION : of_builtin(node);
    default:
        return node->operation && node->count ? of_operator(node) : FROM_NOTHING;
    }
}

struct field initialised_by(const struct node *part)
{
    const struct node *list = part->parent;
    if (!is_form(list, FORM_INITIALIZERS) || list->parent->kind != NODE_DECLARATION)
        return (struct field){0};
    const struct type *whole = list->parent->variable->type;
    struct field field = {"", 0, NULL};
    for (int i = 0; i == 0 || list->children[i - 1] != part; i++) {
        const struct node *one = list->children[i];
        if (whole->kind == TYPE_RECORD && (size_t)i < whole->fields->count)
            field = *(struct field *)whole->fields->items[i];
        else if (whole->length > i)
            field = (struct field){"", i * whole->element->size, whole->element};
        /* A designator, or braces that are left out, would move the parts after it. */
        const bool fits = field.type && one->form != FORM_DESIGNATED &&
                          (one->form == FORM_INITIALIZERS || one->type->kind == field.type->kind ||
                           (is_arithmetic(one->type) && is_arithmetic(field.type) &&
                            !one->type->length && !field.type->length));
        if (!fits)
            return (struct field){0};
    }
    return can_be_unset(field.type) && field.type->kind != TYPE_ARRAY ? field : (struct field){0};
}
