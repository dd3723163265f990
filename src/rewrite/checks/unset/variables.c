#include "rewrite/checks/unset/variables.h"

#include "rewrite/analysis/taint.h"

const struct variable *masked_variable(const struct node *node)
{
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP)
        node = unparenthesised(node->children[0]);
    return node->kind == NODE_VARIABLE && has_own_mask(node->variable) ? node->variable : NULL;
}

static long long grain_in(const struct body *body, const struct variable *variable)
{
    return variable->region >> CLSAN_REGION_PRIVATE ? grain_of(variable->type)
                                                    : body->twin->program->escaped_grain;
}

static unsigned object_of(struct body *body, const struct variable *variable)
{
    return variable->uses.count && variable->starts_unset
               ? object_number(body->twin, variable->uses.items[0])
               : 0;
}

struct ir *mask_of_variable(struct body *body, const struct variable *variable)
{
    struct ir **slot = body_slot(body, "own mask", variable);
    const uint64_t first = variable->starts_unset | (uint64_t)object_of(body, variable)
                                                        << CLSAN_SOURCE_SHIFT;
    return *slot = *slot ? *slot : add_variable(body, &ulong_type, NULL, ir_bits(first));
}

struct ir *bits_of(struct body *body, const struct variable *variable)
{
    struct ir **slot = body_slot(body, "init bits", variable);
    if (!*slot) {
        *slot = add_variable(
            body,
            array_of(&uint_type, 1 + (variable->type->size / grain_in(body, variable) + 31) / 32),
            NULL, NULL);
        ir_add(body->prologue, declaring(body, variable));
    }
    return *slot;
}

struct ir *declaring(struct body *body, const struct variable *variable)
{
    if (has_own_mask(variable)) {
        struct ir *mask = mask_of_variable(body, variable);
        return ir_helper("CLSAN_SET_MASK", variable->taint, mask, mask->operands[0]);
    }
    struct ir *bits = bits_of(body, variable);
    return ir_helper("CLSAN_DECLARE", variable->taint, bits, bits->type->length,
                     object_of(body, variable), variable->starts_unset);
}

struct ir *touching_variable(struct body *body, const struct variable *variable,
                             const struct touch *touch)
{
    return ir_helper("CLSAN_IF_UNSET", variable->taint,
                     ir_helper("clsan_touch_own", bits_of(body, variable), grain_in(body, variable),
                               touch->how, touch->offset, touch->bytes, touch->cell, touch->select,
                               touch->init_mask));
}

struct ir *setting(struct body *body, const struct variable *variable, struct field part,
                   struct ir *mask)
{
    if (has_own_mask(variable))
        return ir_helper("CLSAN_SET_MASK", variable->taint, mask_of_variable(body, variable), mask);
    struct touch *touch = touch_new(CLSAN_KIND, part.type, 1);
    touch->offset = ir_int(part.offset);
    touch->init_mask->operands[0] = mask;
    return touching_variable(body, variable, touch);
}
