#include "rewrite/analysis/uniform.h"

#include "rewrite/analysis/dataflow.h"

bool is_group_call(const struct node *node)
{
    return calls_builtin(node, "barrier wait_group_events") || calls_family(node, "work_group_") ||
           calls_family(node, "async_work_group_");
}

struct node *target_of_jump(const struct node *node)
{
    const bool breaks = is_form(node, FORM_BREAK);
    struct node *outer = breaks || is_form(node, FORM_CONTINUE) ? node->parent : NULL;
    while (outer && !is_loop(outer) && !(breaks && is_form(outer, FORM_SWITCH)))
        outer = outer->parent;
    return outer;
}

/* Whether `outer` lets only some of the work-items that reach it go on to its child `inner`. */
static bool diverges_before(const struct node *outer, const struct node *inner)
{
    if (is_loop(outer) || is_form(outer, FORM_SWITCH))
        return outer->is_varying;
    const bool chooses = is_form(outer, FORM_IF) || outer->kind == NODE_CHOICE ||
                         (outer->kind == NODE_BINARY && word_in(outer->operation, "&& ||"));
    return chooses && inner != outer->children[0] && outer->children[0]->is_varying;
}

/* Looks at the statements around `node` that start after the token `from`. */
static bool is_divergent(const struct node *node, int from)
{
    for (; node->parent && node->parent->first > from; node = node->parent)
        if (diverges_before(node->parent, node))
            return true;
    return false;
}

static bool varies_by_itself(const struct node *call)
{
    return calls_builtin(
               call,
               "get_local_id get_global_id get_local_linear_id get_global_linear_id printf") ||
           calls_family(call, "atom") || calls_family(call, "work_group_scan") ||
           strstr(call->name, "sub_group") || strstr(call->name, "_pipe");
}

static bool varies(const struct node *node)
{
    if (node->kind == NODE_VARIABLE)
        return node->variable->is_varying ||
               (node->type->is_volatile && node->type->space != SPACE_PRIVATE);
    if (is_loop(node))
        return loop_of(node).condition && loop_of(node).condition->is_varying;
    if (is_form(node, FORM_SWITCH))
        return node->children[0]->is_varying;
    if (!is_expression(node))
        return false;
    if (node->kind == NODE_CALL && node->function)
        return node->function->is_varying;
    if (node->kind == NODE_CALL && (varies_by_itself(node) || is_group_call(node)))
        return varies_by_itself(node);
    for (int i = 0; i < node->count; i++) {
        const struct type *type = node->children[i]->type;
        const bool reads_own =
            type->kind == TYPE_POINTER &&
            (node->kind == NODE_CALL || root_of((struct node *)node) == node) &&
            (is_lvalue(node) || node->kind == NODE_CALL) &&
            (type->element->space == SPACE_PRIVATE || type->element->space == SPACE_GENERIC);
        if (node->children[i]->is_varying || reads_own)
            return true;
    }
    return is_lvalue(node) && node->type->is_volatile && node->type->space != SPACE_PRIVATE;
}

static bool set(bool *flag, bool value)
{
    const bool changes = value && !*flag;
    *flag |= value;
    return changes;
}

static bool set_variable(struct variable *variable, bool value)
{
    return variable->region & CLSAN_PRIVATE_REGIONS && set(&variable->is_varying, value);
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    (void)program;
    if (variable)
        return set_variable(variable, value->is_varying);
    return set(&value->owner->is_varying, value->is_varying || value->owner->has_divergent_goto ||
                                              is_divergent(value->parent, -1));
}

/* What lies between a `goto` and its label is not looked into. */
static bool at_node(struct program *program, struct node *node)
{
    struct function *function = node->owner;
    struct node *target = target_of_jump(node);
    bool changed = set(&node->is_varying, varies(node));
    (void)program;
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP) {
        struct variable *variable = root_of(node->children[0])->variable;
        if (variable && !variable->is_varying)
            changed |= set_variable(variable, node->is_varying || function->has_divergent_goto ||
                                                  is_divergent(node, variable->token));
    } else if (target) {
        changed |= set(&target->is_varying, is_divergent(node, target->first));
    } else if (node->form == FORM_GOTO) {
        changed |= set(&function->has_divergent_goto, is_divergent(node, -1));
    }
    changed |= set(&node->has_group_call,
                   is_group_call(node) || (node->kind == NODE_CALL && node->function &&
                                           node->function->has_group_call));
    return changed | set(node->parent ? &node->parent->has_group_call : &function->has_group_call,
                         node->has_group_call);
}

/* Whether a group call can come after a node. */
static bool precedes_group_call(const struct node *node)
{
    for (; node->parent; node = node->parent) {
        if (is_loop(node->parent) && node->parent->has_group_call)
            return true;
        for (int i = node->parent->count - 1; node->parent->children[i] != node; i--)
            if (node->parent->children[i]->has_group_call)
                return true;
    }
    return false;
}

bool may_diverge(const struct node *statement)
{
    if (statement->kind == NODE_CALL && statement->has_group_call && is_divergent(statement, -1))
        return true;
    if (statement->kind == NODE_RETURN || is_form(statement, FORM_GOTO))
        return is_divergent(statement, -1) && precedes_group_call(statement);
    for (int i = 0; i < statement->count; i++)
        if (may_diverge(statement->children[i]))
            return true;
    return false;
}

static void put_in_lockstep(struct function *function)
{
    if (!function->has_group_call || !set(&function->is_in_lockstep, true))
        return;
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function)
            put_in_lockstep(node->function);
}

void find_uniformity(struct program *program)
{
    LIST_EACH (struct variable, variable, program->variables)
        variable->is_varying =
            variable->region >> CLSAN_REGION_ESCAPED == 1 || variable->is_in_assembly;
    solve_dataflow(program, (struct dataflow){at_node, at_copy});
    LIST_EACH (struct function, function, program->reached)
        if (may_diverge(function->body))
            put_in_lockstep(function);
}
