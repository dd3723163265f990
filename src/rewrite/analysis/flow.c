#include "rewrite/analysis/flow.h"

#include <string.h>

bool is_switch_body(const struct node *node)
{
    return is_form(node, FORM_BLOCK) && is_form(node->parent, FORM_SWITCH);
}

/* Assembly can assign to a variable too. */
bool has_plain_flow(struct function *function)
{
    if (!function->is_flow_known) {
        function->is_flow_known = true;
        LIST_EACH (const struct node, node, function->nodes)
            function->has_jumps |= node->kind == NODE_ASSEMBLY || is_form(node, FORM_LABEL) ||
                                   (is_form(node, FORM_CASE) && !is_form(node->parent, FORM_CASE) &&
                                    !is_switch_body(node->parent));
    }
    return !function->has_jumps;
}

bool certain_initial(const struct variable *variable)
{
    const struct node *block = variable->initial;
    while (block && !is_form(block, FORM_BLOCK))
        block = block->parent;
    return block && !is_switch_body(block);
}

int parameter_index_of(const struct variable *parameter)
{
    int index = 0;
    while (parameter->function->parameters.items[index] != parameter)
        index++;
    return index;
}

/* How many assignments to the variable lie between the two tokens, inclusive. */
static int changes_between(const struct variable *variable, int first, int last)
{
    int count = 0;
    LIST_EACH (const struct node, change, variable->changes)
        count += change->first >= first && change->last <= last;
    return count;
}

int changes_in(const struct variable *variable, const struct node *node)
{
    return node ? changes_between(variable, node->first, node->last) : 0;
}

static bool names(struct node *node, const struct variable *variable)
{
    node = stripped(node);
    return node->kind == NODE_VARIABLE && node->variable == variable;
}

static void add_comparison(struct list *facts, const struct variable *variable, struct node *node,
                           bool holds)
{
    const char *sign = node->operation;
    unsigned orders = (strchr(sign, '<') ? ORDER_BELOW : 0) |
                      (strchr(sign, '=') ? ORDER_EQUAL : 0) | (strchr(sign, '>') ? ORDER_ABOVE : 0);
    if (holds == (*sign == '!'))
        orders ^= ORDER_BELOW | ORDER_EQUAL | ORDER_ABOVE;
    for (int side = 0; side < 2; side++) {
        if (variable ? names(node->children[side], variable) : !side)
            list_add(facts,
                     NEW_WITH(struct fact, orders, node->children[!side], node->children[side]));
        orders = (orders & ORDER_EQUAL) | (orders & ORDER_BELOW ? ORDER_ABOVE : 0) |
                 (orders & ORDER_ABOVE ? ORDER_BELOW : 0);
    }
}

/* With no variable, it takes every comparison. It says whether those make up the whole condition. A
 * condition of vectors is true lane by lane. */
static bool add_facts(struct list *facts, const struct variable *variable, struct node *condition,
                      bool holds)
{
    condition = stripped(condition);
    if (condition->type->kind != TYPE_INTEGER || !condition->operation)
        return false;
    if (condition->kind == NODE_OTHER && strcmp(condition->operation, "!") == 0)
        return add_facts(facts, variable, condition->children[0], !holds);
    if (condition->kind == NODE_BINARY && strcmp(condition->operation, holds ? "&&" : "||") == 0) {
        const bool is_whole = add_facts(facts, variable, condition->children[0], holds);
        return add_facts(facts, variable, condition->children[1], holds) && is_whole;
    }
    if (condition->kind != NODE_BINARY || !word_in(condition->operation, "< <= > >= == !="))
        return false;
    add_comparison(facts, variable, condition, holds);
    return true;
}

bool always_leaves(const struct node *statement)
{
    while (is_form(statement, FORM_BLOCK) && statement->count)
        statement = statement->children[statement->count - 1];
    return statement->kind == NODE_RETURN || is_form(statement, FORM_BREAK) ||
           is_form(statement, FORM_CONTINUE);
}

bool is_early_exit(const struct node *statement)
{
    return is_form(statement, FORM_IF) && statement->count == 2 &&
           always_leaves(statement->children[1]);
}

static void add_early_exits(struct list *facts, const struct variable *variable,
                            const struct node *inner)
{
    for (struct node *const *at = inner->parent->children; *at != inner; at++)
        if (is_early_exit(*at) && !changes_between(variable, (*at)->first, inner->last))
            add_facts(facts, variable, (*at)->children[0], false);
}

/* The condition that decides whether `inner` runs, and what it must be; or NULL. */
static struct node *deciding(const struct node *inner, bool *holds)
{
    const struct node *outer = inner->parent;
    *holds = true;
    if (is_form(outer, FORM_FOR)) {
        const struct loop loop = loop_of(outer);
        return inner == loop.body ? loop.condition : NULL;
    }
    if (outer->count < 2 || inner == outer->children[0])
        return NULL;
    if (outer->kind == NODE_BINARY) {
        *holds = *outer->operation == '&';
        return word_in(outer->operation, "&& ||") && outer->type->kind == TYPE_INTEGER
                   ? outer->children[0]
                   : NULL;
    }
    *holds = inner == outer->children[1];
    return is_form(outer, FORM_IF) || is_form(outer, FORM_WHILE) ||
                   (outer->kind == NODE_CHOICE && outer->count == 3)
               ? outer->children[0]
               : NULL;
}

struct list facts_at(const struct node *use)
{
    const struct variable *variable = use->variable;
    struct list facts = {0};
    for (const struct node *inner = use; inner->parent; inner = inner->parent) {
        bool holds;
        struct node *condition = deciding(inner, &holds);
        if (condition && !changes_in(variable, condition) && !changes_in(variable, inner))
            add_facts(&facts, variable, condition, holds);
        if (is_form(inner->parent, FORM_BLOCK) && !is_switch_body(inner->parent))
            add_early_exits(&facts, variable, inner);
    }
    return facts;
}

static bool may_return(const struct node *statement)
{
    for (int i = 0; i < statement->count && statement->kind == NODE_STATEMENT; i++)
        if (may_return(statement->children[i]))
            return true;
    return statement->kind == NODE_RETURN;
}

struct conditions conditions_at(const struct node *node)
{
    struct conditions found = {.are_all = true};
    for (; node->parent; node = node->parent) {
        const struct node *outer = node->parent;
        bool holds;
        struct node *condition = deciding(node, &holds);
        const bool is_block = is_form(outer, FORM_BLOCK) && !is_switch_body(outer);
        if (condition)
            found.are_all &= add_facts(&found.facts, NULL, condition, holds) && !is_loop(outer);
        else
            found.are_all &= is_block || is_form(outer, FORM_DECLARATIONS) ||
                             outer->kind == NODE_DECLARATION ||
                             (outer->kind != NODE_STATEMENT && outer->kind != NODE_OTHER);
        for (struct node *const *at = outer->children; is_block && *at != node; at++) {
            if (is_early_exit(*at))
                found.are_all &= add_facts(&found.facts, NULL, (*at)->children[0], false);
            else
                found.are_all &= !may_return(*at);
        }
    }
    return found;
}

struct list facts_from(const struct variable *variable, struct node *condition, bool holds)
{
    struct list facts = {0};
    add_facts(&facts, variable, condition, holds);
    return facts;
}

struct node *repeated_change(const struct variable *variable, const struct node *statement)
{
    const struct loop loop = loop_of(statement);
    if (changes_in(variable, loop.condition) ||
        changes_in(variable, loop.step) + changes_in(variable, loop.body) != 1)
        return NULL;
    LIST_EACH (struct node, change, variable->changes) {
        const struct node *inner = change;
        while (inner->parent && !is_loop(inner->parent))
            inner = inner->parent;
        if (inner == loop.step || inner == loop.body)
            return change;
    }
    return NULL;
}
