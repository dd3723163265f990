#include "rewrite/checks/parameters/meaning.h"

static enum meaning either(enum meaning one, enum meaning other)
{
    return one > other ? one : other;
}

static bool is_new(struct map *seen, const void *thing)
{
    void **slot = slot_at(seen, thing);
    const bool was_empty = !*slot;
    *slot = seen;
    return was_empty;
}

static bool converts(const struct node *node)
{
    const struct type *to = lane_type(node->type), *from = lane_type(node->children[0]->type);
    return to->kind != from->kind || to->size != from->size;
}

static bool only_moves(const struct node *node)
{
    return node->kind == NODE_PARENTHESES || node->kind == NODE_LANES ||
           node->form == FORM_INITIALIZERS || node->form == FORM_COMPOUND_LITERAL ||
           (node->kind == NODE_CAST && !converts(node));
}

static bool is_bitwise(const struct node *node)
{
    return node->operation && *node->operation && word_in(node->operation, "& | ^ ~ << >>");
}

/* A built-in whose result has the bits of its first `count` arguments, for the count; else 0. */
static int moved_arguments(const struct node *node)
{
    if (calls_builtin(node, "select bitselect shuffle2"))
        return 2;
    return calls_builtin(node, "shuffle rotate work_group_broadcast sub_group_broadcast") ||
           calls_family(node, "sub_group_shuffle") || calls_family(node, "intel_sub_group_shuffle");
}

static enum meaning used_as(struct node *value, struct map *seen);

/* A struct may be a union, and what is in one is not followed. */
static enum meaning variable_used_as(const struct variable *variable, struct map *seen)
{
    enum meaning meaning = MEANING_NONE;
    if (variable && innermost(variable->type)->kind != TYPE_RECORD && is_new(seen, variable))
        LIST_EACH (struct node, use, variable->uses)
            meaning = either(meaning, used_as(use, seen));
    return meaning;
}

static enum meaning argument_used_as(struct node *call, int index, struct map *seen)
{
    if (call->function)
        return variable_used_as(call->function->parameters.items[index], seen);
    if (calls_family(call, "as_"))
        return MEANING_REINTERPRETED;
    if (index < moved_arguments(call))
        return used_as(call, seen);
    const bool is_stored = calls_family(call, "vstore") && !index && !strstr(call->name, "_half");
    return is_stored || call->children[index]->type->kind == TYPE_POINTER ? MEANING_NONE
                                                                          : MEANING_NUMBER;
}

static enum meaning used_as(struct node *value, struct map *seen)
{
    struct node *user = value->parent;
    enum meaning meaning = MEANING_NONE;
    int index = 0;
    while (index < user->count && user->children[index] != value)
        index++;
    if (is_discarded(value) || is_bitwise(user) || user->kind == NODE_ADDRESS)
        return MEANING_NONE;
    if (only_moves(user) || user->kind == NODE_DECAY || (user->kind == NODE_CHOICE && index) ||
        ((user->kind == NODE_ELEMENT || user->kind == NODE_LANE) && !index))
        return used_as(user, seen);
    if (user->kind == NODE_DECLARATION)
        return variable_used_as(user->variable, seen);
    if (user->kind == NODE_CALL)
        return argument_used_as(user, index, seen);
    if (user->kind == NODE_ASSIGN && !*user->operation)
        return index ? either(variable_used_as(root_of(user->children[0])->variable, seen),
                              used_as(user, seen))
                     : MEANING_NONE;
    if (user->kind != NODE_RETURN)
        return value->type->kind == TYPE_POINTER || user->form == FORM_DESIGNATED ? MEANING_NONE
                                                                                  : MEANING_NUMBER;
    if (is_new(seen, user->owner))
        LIST_EACH (struct node, call, user->owner->calls)
            meaning = either(meaning, used_as(call, seen));
    return meaning;
}

static enum meaning made_as(struct node *value, struct map *seen);

/* A kernel's own argument is a copy of the host's bytes, such as a pattern to fill with. */
static enum meaning variable_made_as(const struct variable *variable, struct map *seen)
{
    enum meaning meaning = MEANING_NONE;
    if (!is_new(seen, variable))
        return meaning;
    if (variable->initial)
        meaning = made_as(variable->initial, seen);
    if (variable->is_parameter)
        LIST_EACH (struct node, call, variable->function->calls)
            meaning = either(meaning, made_as(call->children[variable->parameter_index], seen));
    LIST_EACH (struct node, change, variable->changes)
        meaning = either(meaning, made_as(change, seen));
    return meaning;
}

static enum meaning result_made_as(const struct function *function, struct map *seen)
{
    enum meaning meaning = MEANING_NONE;
    if (is_new(seen, function))
        LIST_EACH (struct node, node, function->nodes)
            if (node->kind == NODE_RETURN && node->count)
                meaning = either(meaning, made_as(node->children[0], seen));
    return meaning;
}

static enum meaning children_made_as(struct node *node, int first, int end, struct map *seen)
{
    enum meaning meaning = MEANING_NONE;
    for (int i = first; i < end; i++)
        meaning = either(meaning, made_as(node->children[i], seen));
    return meaning;
}

static enum meaning made_as(struct node *value, struct map *seen)
{
    if (value->is_constant)
        return value->real == 0 ? MEANING_NONE : MEANING_NUMBER;
    if (value->kind == NODE_VARIABLE)
        return variable_made_as(value->variable, seen);
    if (only_moves(value) || (value->kind == NODE_CAST && is_literal(value)))
        return children_made_as(value, 0, value->count, seen);
    if (value->kind == NODE_CHOICE || (value->kind == NODE_ASSIGN && !*value->operation))
        return children_made_as(value, 1, value->count, seen);
    if (value->kind == NODE_CALL && value->function)
        return result_made_as(value->function, seen);
    if (moved_arguments(value))
        return children_made_as(value, 0, moved_arguments(value), seen);
    if (calls_family(value, "as_"))
        return MEANING_REINTERPRETED;
    const bool is_loaded = value->kind == NODE_ELEMENT || value->kind == NODE_MEMBER ||
                           value->kind == NODE_LANE ||
                           (calls_family(value, "vload") && !strstr(value->name, "_half"));
    return is_loaded || is_bitwise(value) ? MEANING_NONE : MEANING_NUMBER;
}

enum meaning meaning_of_loaded(struct node *value)
{
    return used_as(value, &(struct map){0});
}

enum meaning meaning_of_stored(struct node *value)
{
    return made_as(value, &(struct map){0});
}
