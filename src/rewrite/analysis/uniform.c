#include "rewrite/analysis/uniform.h"

#include "rewrite/analysis/dataflow.h"

unsigned collective_of(const struct node *node)
{
    if (node->kind != NODE_CALL || node->function)
        return 0;
    if (calls_builtin(node, "barrier wait_group_events") || calls_family(node, "work_group_") ||
        calls_family(node, "async_work_group_"))
        return BY_GROUP;
    if (!strstr(node->name, "sub_group_") || calls_family(node, "get_"))
        return 0;
    const bool needs_all =
        calls_builtin(node, "sub_group_barrier sub_group_all sub_group_any sub_group_broadcast") ||
        calls_family(node, "sub_group_reduce_") || calls_family(node, "sub_group_scan_") ||
        calls_family(node, "intel_sub_group_block_") || ends_with(node->name, "_pipe");
    return needs_all ? BY_SUB_GROUP : BY_ANY_LANES;
}

unsigned made_by(const struct node *node)
{
    return node->kind == NODE_CALL && node->function ? node->function->collectives
                                                     : collective_of(node);
}

bool splits(enum variation variation, unsigned collectives)
{
    return (collectives & BY_GROUP && variation != SAME_IN_GROUP) ||
           (collectives & BY_SUB_GROUP && variation == VARIES);
}

struct node *target_of_jump(const struct node *node)
{
    const struct token *tokens = node->unit->tokens.at;
    if (is_form(node, FORM_GOTO))
        LIST_EACH (struct node, label, node->owner->labels)
            if (tokens_equal(&tokens[label->first], &tokens[node->first + 1]))
                return label;
    const bool breaks = is_form(node, FORM_BREAK);
    struct node *outer = breaks || is_form(node, FORM_CONTINUE) ? node->parent : NULL;
    while (outer && !is_loop(outer) && !(breaks && is_form(outer, FORM_SWITCH)))
        outer = outer->parent;
    return outer;
}

struct stretch {
    int first, last; /* tokens */
};

/* The code in which those who take a `goto` and those who do not may be apart: what lies between it
 * and its label, with all of a loop that it leaves, and all of a statement that it enters. */
static struct stretch stretch_of_goto(const struct node *jump, const struct node *label)
{
    const struct node *from = jump, *to = label;
    int first = jump->first;
    while (!holds(from->parent, label)) {
        from = from->parent;
        first = is_loop(from) ? from->first : first;
    }
    while (to != from->parent && to->parent != from->parent)
        to = to->parent;
    if (!is_form(from->parent, FORM_BLOCK))
        return (struct stretch){from->parent->first, from->parent->last};
    if (label->first < jump->first)
        return (struct stretch){to->first, from->last};
    return (struct stretch){first, to == label ? label->first - 1 : to->last};
}

static bool is_in(struct stretch stretch, const struct node *node)
{
    return node->first >= stretch.first && node->first <= stretch.last;
}

bool jumps_past(const struct node *jump, const struct node *call)
{
    const struct node *target = target_of_jump(jump);
    if (target)
        return jump->form == FORM_GOTO ? is_in(stretch_of_goto(jump, target), call)
                                       : holds(target, call);
    if (jump->kind != NODE_RETURN)
        return false;
    for (const struct node *outer = jump; outer; outer = outer->parent)
        if (is_loop(outer) && holds(outer, call))
            return true;
    LIST_EACH (const struct node, other, jump->owner->gotos)
        if (target_of_jump(other) && target_of_jump(other)->first < jump->first &&
            other->first > jump->first && jumps_past(other, call))
            return true;
    return call->first > jump->last;
}

struct node *condition_for(const struct node *outer, const struct node *inner)
{
    if (is_loop(outer))
        return inner == loop_of(outer).start ? NULL : loop_of(outer).condition;
    const bool chooses = is_form(outer, FORM_IF) || is_form(outer, FORM_SWITCH) ||
                         outer->kind == NODE_CHOICE ||
                         (outer->kind == NODE_BINARY && word_in(outer->operation, "&& ||"));
    return chooses && inner != outer->children[0] && outer->children[0]->type->kind != TYPE_VECTOR
               ? outer->children[0]
               : NULL;
}

static bool raise_to(enum variation *variation, enum variation least)
{
    const bool changes = least > *variation;
    if (changes)
        *variation = least;
    return changes;
}

enum variation divergence_at(const struct node *node, int from)
{
    enum variation most = SAME_IN_GROUP;
    LIST_EACH (const struct node, jump, node->owner->gotos) {
        const struct node *label = jump->variation ? target_of_jump(jump) : NULL;
        if (label && stretch_of_goto(jump, label).first > from &&
            is_in(stretch_of_goto(jump, label), node))
            raise_to(&most, jump->variation);
    }
    for (; node->parent && node->parent->first > from; node = node->parent) {
        const struct node *outer = node->parent;
        if (is_loop(outer) || (is_form(outer, FORM_SWITCH) && node != outer->children[0]))
            raise_to(&most, outer->variation);
        else if (condition_for(outer, node))
            raise_to(&most, outer->children[0]->variation);
    }
    return most;
}

/* Sets `*is_own` if the arguments have no part in it. */
static enum variation variation_of_builtin(const struct node *call, bool *is_own)
{
    const unsigned collective = collective_of(call);
    *is_own = true;
    if (calls_builtin(call, "get_local_id get_global_id get_local_linear_id get_global_linear_id "
                            "get_sub_group_local_id printf") ||
        calls_family(call, "atom") || strstr(call->name, "group_scan") ||
        strstr(call->name, "_pipe") || strstr(call->name, "_block_read") ||
        collective == BY_ANY_LANES || call->is_foreign ||
        (calls_family(call, "get_sub_group_") && ends_with(call->name, "_mask")))
        return VARIES;
    if (collective == BY_SUB_GROUP || calls_builtin(call, "get_sub_group_id get_sub_group_size"))
        return SAME_IN_SUB_GROUP;
    *is_own = collective;
    return SAME_IN_GROUP;
}

static enum variation variation_of(const struct node *node)
{
    const bool is_volatile = node->type->is_volatile && node->type->space != SPACE_PRIVATE;
    if (node->kind == NODE_VARIABLE)
        return is_volatile ? VARIES : node->variable->variation;
    if (is_loop(node))
        return loop_of(node).condition ? loop_of(node).condition->variation : SAME_IN_GROUP;
    if (is_form(node, FORM_SWITCH))
        return node->children[0]->variation;
    if (is_form(node, FORM_GOTO))
        return divergence_at(node, -1);
    if (!is_expression(node))
        return SAME_IN_GROUP;
    if (node->kind == NODE_CALL && node->function)
        return node->function->variation;
    if (node->form == FORM_STATEMENT_EXPRESSION || (is_lvalue(node) && is_volatile))
        return VARIES;
    bool is_own = false;
    enum variation most =
        node->kind == NODE_CALL ? variation_of_builtin(node, &is_own) : SAME_IN_GROUP;
    for (int i = 0; i < node->count && !is_own; i++) {
        const struct type *type = node->children[i]->type;
        const bool reads_own =
            type->kind == TYPE_POINTER &&
            (node->kind == NODE_CALL || root_of((struct node *)node) == node) &&
            (is_lvalue(node) || node->kind == NODE_CALL) &&
            (type->element->space == SPACE_PRIVATE || type->element->space == SPACE_GENERIC);
        raise_to(&most, reads_own ? VARIES : node->children[i]->variation);
    }
    return most;
}

static bool raise_variable(struct variable *variable, enum variation least)
{
    return variable->region & CLSAN_PRIVATE_REGIONS && raise_to(&variable->variation, least);
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    (void)program;
    if (variable)
        return raise_variable(variable, value->variation);
    const bool changed = raise_to(&value->owner->variation, value->variation);
    return raise_to(&value->owner->variation, divergence_at(value->parent, -1)) || changed;
}

static bool add(unsigned *collectives, unsigned more)
{
    const bool changes = more & ~*collectives;
    *collectives |= more;
    return changes;
}

static bool at_node(struct program *program, struct node *node)
{
    bool changed = raise_to(&node->variation, variation_of(node));
    (void)program;
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP) {
        struct variable *variable = root_of(node->children[0])->variable;
        if (variable && variable->variation != VARIES) {
            changed |= raise_variable(variable, node->variation);
            changed |= raise_variable(variable, divergence_at(node, variable->token));
        }
    } else if (is_form(node, FORM_BREAK) || is_form(node, FORM_CONTINUE)) {
        struct node *target = target_of_jump(node);
        changed |= raise_to(&target->variation, divergence_at(node, target->first));
    }
    changed |= add(&node->collectives, made_by(node));
    return add(node->parent ? &node->parent->collectives : &node->owner->collectives,
               node->collectives) ||
           changed;
}

void find_uniformity(struct program *program)
{
    LIST_EACH (struct variable, variable, program->variables)
        if (variable->region >> CLSAN_REGION_ESCAPED == 1 || variable->is_in_assembly)
            variable->variation = VARIES;
    solve_dataflow(program, (struct dataflow){at_node, at_copy});
}
