/* Integers converted to a floating type that cannot hold them. The conversion stays as it was
 * written, and its operand is checked before it. */
#include "rewrite/checks/passes.h"

#include <float.h>

static unsigned digits_of(const struct type *type)
{
    const long long size = lane_type(type)->size;
    return size == 2 ? HALF_DIGITS : size == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

static bool may_round(const struct type *from, const struct type *to)
{
    return is_made_of(from, TYPE_INTEGER) && is_made_of(to, TYPE_FLOAT) &&
           lane_type(from)->size * 8 > digits_of(to);
}

/* With either sign. */
static bool is_near_one(double ratio)
{
    return ratio * ratio > 0.999 && ratio * ratio < 1.001;
}

/* `word / 4294967296.0f` makes a fraction of a hash or a random word, and needs no low bits. */
static bool becomes_fraction(const struct node *node)
{
    static const double ranges[] = {0x1p31, 0x1p32, 0x1p63, 0x1p64};
    while (node->parent->kind == NODE_PARENTHESES)
        node = node->parent;
    const struct node *user = node->parent;
    if (user->kind != NODE_BINARY || !word_in(user->operation, "* /"))
        return false;
    const struct node *scale = user->children[user->children[0] == node];
    while (!scale->is_constant && scale->count == 1 &&
           (scale->kind == NODE_CAST || scale->kind == NODE_PARENTHESES))
        scale = scale->children[0];
    for (size_t i = 0; scale->is_constant && i < COUNT_OF(ranges); i++)
        if (is_near_one(*user->operation == '*' ? scale->real * ranges[i]
                                                : scale->real / ranges[i]))
            return true;
    return false;
}

/* `value` is repeatable. Of a vector, only the first faulty lane is told. */
static struct ir *check(struct body *body, const struct node *node, const struct type *from,
                        const struct type *to, struct ir *value)
{
    const unsigned digits = digits_of(to);
    const struct fault_message message = {
        "precision-loss",
        .severity = SEVERITY_WARNING,
        .group = GROUP_SUSPECT,
        .text = arena_format("converts {0} to `{type}`, which makes it {rounded}%s",
                             from->kind == TYPE_VECTOR ? ", in lane {lane}" : ""),
        .label = arena_format("`{type}` holds every integer only up to 2^%u", digits),
        .hint = arena_format("keep it an integer or, if it may be rounded, say so with "
                             "convert_{type}%s_rte",
                             from->length ? arena_format("%lld", from->length) : "")};
    const unsigned site = add_site(body->twin, node, &message, 1,
                                   (struct site){.type = lane_type(to)->plain->name,
                                                 .value_types = {value_type_of(from)},
                                                 .detail = digits});
    const uint64_t largest = digits == HALF_DIGITS ? LARGEST_HALF : UINT64_MAX;
    struct ir *is_held = NULL;
    for (int i = 0; i < from->length + !from->length; i++)
        is_held =
            ir_and(is_held, ir_helper("clsan_integer_is_held", ir_here(), site, i, digits, largest,
                                      lane_type(from)->is_signed, ir_lane(from, value, i)));
    return is_held;
}

/* A constant must stay one: it may give an array its length. */
static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct node *node = ir->kind == IR_SOURCE && ir->count ? ir->source : NULL;
    if (!node || node->is_constant || is_literal(node))
        return ir;
    const struct type *from = node->children[0]->type;
    const bool converts =
        node->kind == NODE_CAST || (calls_family(node, "convert_") && !strstr(node->name, "_rt"));
    if (converts && may_round(from, node->type) && !node->children[0]->is_constant &&
        !becomes_fraction(node)) {
        struct ir *steps = ir_steps(), *kept = keep(steps, from, ir->operands[0]);
        ir_add(steps, check(body, node, from, node->type, kept));
        ir->operands[0] = ir_then(steps, kept);
    } else if (node->kind == NODE_ASSIGN && *node->operation &&
               may_round(from, node->children[1]->type)) {
        /* In `n += x`, no node stands for the conversion of `n`. */
        struct ir *steps = ir_steps();
        ir->operands[1] = evaluate_addend(steps, ir->operands[1]);
        ir_add(steps, check(body, node, from, node->children[1]->type, ir->operands[0]));
        return ir_then(steps, ir);
    }
    return ir;
}

const struct pass precision_pass = {GROUP_SUSPECT, .visit = visit};
