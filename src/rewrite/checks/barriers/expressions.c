/* Takes the collectives out of expressions, since no jump may lead into one. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/machine.h"

static bool is_plain_barrier(const struct node *call)
{
    long long fences;
    return calls_builtin(call, "barrier work_group_barrier") && call->count == 1 &&
           is_literal(call->children[0]) && constant_value(call->children[0], &fences) &&
           !(fences & ~(FENCE_LOCAL | FENCE_GLOBAL));
}

bool needs_no_barrier(const struct node *call)
{
    return is_plain_barrier(call) ||
           calls_builtin(call,
                         "async_work_group_copy async_work_group_strided_copy wait_group_events");
}

/* A call that only some have reached is not made, and gives zero. */
static void hoist_call(struct machine *machine, struct node *call, struct ir *out)
{
    const unsigned collective = call->function ? BY_ANY_LANES : collective_of(call);
    struct ir *result =
        call->type->kind == TYPE_VOID ? NULL : own_variable(machine->body, call->type);
    struct ir *made =
        exchange(marker_of(machine->body, call, call->function ? ROLE_CALL : ROLE_NODE),
                 result ? result : ir_nothing());
    struct ir *may_call = collective == BY_ANY_LANES ? ir_binary(machine->at, "==", machine->chosen)
                                                     : ir_prefix("!", machine->is_split);
    struct ir *barrier = marker_of(machine->body, call, ROLE_BARRIER),
              *statement = result ? ir_assign(result, made) : made;
    if (barrier && needs_no_barrier(call))
        exchange(barrier, ir_nothing());
    if (is_plain_barrier(call))
        made = ir_cast(&void_type, made->operands[0]);
    else if (needs_no_barrier(call))
        made = ir_if(may_call, statement);
    else
        made = ir_list(rejoining(collective),
                       ir_if(may_call, ir_list(statement, rejoining(collective))));
    add_stop(machine, collective, call, made, out);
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
    ir_add(out, value ? ir_assign(value, made) : made);
}

/* Of `?:`, `&&` or `||`. */
static void hoist_choice(struct machine *machine, struct node *node, struct ir *out)
{
    struct ir *met = temporary(&bool_type),
              *arms[] = {ir_statements(IR_LIST), ir_statements(IR_LIST)};
    const bool is_or = node->kind == NODE_BINARY && *node->operation == '|';
    hoist(machine, node->children[0], out);
    note_branch(machine, node->children[0]);
    ir_add(out,
           ir_assign(met, exchange(marker_of(machine->body, node->children[0], ROLE_NODE), met)));
    for (int i = 1; i < node->count && i <= (int)COUNT_OF(arms); i++) {
        hoist(machine, node->children[i], arms[i - 1]);
        ir_add(out, ir_if(is_or || i == 2 ? ir_prefix("!", met) : met, arms[i - 1]));
    }
}

void hoist(struct machine *machine, struct node *node, struct ir *out)
{
    if (!node->collectives)
        return;
    if (node->count > 1 && condition_for(node, node->children[1])) {
        hoist_choice(machine, node, out);
        return;
    }
    int last = node->count - 1;
    while (last >= 0 && !node->children[last]->collectives)
        last--;
    for (int i = 0; i <= last; i++) {
        struct node *child = node->children[i];
        const bool is_dropped = node->kind == NODE_BINARY && *node->operation == ',';
        const bool is_operand = node->kind == NODE_BINARY || node->kind == NODE_CALL;
        hoist(machine, child, out);
        if (i < last && is_operand && child->has_effect &&
            (is_dropped || !has_provenance(child->type)))
            hoist_value(machine->body, child, !is_dropped, out);
    }
    const struct function *function = node->kind == NODE_CALL ? node->function : NULL;
    if (function && function->is_machine)
        hoist_machine_call(machine, node, out);
    else if (made_by(node))
        hoist_call(machine, node, out);
}
