#include "rewrite/analysis/flow.h"

bool is_plain_block(const struct node *node)
{
    return node && is_form(node, FORM_BLOCK) && !is_form(node->parent, FORM_SWITCH);
}

bool has_certain_initial(const struct variable *variable)
{
    const struct node *block = variable->initial;
    while (block && !is_form(block, FORM_BLOCK))
        block = block->parent;
    return is_plain_block(block);
}

/* How many assignments to the variable lie between the two tokens, inclusive. NULL has none. */
static int changes_between(const struct variable *variable, int first, int last)
{
    int count = 0;
    if (variable)
        LIST_EACH (const struct node, change, variable->changes)
            count += change->first >= first && change->last <= last;
    return count;
}

int changes_in(const struct variable *variable, const struct node *node)
{
    return node ? changes_between(variable, node->first, node->last) : 0;
}

unsigned orders_of(const char *sign)
{
    if (!word_in(sign, "< <= > >= == !="))
        return 0;
    return (strpbrk(sign, "<!") ? ORDER_BELOW : 0) | (strpbrk(sign, ">!") ? ORDER_ABOVE : 0) |
           (word_in(sign, "<= >= ==") ? ORDER_EQUAL : 0);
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
    if (condition->kind != NODE_BINARY || !orders_of(condition->operation))
        return false;
    const unsigned orders =
        orders_of(condition->operation) ^ (holds ? 0 : ORDER_BELOW | ORDER_EQUAL | ORDER_ABOVE);
    const unsigned mirrored = (orders & ORDER_EQUAL) | (orders & ORDER_BELOW ? ORDER_ABOVE : 0) |
                              (orders & ORDER_ABOVE ? ORDER_BELOW : 0);
    struct node *left = condition->children[0], *right = condition->children[1];
    if (!variable || stripped(left)->variable == variable)
        list_add(facts, NEW_WITH(struct fact, orders, right, left));
    if (variable && stripped(right)->variable == variable)
        list_add(facts, NEW_WITH(struct fact, mirrored, left, right));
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

/* The condition that decides whether `inner` runs, and what it must be; or NULL. */
static struct node *controlling_condition(const struct node *inner, bool *holds)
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

static bool may_return(const struct node *statement)
{
    for (int i = 0; i < statement->count && statement->kind == NODE_STATEMENT; i++)
        if (may_return(statement->children[i]))
            return true;
    return statement->kind == NODE_RETURN;
}

struct conditions conditions_at(const struct node *node, const struct variable *variable)
{
    struct conditions found = {.are_all = !variable};
    for (; node->parent; node = node->parent) {
        const struct node *outer = node->parent;
        bool holds;
        struct node *condition = controlling_condition(node, &holds);
        if (!condition)
            found.are_all &= is_plain_block(outer) || is_form(outer, FORM_DECLARATIONS) ||
                             (outer->kind != NODE_STATEMENT && outer->kind != NODE_OTHER);
        else if (!changes_in(variable, condition) && !changes_in(variable, node))
            found.are_all &= add_facts(&found.facts, variable, condition, holds) && !is_loop(outer);
        for (struct node *const *at = outer->children; is_plain_block(outer) && *at != node; at++) {
            if (!is_early_exit(*at))
                found.are_all = found.are_all && !may_return(*at);
            else if (!changes_between(variable, (*at)->first, node->last))
                found.are_all &= add_facts(&found.facts, variable, (*at)->children[0], false);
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
