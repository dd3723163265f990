/* Integer division and remainder by zero, and of the least integer by -1. */
#include "rewrite/checks/division/division.h"

#include "rewrite/analysis/derivation.h"
#include "rewrite/checks/compact.h"
#include "rewrite/checks/passes.h"

static struct fault_message message_for(const struct node *node, bool overflows)
{
    const bool is_quotient = *node->operation == '/', has_lanes = may_spoil_lanes(node);
    const char *text = is_quotient ? "divides an integer by zero"
                                   : "takes an integer's remainder on division by zero";
    if (overflows)
        text = is_quotient ? "divides the least `{type}` by -1"
                           : "takes the remainder of the least `{type}` on division by -1";
    return (struct fault_message){
        "arithmetic",
        overflows ? "16" : "4",
        .severity = SEVERITY_ERROR,
        .group = GROUP_BOUNDS,
        .text = text,
        .label = arena_format("%s`{operand}` is %s", has_lanes ? "a lane of " : "",
                              overflows ? "-1" : "zero"),
        .other_label = has_lanes ? "and that lane of the result is used here" : NULL};
}

static struct site site_of(const struct node *node)
{
    return (struct site){.operation = node->operation,
                         .operand = shown_text(node->children[1]),
                         .type = lane_type(node->children[1]->type)->plain->name};
}

unsigned add_lane_sites(struct body *body, const struct node *division)
{
    const struct fault_message messages[] = {message_for(division, false),
                                             message_for(division, true)};
    const unsigned first = add_site(body->twin, division, messages, 1, site_of(division));
    add_site(body->twin, division, messages + 1, 1, site_of(division));
    return first;
}

/* The right operand has been converted to the type that the operation is made in. */
static struct ir *divided(struct body *body, const struct node *node, struct ir *left,
                          struct ir *right)
{
    struct node *divisor = node->children[1];
    const struct type *type = divisor->type->plain, *lane = lane_type(type);
    const char *helper =
        name_for_type(*node->operation == '/' ? "clsan_quotient" : "clsan_remainder", type);
    struct ir *least =
        ir_cast(lane, ir_bits(lane->is_signed ? UINT64_MAX << (8 * lane->size - 1) : 0));
    if (type->kind == TYPE_VECTOR) {
        INSTANTIATE(body->twin, "CLSAN_DIVIDE_VECTORS", helper, ir_type(type), ir_type(lane),
                    type->length, ir_name(node->operation), least);
        return ir_helper(helper, ir_here(), ir_cast(type, left), ir_cast(type, right));
    }
    const struct fault_message messages[] = {message_for(node, false), message_for(node, true)};
    INSTANTIATE(body->twin, "CLSAN_DIVIDE_SCALARS", helper, ir_type(type), ir_name(node->operation),
                least);
    struct site facts = site_of(node);
    const int claim = claim_not_zero(&body->twin->proofs, divisor);
    facts.can_be_compact = may_be_compact(body, node);
    facts.claim = type->is_signed ? NO_CLAIM : claim;
    return ir_helper(
        helper, ir_here(), add_site(body->twin, node, messages, COUNT_OF(messages), facts),
        ir_proved(claim), (int)facts.can_be_compact, ir_cast(type, left), ir_cast(type, right));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    if ((!written_as(ir, NODE_BINARY) && !written_as(ir, NODE_ASSIGN)) ||
        !may_divide_badly(ir->source))
        return ir;
    struct ir *left = ir->operands[0], *right = ir->operands[1], *steps = ir_steps();
    if (ir->source->kind == NODE_BINARY)
        return divided(body, ir->source, left, right);
    right = evaluate(steps, right);
    return ir_then(steps, ir_assign(left, divided(body, ir->source, left, right)));
}

const struct pass division_pass = {.visit = visit};
