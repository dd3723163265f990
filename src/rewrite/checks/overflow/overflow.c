/* Signed overflow, and floating values converted to an integer type that cannot hold them. The
 * operation stays as it was written, and its operands are checked before it. */
#include "rewrite/checks/passes.h"

/* Of vectors, only the first faulty lane is told. */
static unsigned site_for(struct body *body, const struct node *node, const struct type *type,
                         const char *text, struct site facts)
{
    const struct fault_message message = {
        "overflow", .severity = SEVERITY_WARNING, .group = GROUP_SUSPECT,
        .text = arena_format("%s%s", text, type->kind == TYPE_VECTOR ? ", in lane {lane}" : ""),
        .label = "does not fit in `{type}`"};
    facts.type = lane_type(type)->plain->name;
    return add_site(body->twin, node, &message, 1, facts);
}

/* A scalar that is narrower than `int` is promoted, and cannot overflow. */
static bool can_overflow(const struct type *type)
{
    return is_made_of(type, TYPE_INTEGER) && lane_type(type)->is_signed &&
           (type->kind == TYPE_VECTOR || type->size >= 4);
}

static struct ir *checked_arithmetic(struct body *body, struct ir *ir)
{
    const struct node *node = ir->source;
    /* The last operand has been converted to the type that the operation is made in. */
    const struct type *type = node->children[node->count - 1]->type;
    if (!can_overflow(type) || !is_made_of(node->children[0]->type, TYPE_INTEGER))
        return ir;
    const bool negates = node->kind == NODE_NEGATE,
               changes = node->kind == NODE_ASSIGN || node->kind == NODE_STEP;
    struct ir *steps = ir_steps(), *fits = NULL;
    for (int i = changes; i < ir->count; i++)
        ir->operands[i] = evaluate(steps, ir->operands[i]);
    struct ir *left = negates ? ir_int(0) : ir->operands[0];
    struct ir *right = node->kind == NODE_STEP ? ir_int(1) : ir->operands[ir->count - 1];
    const unsigned site =
        site_for(body, node, type,
                 negates ? "overflows `{type}`: -({1})" : "overflows `{type}`: {0} {operation} {1}",
                 (struct site){.operation = arena_string(node->operation, 1),
                               .value_types = {VALUE_SIGNED, VALUE_SIGNED}});
    for (int i = 0; i < type->length + !type->length; i++)
        fits = ir_and(fits,
                      ir_helper("clsan_result_fits", ir_here(), site, i, lane_type(type)->size * 8,
                                *node->operation, ir_lane(type, left, i), ir_lane(type, right, i)));
    ir_add(steps, fits);
    return ir_then(steps, ir);
}

/* Gives `value`, of type `from`, once it is checked against the node's type. A half is checked as a
 * float. */
static struct ir *checked_value(struct body *body, const struct node *node, const struct type *from,
                                struct ir *value)
{
    const struct type *to = lane_type(node->type);
    const bool is_double = lane_type(from)->size == sizeof(double);
    const char *mode = node->kind == NODE_CALL ? strstr(node->name, "_rt") : NULL;
    const unsigned site =
        site_for(body, node, node->type, "converts {0} to `{type}`, which cannot hold it",
                 (struct site){.value_types = {is_double ? VALUE_DOUBLE : VALUE_FLOAT}});
    struct ir *steps = ir_steps(), *kept = keep(steps, from, value), *fits = NULL;
    enable_type(body->twin, from);
    for (int i = 0; i < from->length + !from->length; i++)
        fits = ir_and(fits, ir_helper(is_double ? "clsan_double_fits" : "clsan_float_fits",
                                      ir_here(), site, i, to->size * 8, to->is_signed,
                                      mode ? mode[3] : 'z', ir_lane(from, kept, i)));
    ir_add(steps, fits);
    return ir_then(steps, kept);
}

static bool converts(const struct node *node)
{
    const bool is_conversion = node->kind == NODE_CAST ||
                               (node->kind == NODE_ASSIGN && *node->operation) ||
                               (calls_family(node, "convert_") && !strstr(node->name, "_sat"));
    const struct type *to = lane_type(node->type);
    return is_conversion && to->kind == TYPE_INTEGER && !to->is_bool && !to->is_enum &&
           is_made_of(node->children[node->count - 1]->type, TYPE_FLOAT);
}

static struct ir *checked_conversion(struct body *body, struct ir *ir)
{
    const struct node *node = ir->source;
    const struct type *from = node->children[node->count - 1]->type;
    if (node->kind != NODE_ASSIGN) {
        ir->operands[0] = checked_value(body, node, from, ir->operands[0]);
        return ir;
    }
    /* In `n += x`, what is converted is the sum. */
    struct ir *steps = ir_steps(), *right = evaluate_addend(steps, ir->operands[1]);
    struct ir *result = ir_binary(ir->operands[0], node->operation, right);
    return ir_then(steps, ir_assign(ir->operands[0], checked_value(body, node, from, result)));
}

/* A constant must stay one: it may give an array its length. */
static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct node *node = ir->kind == IR_SOURCE && ir->count ? ir->source : NULL;
    if (!node || node->is_constant || is_literal(node))
        return ir;
    if (converts(node))
        return checked_conversion(body, ir);
    const bool is_arithmetic = node->kind == NODE_BINARY || node->kind == NODE_ASSIGN ||
                               node->kind == NODE_STEP || node->kind == NODE_NEGATE;
    return is_arithmetic && *node->operation && word_in(node->operation, "+ - * ++ --")
               ? checked_arithmetic(body, ir)
               : ir;
}

const struct pass overflow_pass = {GROUP_SUSPECT, .visit = visit};
