#include "rewrite/checks/unset/masks.h"

#include "rewrite/analysis/taint.h"

struct ir *mask_of_lanes(struct ir *mask, struct lanes lanes, bool is_reversed)
{
    struct ir *all = ir_binary(mask, "&", ir_prefix("~", ir_device("CLSAN_CELLS")));
    for (int i = 0; i < lanes.count; i++) {
        struct ir *bit = ir_binary(ir_binary(mask, ">>", is_reversed ? i : lanes.from[i]), "&", 1);
        all = ir_binary(all, "|", ir_binary(bit, "<<", is_reversed ? lanes.from[i] : i));
    }
    return all;
}

struct ir *mask_of(struct body *body, struct node *node)
{
    if (!node->taint)
        return ir_bits(0);
    if (node->kind == NODE_PARENTHESES || node->kind == NODE_BINARY || node->kind == NODE_ASSIGN)
        return mask_of(body, node->children[node->count - 1]);
    if (node->kind == NODE_LANES && !is_lvalue(node))
        return mask_of_lanes(mask_of(body, node->children[0]),
                             lanes_named(node->name, node->children[0]->type->length), false);
    if (keeps_cells(node)) {
        struct ir *from = mask_of(body, node->children[0]);
        if (cells_of(node->children[0]->type) == cells_of(node->type))
            return from;
        return ir_choice(ir_binary(from, "&", 1), ir_binary(from, "|", cells_of(node->type)), 0);
    }
    struct ir **slot = body_slot(body, "init mask", node);
    return *slot = *slot ? *slot : temporary(&ulong_type);
}

/* The built-ins that only move or choose among their operands. Halves are converted on
 * their way. */
static bool is_moved_by(const struct node *call, const struct node *operand)
{
    const bool is_first = operand == call->children[0],
               is_last = operand == call->children[call->count - 1];
    if (calls_builtin(call, "select bitselect shuffle shuffle2"))
        return !is_last;
    if (calls_family(call, "write_image"))
        return is_last;
    if (calls_family(call, "vstore"))
        return is_first && !strstr(call->name, "half");
    return calls_family(call, "as_") ||
           (is_first && (strstr(call->name, "_broadcast") || strstr(call->name, "_shuffle")));
}

bool is_used(const struct node *node)
{
    if (node->type->kind == TYPE_RECORD || is_discarded(node))
        return false;
    while (node->parent->kind == NODE_PARENTHESES || keeps_cells(node->parent))
        node = node->parent;
    const struct node *user = node->parent;
    switch (user->kind) {
    case NODE_CALL:
        return !user->function && !is_moved_by(user, node);
    case NODE_LANE:
    case NODE_LANES:
        return node != user->children[0];
    case NODE_CHOICE:
        return node == user->children[0];
    case NODE_ASSIGN:
        return *user->operation;
    case NODE_BINARY:
        return *user->operation != ',';
    case NODE_RETURN:
    case NODE_DECLARATION:
    case NODE_UNNAMED:
        return false;
    default:
        return user->form != FORM_INITIALIZERS && user->form != FORM_DESIGNATED;
    }
}
