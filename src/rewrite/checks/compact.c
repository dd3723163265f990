#include "rewrite/checks/compact.h"

#include "protocol/rewriting.h"

static bool may_be_in_loop(struct body *body, const struct node *node)
{
    const struct function *owner = node->owner;
    while (node && !is_loop(node))
        node = node->parent;
    if (node || owner->gotos.count)
        return true;
    struct ir **slot = body_slot(body, "is called in a loop", owner);
    if (*slot)
        return (*slot)->kind == IR_LIST;
    *slot = ir_statements(IR_LIST);
    LIST_EACH (const struct node, call, owner->calls)
        if (may_be_in_loop(body, call))
            return true;
    *body_slot(body, "is called in a loop", owner) = ir_nothing();
    return false;
}

bool may_be_compact(struct body *body, const struct node *node)
{
    return body->twin->program->checks & REWRITE_FOR_CPU && !may_be_in_loop(body, node);
}
