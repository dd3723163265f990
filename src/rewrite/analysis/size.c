#include "rewrite/analysis/size.h"

static size_t nodes_in(const struct function *function, size_t limit)
{
    size_t count = function->nodes.count;
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function && count <= limit)
            count += nodes_in(node->function, limit - count);
    return count;
}

bool is_larger_than(const struct function *function, size_t limit)
{
    return nodes_in(function, limit) > limit;
}

/* Its own variables, two values of its widest vector, and its dearest chain of calls. */
static long long words_in(const struct function *function, struct map *known)
{
    void **slot = slot_at(known, function);
    if (*slot)
        return *(long long *)*slot;
    long long *words = *slot = NEW(long long), bytes = 0, widest = 0, deepest = 0;
    LIST_EACH (const struct variable, variable, function->locals)
        if (variable->type->space == SPACE_PRIVATE && !variable->is_parameter)
            bytes += variable->type->size;
    LIST_EACH (const struct node, node, function->nodes) {
        const long long below =
            node->kind == NODE_CALL && node->function ? words_in(node->function, known) : 0;
        deepest = below > deepest ? below : deepest;
        if (node->type->kind == TYPE_VECTOR && node->type->size > widest)
            widest = node->type->size;
    }
    return *words = (bytes + 2 * widest) / 4 + deepest;
}

long long private_words(const struct function *kernel)
{
    return words_in(kernel, &(struct map){0});
}
