#include "rewrite/analysis/repetition.h"

static bool repeats_in_its_function(const struct node *node)
{
    const struct function *owner = node->owner;
    while (node && !is_loop(node))
        node = node->parent;
    return node || owner->gotos.count;
}

/* A function that calls itself meets its own first answer. */
bool may_be_in_loop(const struct node *node)
{
    struct function *owner = node->owner;
    if (repeats_in_its_function(node))
        return true;
    if (!owner->has_calls_surveyed) {
        bool is_called_in_loop = false;
        owner->has_calls_surveyed = owner->is_called_in_loop = true;
        LIST_EACH (const struct node, call, owner->calls)
            is_called_in_loop |= may_be_in_loop(call);
        owner->is_called_in_loop = is_called_in_loop;
    }
    return owner->is_called_in_loop;
}

bool runs_once(const struct node *node)
{
    const struct function *owner = node->owner;
    if (repeats_in_its_function(node) || owner->calls.count + owner->is_entry != 1)
        return false;
    return owner->is_entry || runs_once(owner->calls.items[0]);
}
