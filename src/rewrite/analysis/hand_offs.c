#include "rewrite/analysis/hand_offs.h"

#include "rewrite/analysis/acquire.h"
#include "rewrite/analysis/dataflow.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/uniform.h"

/* A loop, or a function with `goto`, can lead back from a node to what stands before it. */
static const struct node *cycle_around(const struct node *node)
{
    const struct node *outermost = node;
    for (const struct node *outer = node; outer; outer = outer->parent)
        if (is_loop(outer) || (!outer->parent && node->owner->gotos.count))
            outermost = outer;
    return outermost;
}

static bool is_under_acquired_test(const struct node *node)
{
    for (; node->parent; node = node->parent)
        if (condition_for(node->parent, node) && condition_for(node->parent, node)->is_acquired)
            return true;
    return false;
}

static bool is_guarded(const struct node *node)
{
    const struct hand_offs *own = &node->owner->hand_offs;
    return own->is_guarded || (own->waits_from && node->last >= own->waits_from) ||
           is_under_acquired_test(node);
}

/* Whether its value, or its being evaluated, depends on what an atomic has read. */
static bool depends(const struct node *node)
{
    return node->is_acquired || is_guarded(node);
}

static bool has_acquired_address(const struct node *access)
{
    for (int i = 0; i < access->count; i++) {
        const struct node *part = access->children[i];
        const bool is_path = access->kind != NODE_CALL && !i &&
                             (part->kind == NODE_DECAY || part->type->kind != TYPE_POINTER);
        if (is_path ? has_acquired_address(part) : part->is_acquired)
            return true;
    }
    return false;
}

bool may_await(const struct node *access)
{
    return has_acquired_address(access) || is_guarded(access);
}

bool may_be_awaited(const struct node *access)
{
    const struct hand_offs *own = &access->owner->hand_offs;
    return own->is_followed || access->first <= own->tells_until;
}

static bool set(bool *flag, bool value)
{
    const bool changes = value && !*flag;
    *flag |= value;
    return changes;
}

static uint64_t regions_reached(const struct program *program, struct node *node)
{
    uint64_t regions = is_lvalue(node) ? regions_of_lvalue(program, node) : 0;
    for (int i = 0; node->kind == NODE_CALL && !node->function && i < node->count; i++)
        if (node->children[i]->type->kind == TYPE_POINTER)
            regions |= regions_of(program, node->children[i]);
    return regions & ~(UINT64_C(1) << CLSAN_REGION_PRIVATE);
}

static bool is_acquired(const struct program *program, struct node *node)
{
    bool found = may_acquire(program, node) || (is_lvalue(node) && is_polling(program, node)) ||
                 (node->kind == NODE_VARIABLE && node->variable->is_acquired) ||
                 (node->kind == NODE_CALL && node->function && node->function->hand_offs.returns) ||
                 regions_reached(program, node) & program->acquired_regions;
    for (int i = 0; i < node->count; i++)
        found |= node->children[i]->is_acquired;
    return found;
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    (void)program;
    return set(variable ? &variable->is_acquired : &value->owner->hand_offs.returns,
               depends(value));
}

static bool follow_store(struct program *program, struct node *node)
{
    const bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_STEP;
    if ((!assigns && node->kind != NODE_CALL) || !depends(node))
        return false;
    struct variable *variable = assigns ? root_of(node->children[0])->variable : NULL;
    const uint64_t before = program->acquired_regions;
    program->acquired_regions |= regions_reached(program, assigns ? node->children[0] : node);
    return (variable && set(&variable->is_acquired, true)) || program->acquired_regions != before;
}

static bool waits(const struct node *node)
{
    if (node->kind == NODE_CALL)
        return node->function && node->function->hand_offs.waits_from;
    if (is_loop(node))
        return loop_of(node).condition && loop_of(node).condition->is_acquired;
    return (node->kind == NODE_RETURN || target_of_jump(node)) && is_under_acquired_test(node);
}

static bool tells(const struct node *node)
{
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP)
        return node->children[0]->type->is_volatile;
    if (node->kind == NODE_CALL && node->function)
        return node->function->hand_offs.tells_until;
    return node->kind == NODE_ASSEMBLY || node->is_foreign ||
           (calls_family(node, "atom") && !calls_family(node, "atomic_load")) ||
           calls_builtin(node, "mem_fence write_mem_fence");
}

static bool at_node(struct program *program, struct node *node)
{
    struct hand_offs *own = &node->owner->hand_offs;
    bool changed = set(&node->is_acquired, is_expression(node) && is_acquired(program, node));
    changed |= follow_store(program, node);
    if (waits(node) && (!own->waits_from || cycle_around(node)->first < own->waits_from)) {
        own->waits_from = cycle_around(node)->first;
        changed = true;
    }
    if (tells(node) && cycle_around(node)->last > own->tells_until) {
        own->tells_until = cycle_around(node)->last;
        changed = true;
    }
    if (node->kind == NODE_CALL && node->function) {
        changed |= set(&node->function->hand_offs.is_guarded, is_guarded(node));
        changed |= set(&node->function->hand_offs.is_followed,
                       own->is_followed || node->last < own->tells_until ||
                           (cycle_around(node) != node && may_be_awaited(node)));
    }
    return changed;
}

void find_hand_offs(struct program *program)
{
    if (has_acquires(program) || program->has_fences)
        solve_dataflow(program, (struct dataflow){at_node, at_copy});
}
