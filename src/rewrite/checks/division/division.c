/* Integer division and remainder by zero. */
#include "rewrite/checks/passes.h"

static bool may_divide_by_zero(const struct node *node)
{
    long long divisor;
    const struct node *right = node->children[1];
    if (!word_in(node->operation, "/ %") || !is_made_of(right->type, TYPE_INTEGER))
        return false;
    /* A constant that is spread over a vector. */
    while (right->type->kind == TYPE_VECTOR && right->kind == NODE_CAST &&
           right->children[0]->type->size <= right->type->element->size)
        right = right->children[0];
    return !constant_value(right, &divisor) || !divisor;
}

/* The right operand has been converted to the type that the operation is made in. */
static struct ir *divided(struct body *body, const struct node *node, struct ir *left,
                          struct ir *right)
{
    struct node *divisor = node->children[1];
    const struct type *type = divisor->type->plain;
    const bool is_quotient = *node->operation == '/';
    const char *helper = name_for_type(is_quotient ? "clsan_quotient" : "clsan_remainder", type);
    const struct site facts = {.operation = node->operation, .operand = shown_text(divisor)};
    const struct fault_message message = {
        "arithmetic",
        "4",
        .severity = SEVERITY_ERROR,
        .group = GROUP_BOUNDS,
        .text = is_quotient ? "divides an integer by zero"
                            : "takes an integer's remainder on division by zero",
        .label = "`{operand}` is zero",
        .hint = "the result is undefined; test `{operand}` before dividing by it"};
    const unsigned site = add_site(body->twin, node, &message, 1, facts);
    INSTANTIATE(body->twin,
                type->kind == TYPE_VECTOR ? "CLSAN_DIVIDE_VECTORS" : "CLSAN_DIVIDE_SCALARS", helper,
                ir_type(type), ir_name(node->operation));
    return ir_helper(helper, ir_here(), site,
                     ir_proved(claim_not_zero(&body->twin->proofs, divisor)), ir_cast(type, left),
                     ir_cast(type, right));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    if ((!written_as(ir, NODE_BINARY) && !written_as(ir, NODE_ASSIGN)) ||
        !may_divide_by_zero(ir->source))
        return ir;
    struct ir *left = ir->operands[0], *right = ir->operands[1], *steps = ir_steps();
    if (ir->source->kind == NODE_BINARY)
        return divided(body, ir->source, left, right);
    right = evaluate(steps, right);
    return ir_then(steps, ir_assign(left, divided(body, ir->source, left, right)));
}

const struct pass division_pass = {.visit = visit};
