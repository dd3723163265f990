#include "rewrite/analysis/acquire.h"

#include "rewrite/analysis/pointers.h"

static bool is_swap(const struct node *node)
{
    return calls_builtin(node, "atomic_cmpxchg atom_cmpxchg") ||
           calls_family(node, "atomic_compare_exchange");
}

void find_swaps_and_fences(struct program *program)
{
    LIST_EACH (const struct node, node, program->nodes) {
        program->has_fences |=
            calls_builtin(node, "mem_fence read_mem_fence write_mem_fence atomic_work_item_fence");
        if (is_swap(node) && node->count > 2 && node->children[0]->type->kind == TYPE_POINTER)
            list_add(&node->owner->swaps, node);
    }
}

/* Of the orders and then the scope, which end a call: the one at `index`, in Clang's numbers; or
 * -1. */
static long long enum_argument(const struct node *call, int index)
{
    long long value = -1;
    for (int i = 1; i < call->count; i++)
        if (call->children[i]->type->is_enum && !index--)
            constant_value(call->children[i], &value);
    return value;
}

/* The atomics of OpenCL C 2.0 order memory unless they are told not to. A second order is for a
 * compare-and-exchange that fails. */
static bool orders_memory(const struct node *call)
{
    enum { RELAXED };
    return call->children[0]->type->element->kind == TYPE_ATOMIC &&
           enum_argument(call, 0) != RELAXED;
}

bool has_narrow_scope(const struct node *call)
{
    enum { WORK_GROUP = 1, SUB_GROUP = 4 };
    const long long scope = enum_argument(call, is_swap(call) ? 2 : 1);
    return scope == WORK_GROUP || scope == SUB_GROUP;
}

/* Whether a value is tested for being one certain number, as a lock or a last ticket is. */
static bool is_tested(const struct node *value, bool follows_variables)
{
    const struct node *user = value->parent;
    if (user->kind == NODE_PARENTHESES || user->kind == NODE_CAST)
        return is_tested(user, follows_variables);
    if (user->kind == NODE_STATEMENT)
        return is_loop(user) || is_form(user, FORM_IF);
    if (user->kind != NODE_DECLARATION && user->kind != NODE_ASSIGN)
        return user->operation && word_in(user->operation, "== != !");
    const struct variable *variable =
        user->kind == NODE_ASSIGN ? root_of(user->children[0])->variable : user->variable;
    for (size_t i = 0; variable && follows_variables && i < variable->uses.count; i++)
        if (is_tested(variable->uses.items[i], false))
            return true;
    return false;
}

static bool is_in_loop_test(const struct node *node)
{
    while (node->parent && node->parent->kind != NODE_STATEMENT)
        node = node->parent;
    return is_loop(node->parent) && loop_of(node->parent).condition == node;
}

bool may_acquire(const struct program *program, const struct node *call)
{
    long long guess;
    if (!calls_family(call, "atom") || !call->count ||
        call->children[0]->type->kind != TYPE_POINTER || call->type->kind == TYPE_VOID ||
        is_discarded(call))
        return false;
    if (program->has_fences || orders_memory(call))
        return true;
    if (is_swap(call))
        return call->count > 2 && constant_value(call->children[1], &guess);
    return is_tested(call, true) || is_in_loop_test(call);
}

bool has_acquires(const struct program *program)
{
    LIST_EACH (const struct node, node, program->nodes)
        if (may_acquire(program, node))
            return true;
    return false;
}

bool is_polling(const struct program *program, const struct node *read)
{
    return program->has_fences && read->type->is_volatile && is_in_loop_test(read);
}

bool is_like_atomic_load(const struct program *program, const struct node *read, uint64_t regions)
{
    LIST_EACH (const struct node, swap, read->owner->swaps) {
        const struct node *loop = swap;
        while (loop && !is_loop(loop))
            loop = loop->parent;
        if (loop && read->first <= loop->last && regions & regions_of(program, swap->children[0]))
            return true;
    }
    return is_polling(program, read);
}
