#include "rewrite/emit/marks.h"

#include "rewrite/analysis/taint.h"
#include "rewrite/builtins/builtins.h"
#include "rewrite/emit/access.h"
#include "rewrite/emit/calls.h"
#include "rewrite/emit/expression.h"

#include <string.h>

const char *temporary_mark(struct frame *frame)
{
    static const struct type mark = {.kind = TYPE_INTEGER, .name = "ulong", .size = 8, .align = 8};
    return temporary(frame, &mark);
}

const char *lanes_mark(const char *mark, struct lanes lanes, bool is_reversed)
{
    struct text text = {0};
    add_code(&text, "((%s & ~@CELLS)", mark);
    for (int i = 0; i < lanes.count; i++)
        text_format(&text, " | (%s >> %d & 1) << %d", mark, is_reversed ? i : lanes.from[i],
                    is_reversed ? lanes.from[i] : i);
    text_add(&text, ")");
    return arena_keep(&text).bytes;
}

const char *using(struct frame *frame, const struct node *node, uint64_t taint, const char *mark)
{
    const unsigned site =
        add_site(frame->twin, frame->unit, node,
                 json_pack("{so sI}", "value", shown_text(frame->unit, node), "lanes",
                           node->type->kind == TYPE_VECTOR ? node->type->length : 1));
    return code("@USE(%#lxul, %u, %s)", taint, site, mark);
}

/* The value of a node whose `inner` nodes are settled, which they then no longer are. */
static const char *reassembled(struct frame *frame, struct text *steps, struct node *node,
                               const struct node *inner)
{
    struct text text = {0};
    splice(frame, node, &text);
    for (int i = 0; i < inner->count; i++)
        inner->children[i]->settled = NULL;
    return keep(frame, steps, node->type, code("(%s)", arena_keep(&text).bytes));
}

static struct carried converted(struct frame *frame, struct text *steps, struct node *node)
{
    struct node *child = node->children[0];
    const struct carried from = carry(frame, steps, child);
    if (node->is_implicit && strcmp(spell(node->type, ""), spell(child->type, "")) == 0)
        return from;
    child->settled = from.text;
    const char *text = reassembled(frame, steps, node, node);
    if (node->kind == NODE_LANES)
        return (struct carried){
            text, lanes_mark(from.mark, lanes_named(node->name, child->type->length), false)};
    if (cells_of(child->type) == cells_of(node->type))
        return (struct carried){text, from.mark};
    return (struct carried){
        text, code("(%s & 1 ? %s | %#lx : 0)", from.mark, from.mark, cells_of(node->type))};
}

static struct carried assembled(struct frame *frame, struct text *steps, struct node *node,
                                const char *mark)
{
    const struct node *parts = literal_parts(node);
    int lane = 0;
    add_step(steps, "%s = 0", mark);
    for (int i = 0; i < parts->count; i++) {
        struct node *part = parts->children[i];
        const struct carried from = carry(frame, steps, part);
        if (part->taint)
            add_step(steps, "%s = @JOINED(%s, %s, %d)", mark, mark, from.mark, lane);
        lane += __builtin_popcountl(cells_of(part->type));
        part->settled = from.text;
    }
    return (struct carried){reassembled(frame, steps, node, parts), mark};
}

static struct carried chosen(struct frame *frame, struct text *steps, const struct node *node,
                             const char *mark)
{
    const char *condition = value_of(frame, node->children[0]), *arms[2];
    for (int i = 0; i < 2; i++) {
        struct text arm = {0};
        const struct carried from = carry(frame, &arm, node->children[i + 1]);
        add_step(&arm, "%s = %s", mark, from.mark);
        arms[i] = sequence(&arm, from.text);
    }
    return (struct carried){
        keep(frame, steps, node->type, code("%s ? %s : %s", condition, arms[0], arms[1])), mark};
}

struct carried carry(struct frame *frame, struct text *steps, struct node *node)
{
    if (!node->taint || node->settled)
        return (struct carried){settle(frame, steps, node), "0ul"};
    if (node->kind == NODE_PARENTHESES)
        return carry(frame, steps, node->children[0]);
    if (node->kind == NODE_BINARY) {
        add_step(steps, "%s", value_of(frame, node->children[0]));
        return carry(frame, steps, node->children[1]);
    }
    if (keeps_cells(node) || (node->kind == NODE_LANES && !is_lvalue(node)))
        return converted(frame, steps, node);
    const char *mark = temporary_mark(frame), *value;
    if (node->kind == NODE_CHOICE)
        return chosen(frame, steps, node, mark);
    if (literal_parts(node))
        return assembled(frame, steps, node, mark);
    if (node->kind == NODE_ASSIGN)
        value = checked_update(frame, node, mark);
    else if (node->kind != NODE_CALL)
        value = checked_load(frame, node, mark);
    else
        value = node->function ? checked_call(frame, node, NULL)
                               : checked_vector_load(frame, node, mark);
    value = keep(frame, steps, node->type, value);
    if (node->function)
        add_step(steps, "%s = $here->mark", mark);
    return (struct carried){value, mark};
}

/* The built-ins that only move or choose among their operands. */
static bool is_moved_by(const struct node *call, const struct node *operand)
{
    if (calls_builtin(call, "select bitselect shuffle shuffle2"))
        return operand != call->children[call->count - 1];
    if (calls_family(call, "write_image"))
        return operand == call->children[call->count - 1];
    return calls_family(call, "as_") ||
           (operand == call->children[0] &&
            (strstr(call->name, "_broadcast") || strstr(call->name, "_shuffle")));
}

static bool is_used(const struct node *node, const struct unit *unit)
{
    if (node->type->kind == TYPE_RECORD || is_discarded(node, unit))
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
    case NODE_DECLARATION:
    case NODE_UNNAMED:
        return false;
    default:
        return user->cursor.kind != CXCursor_InitListExpr &&
               !(user->kind == NODE_OTHER && user->cursor.kind == CXCursor_UnexposedExpr);
    }
}

const char *tainted_value(struct frame *frame, struct node *node)
{
    struct text steps = {0};
    const struct carried value = carry(frame, &steps, node);
    if (is_used(node, frame->unit))
        add_step(&steps, "%s", using(frame, node, node->taint, value.mark));
    return sequence(&steps, value.text);
}
