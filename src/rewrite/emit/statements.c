#include "rewrite/emit/statements.h"

#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/lockstep.h"
#include "rewrite/emit/marks.h"
#include "rewrite/emit/pointers.h"
#include "rewrite/emit/shadow.h"

#include <string.h>

/* A declaration or a `return` that hands a pointer's origin on to `origin`. */
static const char *handing_on(struct frame *frame, struct node *node, const char *origin)
{
    struct node *value = node->children[0];
    while (value->cursor.kind == CXCursor_InitListExpr && value->count)
        value = value->children[0];
    if (value->cursor.kind == CXCursor_InitListExpr)
        return NULL;
    struct text steps = {0};
    const struct pointer pointer = pointer_of(frame, &steps, value);
    add_step(&steps, "$copy(%s, %s)", origin, pointer.origin);
    return replacing(frame, node, value, sequence(&steps, pointer.text));
}

/* The same for a mark. */
static const char *marking_on(struct frame *frame, struct node *node)
{
    struct text steps = {0};
    const struct carried value = carry(frame, &steps, node->children[0]);
    add_step(&steps, "%s",
             node->variable ? marking(frame, node->variable, value.mark)
                            : code("$here->mark = %s", value.mark));
    return replacing(frame, node, node->children[0], sequence(&steps, value.text));
}

static const char *checked_declarator(struct frame *frame, struct node *node)
{
    if (!node->count)
        return NULL;
    if (has_shadow(node->variable))
        return handing_on(frame, node, shadow_of(frame, node->variable));
    const bool has_one_value =
        node->type->kind != TYPE_ARRAY && node->children[0]->cursor.kind != CXCursor_InitListExpr;
    return node->variable->taint && has_one_value ? marking_on(frame, node) : NULL;
}

/* A variable in a loop is unset again each time round. */
static const char *checked_declaration(struct frame *frame, struct node *node)
{
    const struct node *loop = node->parent;
    struct text text = {0};
    while (loop && !is_loop(loop))
        loop = loop->parent;
    if (!loop || !is_statement(node->parent, CXCursor_CompoundStmt))
        return NULL;
    for (int i = 0; i < node->count; i++)
        if (node->children[i]->variable && node->children[i]->variable->taint)
            text_format(&text, "%s; ", declaring(frame, node->children[i]->variable));
    splice(frame, node, &text);
    return arena_keep(&text).bytes;
}

static const char *checked_jump(struct frame *frame, struct node *node)
{
    const char *plain = NULL;
    if (node->count && frame->function->result->kind == TYPE_POINTER)
        plain = handing_on(frame, node, code("$result"));
    else if (node->count && frame->function->taint)
        plain = marking_on(frame, node);
    if (!plain) {
        struct text text = {0};
        splice(frame, node, &text);
        plain = arena_keep(&text).bytes;
    }
    const char *sleeping = jump_in_lockstep(frame, node, plain);
    if (sleeping)
        return sleeping;
    if (node->kind == NODE_RETURN && frame->is_launched &&
        frame->twin->program->checks & GROUP_SYNC)
        return code("do { %s; $finish($here); return; } while (0)", plain + strlen("return"));
    return plain;
}

const char *checked_statement(struct frame *frame, struct node *node)
{
    if (node->kind == NODE_DECLARATION)
        return checked_declarator(frame, node);
    if (is_statement(node, CXCursor_DeclStmt))
        return checked_declaration(frame, node);
    return node->kind == NODE_RETURN || target_of_jump(node) ? checked_jump(frame, node) : NULL;
}

static const char *trips_of(struct frame *frame, const struct node *loop)
{
    return lasting(frame, code("trips %d", loop->first), "ulong", " = 0", NULL);
}

static void restart_loops(struct frame *frame, const struct node *node, struct text *steps)
{
    if (is_loop(node))
        add_step(steps, "%s = 0", trips_of(frame, node));
    for (int i = 0; i < node->count && node->kind == NODE_STATEMENT && !is_loop(node); i++)
        restart_loops(frame, node->children[i], steps);
}

/* A loop that holds a barrier is named, and not left: its work-items would see the order to stop in
 * different rounds. */
const char *before_statement(struct frame *frame, const struct node *node)
{
    const struct node *loop = node->parent;
    if (!(frame->twin->program->checks & REWRITE_STOPPABLE) || !is_loop(loop) ||
        loop_of(loop, frame->unit).body != node)
        return "";
    struct node head = *loop;
    struct text steps = {0};
    head.last = node->first - 1;
    restart_loops(frame, node, &steps);
    const unsigned site = add_site(frame->twin, frame->unit, &head, json_object());
    const char *test =
        sequence(&steps, code("$is_stopped($here, %u, &%s)", site, trips_of(frame, loop)));
    return code("if (%s && %d) break; else ", test, !frame->function->gathers);
}
