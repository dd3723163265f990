#include "rewrite/analysis/dependence.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/uniform.h"

#define ESCAPED ((uint64_t)1 << CLSAN_REGION_ESCAPED)

static bool add(uint64_t *set, uint64_t more)
{
    const bool changes = more & ~*set;
    *set |= more;
    return changes;
}

/* Of the branches that lead to a node from the token `from`. */
static uint64_t control_from(const struct dependences *all, const struct node *node, int from)
{
    uint64_t set = 0;
    LIST_EACH (const struct node, jump, node->owner->gotos)
        set |= all->of_node[jump->index];
    for (; node->parent && node->parent->first > from; node = node->parent) {
        const struct node *outer = node->parent, *condition = condition_for(outer, node);
        if (condition)
            set |= all->of_node[condition->index];
        if (is_loop(outer) || is_form(outer, FORM_SWITCH))
            set |= all->of_node[outer->index];
    }
    return set;
}

uint64_t control_of(const struct dependences *dependences, const struct node *node)
{
    return control_from(dependences, node, -1) |
           dependences->of_function[node->owner->index].control;
}

static uint64_t round_of(const struct node *node)
{
    const bool has_gotos = node->owner->gotos.count;
    while (node && !is_loop(node))
        node = node->parent;
    return node || has_gotos ? DEPENDS_ON_ROUND : 0;
}

/* Variables in global memory may have been changed by any launch. */
static uint64_t contents_of(const struct dependences *all, uint64_t regions)
{
    const uint64_t local = all->program->regions[SPACE_LOCAL];
    const uint64_t global = regions & ~local & ~CLSAN_PRIVATE_REGIONS;
    return (global & DEPENDS_ON_ARGUMENTS) |
           (global & ~DEPENDS_ON_ARGUMENTS ? DEPENDS_ON_CHANCE : 0) |
           (regions & local ? all->local | DEPENDS_ON_LOCAL | DEPENDS_ON_GROUPS : 0) |
           (regions & ESCAPED ? all->escaped : 0);
}

static bool store(struct dependences *all, const struct node *node, uint64_t regions, uint64_t set)
{
    set |= control_of(all, node) | DEPENDS_ON_ROUND;
    const bool changed = regions & all->program->regions[SPACE_LOCAL] && add(&all->local, set);
    return (regions & ESCAPED && add(&all->escaped, set)) || changed;
}

static uint64_t of_builtin(const struct dependences *all, struct node *call)
{
    uint64_t set = 0;
    if (call->is_foreign || calls_family(call, "atom") || calls_family(call, "clock_") ||
        strstr(call->name, "sub_group") || strstr(call->name, "_pipe"))
        set |= DEPENDS_ON_CHANCE;
    if (collective_of(call) || strstr(call->name, "_local_") ||
        calls_builtin(call, "get_group_id get_num_groups"))
        set |= DEPENDS_ON_GROUPS;
    for (int i = 0; i < call->count; i++) {
        if (call->children[i]->type->kind == TYPE_POINTER)
            set |= contents_of(all, regions_of(all->program, call->children[i]));
        if (call->children[i]->type->kind == TYPE_IMAGE && calls_family(call, "read_image"))
            set |= contents_of(all, regions_of_image(call->children[i]));
    }
    return set;
}

static bool is_only_pointed_at(const struct node *lvalue)
{
    const struct node *outer = lvalue->parent;
    if (outer->kind == NODE_ADDRESS || outer->kind == NODE_DECAY)
        return true;
    return is_lvalue(outer) && outer->children[0] == lvalue && lvalue->type->kind != TYPE_POINTER &&
           is_only_pointed_at(outer);
}

static uint64_t of_value(const struct dependences *all, struct node *node)
{
    uint64_t set = 0;
    if (node->kind == NODE_CALL && node->function)
        return all->of_function[node->function->index].result;
    if (node->form == FORM_GOTO)
        return control_from(all, node, -1);
    if (node->form == FORM_STATEMENT_EXPRESSION)
        return DEPENDS_ON_CHANCE;
    if (!is_expression(node) && node->kind != NODE_DECLARATION && node->kind != NODE_RETURN)
        return 0;
    for (int i = 0; i < node->count; i++)
        set |= all->of_node[node->children[i]->index];
    if (node->kind == NODE_CALL)
        set |= of_builtin(all, node);
    if (node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER && !node->type->is_bool &&
        node->count && node->children[0]->type->kind == TYPE_POINTER)
        set |= DEPENDS_ON_CHANCE;
    if (is_lvalue(node) && !is_only_pointed_at(node)) {
        const struct variable *variable = root_of(node)->variable;
        set |= variable ? all->of_variable[variable->number]
                        : contents_of(all, regions_of_lvalue(all->program, node));
    }
    return set;
}

static bool assign(struct dependences *all, const struct node *node,
                   const struct variable *variable, uint64_t set)
{
    const bool changed = store(all, node, variable->region, set);
    return add(&all->of_variable[variable->number], set) || changed;
}

static bool at_call(struct dependences *all, struct node *node)
{
    const struct function *callee = node->function;
    bool changed = false;
    for (int i = 0; i < node->count; i++) {
        struct node *argument = node->children[i];
        if (callee && (size_t)i < callee->parameters.count)
            changed |= assign(all, node, callee->parameters.items[i],
                              all->of_node[argument->index] |
                                  (callee->calls.count > 1 ? DEPENDS_ON_ROUND : 0));
        else if (argument->type->kind == TYPE_POINTER && !argument->type->element->is_const)
            changed |=
                store(all, node, regions_of(all->program, argument), all->of_node[node->index]);
    }
    return (callee && add(&all->of_function[callee->index].control, control_of(all, node))) ||
           changed;
}

/* A work-item that leaves the kernel has no later values, so that jump changes none. */
static bool at_node(struct dependences *all, struct node *node)
{
    struct function_dependences *own = &all->of_function[node->owner->index];
    bool changed = add(&all->of_node[node->index], of_value(all, node));
    const uint64_t set = all->of_node[node->index];
    if (node->kind == NODE_DECLARATION && node->count) {
        changed |= assign(all, node, node->variable, set);
    } else if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP) {
        const struct variable *variable = root_of(node->children[0])->variable;
        changed |= variable
                       ? assign(all, node, variable,
                                set | control_from(all, node, variable->token) | round_of(node))
                       : store(all, node, regions_of_lvalue(all->program, node->children[0]), set);
    } else if (node->kind == NODE_CALL) {
        changed |= at_call(all, node);
    } else if (node->kind == NODE_RETURN && node->owner->calls.count) {
        changed |= add(&own->result, set | control_from(all, node, -1));
        changed |= add(&own->control, control_from(all, node, -1));
    } else if (is_form(node, FORM_BREAK) || is_form(node, FORM_CONTINUE)) {
        const struct node *target = target_of_jump(node);
        changed |= add(&all->of_node[target->index], control_from(all, node, target->first));
    }
    return changed;
}

struct dependences find_dependences(const struct program *program)
{
    struct dependences all = {program,
                              arena_array(program->indexed.count, sizeof(uint64_t)),
                              arena_array(program->variables.count, sizeof(uint64_t)),
                              arena_array(program->reached.count, sizeof *all.of_function),
                              0,
                              0};
    LIST_EACH (const struct variable, variable, program->variables) {
        uint64_t *set = &all.of_variable[variable->number];
        *set =
            (variable->is_in_assembly ? DEPENDS_ON_CHANCE : 0) |
            (variable->type->space == SPACE_PRIVATE && may_start_unset(variable) ? DEPENDS_ON_UNSET
                                                                                 : 0);
        all.escaped |= variable->region & ESCAPED ? *set : 0;
    }
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (struct node, node, program->indexed)
            changed |= at_node(&all, node);
        LIST_EACH (const struct variable, variable, program->variables)
            changed |= add(&all.of_variable[variable->number], contents_of(&all, variable->region));
    }
    return all;
}
