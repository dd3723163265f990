/* Lists the parameters that a kernel never reads. The layer knows what they are set to. */
#include "rewrite/checks/passes.h"

static bool is_read(const struct variable *parameter, struct map *seen);

/* Some uses have no node, such as a sampler's, or one inside `sizeof`. */
static bool has_use_without_node(const struct variable *parameter)
{
    const struct function *function = parameter->function;
    const struct token *tokens = function->definition->unit->tokens.at;
    size_t written = 0, known = 0;
    for (int i = function->body->first + 1; i <= function->body->last; i++)
        written += token_is(&tokens[i], parameter->name) && !token_in(&tokens[i - 1], ". ->");
    LIST_EACH (const struct variable, other, function->locals)
        if (strcmp(other->name, parameter->name) == 0)
            known += other->uses.count + !other->is_parameter;
    return written > known;
}

/* Whether its declaration has no name, or has the attribute `unused`. */
static bool is_declared_unused(const struct variable *parameter)
{
    const struct declaration *definition = parameter->function->definition;
    const struct token *tokens = definition->unit->tokens.at;
    int index = 0;
    for (int i = definition->open + 1; i < definition->close; i++) {
        const int depth = tokens[i].depth - tokens[definition->open].depth;
        index += depth == 1 && token_is(&tokens[i], ",");
        if (index == parameter->parameter_index && depth > 1 &&
            token_in(&tokens[i], "unused __unused__"))
            return true;
    }
    return !*parameter->name;
}

static bool only_computes(const struct node *node)
{
    if (node->kind == NODE_CAST)
        return node->type->kind != TYPE_VOID;
    return node->kind == NODE_PARENTHESES || node->kind == NODE_NEGATE ||
           (node->kind == NODE_BINARY && !word_in(node->operation, "&& || ,"));
}

/* A use reads nothing if it is only assigned to, or only handed to a function that ignores it. */
static bool reads(const struct node *use, struct map *seen)
{
    while (only_computes(use->parent))
        use = use->parent;
    const struct node *user = use->parent;
    if (user->kind == NODE_ASSIGN)
        return *user->operation || use != user->children[0];
    if (user->kind == NODE_CALL && user->function)
        for (int i = 0; i < user->count; i++)
            if (user->children[i] == use)
                return is_read(user->function->parameters.items[i], seen);
    return true;
}

/* One that is marked as unused on purpose counts as read. */
static bool is_read(const struct variable *parameter, struct map *seen)
{
    void **slot = slot_at(seen, parameter);
    if (*slot)
        return false;
    *slot = seen;
    LIST_EACH (const struct node, use, parameter->uses)
        if (reads(use, seen))
            return true;
    return is_declared_unused(parameter) || has_use_without_node(parameter);
}

/* An empty kernel is there to be timed, or to stand in for another. */
static void list_unread(struct body *body)
{
    if (!body->function->body->count)
        return;
    struct manifest *manifest = &body->twin->manifest;
    const struct signature *signature = manifest_kernel(manifest, body->function->name);
    LIST_EACH (const struct variable, parameter, body->function->parameters) {
        if (is_read(parameter, &(struct map){0}))
            continue;
        const struct type *type = parameter->type;
        const bool is_number = type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
        const struct node name = {
            .unit = parameter->unit, .first = parameter->token, .last = parameter->token};
        const struct site facts = {.value_types = {is_number ? value_type_of(type) : VALUE_NONE}};
        const struct unread_parameter row = {signature->first + (uint32_t)parameter_index,
                                             add_site(body->twin, &name, NULL, 0, facts),
                                             parameter->uses.count > 0};
        ADD_ROW(manifest->unread, &row);
    }
}

const struct pass unread_pass = {GROUP_SUSPECT, .end_launch = list_unread};
