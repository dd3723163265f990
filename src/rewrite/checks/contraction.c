/* In `a * b + c[i]`, the check of `c[i]` would put a branch between the product and its sum. Some
 * compilers then do not fuse the two, and round differently. So the factors are evaluated first,
 * and the product is made last. */
#include "rewrite/checks/passes.h"

static bool may_branch(const struct ir *ir)
{
    if (ir->kind == IR_CALL || (ir->source && ir->source->has_effect))
        return true;
    for (int i = 0; i < ir->count; i++)
        if (may_branch(ir->operands[i]))
            return true;
    return false;
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct node *sum = written_as(ir, NODE_BINARY);
    (void)body;
    if (!sum || !word_in(sum->operation, "+ -") || !product_in(sum->children[0]) ||
        !may_branch(ir->operands[1]))
        return ir;
    struct ir *steps = ir_steps();
    for (int i = 0; i < ir->count; i++)
        ir->operands[i] = evaluate_addend(steps, ir->operands[i]);
    return ir_then(steps, ir);
}

const struct pass contraction_pass = {.visit = visit};
