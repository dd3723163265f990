/* Takes the group calls out of expressions, for all of a group to make. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/lockstep.h"

static struct ir *is_active(void)
{
    return ir_prefix("!", ir_in_context("inactive"));
}

/* Puts `value` in the place of what a marker holds, and gives that. */
static struct ir *exchange(struct ir *marker, struct ir *value)
{
    struct ir *held = marker->operands[0];
    marker->operands[0] = value;
    return held;
}

void add_branch(struct body *body, struct node *condition, bool wanted, unsigned until,
                struct ir *out)
{
    struct ir *met = add_variable(body, &bool_type, NULL, NULL);
    hoist(body, condition, out);
    ir_add(out, ir_assign(met, ir_and(is_active(),
                                      exchange(marker_of(body, condition, ROLE_NODE), met))));
    ir_add(out,
           ir_if(ir_binary(met, "!=", wanted), deactivating(body, until, condition, "condition")));
}

void add_choice(struct body *body, struct node *node,
                void (*add_arm)(struct body *body, struct node *arm, struct ir *out),
                struct ir *out)
{
    const bool is_or = node->kind == NODE_BINARY && *node->operation == '|';
    add_branch(body, node->children[0], !is_or, end_of(node), out);
    add_arm(body, node->children[1], out);
    ir_add(out, deactivating(body, end_of(node) + 1, node->children[0], "condition"));
    ir_add(out, reactivating(end_of(node)));
    if (node->count > 2)
        add_arm(body, node->children[2], out);
    ir_add(out, reactivating(end_of(node) + 1));
}

/* An inactive work-item makes the call too, and evaluates no argument. What the rewriter has added
 * to the arguments has a type only if it is a number. */
static void guard_arguments(struct body *body, const struct function *function, struct ir *call)
{
    for (int i = 0; i < call->count; i++) {
        const struct variable *parameter =
            (size_t)i < function->parameters.count ? function->parameters.items[i] : NULL;
        const struct type *type = parameter ? parameter->type : call->operands[i]->type;
        if (!type || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER)
            continue;
        struct ir *value =
            ir_choice(ir_in_context("inactive"), zeroed(body, "zero", type), call->operands[i]);
        call->operands[i] = type->kind == TYPE_RECORD ? value : ir_cast(type, value);
    }
}

static void hoist_call(struct body *body, struct node *call, struct ir *out)
{
    struct ir *marker = marker_of(body, call, call->function ? ROLE_CALL : ROLE_NODE);
    struct ir *result = call->type->kind == TYPE_VOID ? NULL : temporary(call->type);
    struct ir *made = exchange(marker, result ? result : ir_nothing());
    struct ir *statement = result ? ir_assign(result, made) : made;
    if (call->function) {
        guard_arguments(body, call->function, marker->details);
        ir_add(out, statement);
        return;
    }
    struct ir *votes =
        ir_helper("clsan_vote_at", ir_here(), add_place(body->twin, call, call->name));
    /* The vote is itself a barrier, so a plain one has only its argument left to evaluate. */
    if (calls_builtin(call, "barrier") && is_literal(call->children[0]))
        ir_add(out, ir_if(ir_binary(votes, "&", ir_device("CLSAN_SOME_ACTIVE")),
                          ir_cast(&void_type, made->operands[0])));
    else
        ir_add(out, ir_if(ir_binary(votes, "==", ir_device("CLSAN_SOME_ACTIVE")), statement));
}

/* A product stays where it is, with its factors evaluated: see evaluate_addend. */
static void hoist_value(struct body *body, struct node *node, bool is_term, struct ir *out)
{
    struct node *product = is_term ? product_in(node) : NULL;
    for (int i = 0; product && i < product->count; i++)
        hoist_value(body, product->children[i], false, out);
    if (product)
        return;
    /* A built-in's argument may have lost its parentheses and conversions. */
    struct ir *marker;
    while (!(marker = marker_of(body, node, ROLE_NODE)))
        node = node->children[0];
    struct ir *value = marker->type->kind == TYPE_VOID ? NULL : temporary(marker->type);
    struct ir *made = exchange(marker, value ? value : ir_nothing());
    ir_add(out, ir_if(is_active(), value ? ir_assign(value, made) : made));
}

void hoist(struct body *body, struct node *node, struct ir *out)
{
    if (!node->has_group_call)
        return;
    if (node->kind == NODE_CHOICE ||
        (node->kind == NODE_BINARY && word_in(node->operation, "&& ||") &&
         node->type->kind != TYPE_VECTOR)) {
        add_choice(body, node, hoist, out);
        return;
    }
    int last = node->count - 1;
    while (last >= 0 && !node->children[last]->has_group_call)
        last--;
    for (int i = 0; i <= last; i++) {
        struct node *child = node->children[i];
        const bool is_dropped = node->kind == NODE_BINARY && *node->operation == ',';
        const bool is_operand = node->kind == NODE_BINARY || node->kind == NODE_CALL;
        hoist(body, child, out);
        if (i < last && is_operand && child->has_effect &&
            (is_dropped || !has_provenance(child->type)))
            hoist_value(body, child, !is_dropped, out);
    }
    if (is_group_call(node) ||
        (node->kind == NODE_CALL && node->function && node->function->has_group_call))
        hoist_call(body, node, out);
}
