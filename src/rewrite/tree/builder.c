#include "rewrite/tree/builder.h"

struct body *body_new(struct twin *twin, struct function *function, bool is_launched)
{
    return NEW_WITH(struct body, .twin = twin, .function = function, .is_launched = is_launched,
                    .parameters = ir_statements(IR_LIST), .declarations = ir_statements(IR_LIST),
                    .start = ir_statements(IR_LIST), .prologue = ir_statements(IR_LIST),
                    .statements = ir_statements(IR_LIST));
}

static struct ir *variable_new(const struct type *type, const char *name, struct ir *initial)
{
    struct ir *variable = ir_new(IR_VARIABLE, name, initial != NULL, &initial);
    variable->type = type;
    variable->is_repeatable = true;
    return variable;
}

/* A type that is declared inside the function has no name at its top, so it gets raw bytes. */
static struct ir *storage_for(const struct type *type)
{
    const struct type *bytes = array_of(named_type("uchar"), (size_t)type->size);
    struct ir *storage = variable_new(type->is_local ? bytes : type, NULL, NULL);
    storage->align = type->is_local ? type->align : 0;
    return storage;
}

static struct ir *value_in(struct ir *storage, const struct type *type)
{
    if (!type->is_local)
        return storage;
    struct ir *value = ir_prefix("*", ir_cast(pointer_into(SPACE_PRIVATE, type), storage));
    value->type = type;
    value->is_repeatable = true;
    return value;
}

struct ir *temporary(const struct type *type)
{
    return value_in(storage_for(type), type);
}

struct ir *declared(const struct type *type, const char *name)
{
    return ir_new(IR_DECLARATION, NULL, OPERANDS(variable_new(type, name, NULL)));
}

static struct ir *declare(struct body *body, struct ir *variable)
{
    if (!variable->text)
        variable->text = arena_format(OURS "%d", body->declarations->count);
    ir_add(body->declarations, ir_new(IR_DECLARATION, NULL, OPERANDS(variable)));
    return variable;
}

struct ir *add_variable(struct body *body, const struct type *type, const char *name,
                        struct ir *initial)
{
    return declare(body, variable_new(type, name, initial));
}

struct ir **body_slot(struct body *body, const char *purpose, const void *owner)
{
    const char *key = arena_format("%p %s", owner, purpose);
    return (struct ir **)slot_named(&body->variables, key);
}

static struct ir *index_marker(void *markers, struct ir *ir)
{
    const uintptr_t key[] = {(uintptr_t)ir->source, ir->role};
    if (ir->kind == IR_MARKER && ir->source)
        *map_slot(markers, key, sizeof key) = ir;
    return ir;
}

void index_markers(struct body *body)
{
    body->markers = (struct map){0};
    ir_rewrite(body->statements, index_marker, &body->markers);
}

struct ir *marker_of(const struct body *body, const struct node *node, enum role role)
{
    const uintptr_t key[] = {(uintptr_t)node, role};
    return map_get(&body->markers, key, sizeof key);
}

struct ir *zeroed(struct body *body, const char *purpose, const struct type *type)
{
    struct ir **slot = body_slot(body, spell(type, purpose), NULL);
    if (!*slot)
        *slot = add_variable(body, type, NULL, ir_name(type->kind == TYPE_RECORD ? "{0}" : "0"));
    return *slot;
}

struct ir *scratch(struct body *body, const struct type *type)
{
    struct ir **slot =
        body_slot(body, arena_format("scratch %s %lld", spell(type, ""), type->size), NULL);
    if (!*slot)
        *slot = declare(body, storage_for(type));
    return value_in(*slot, type);
}

struct ir *keep(struct ir *steps, const struct type *type, struct ir *value)
{
    struct ir *kept = temporary(type);
    ir_add(steps, ir_assign(kept, value));
    return kept;
}

static bool is_fixed_literal(const struct node *node)
{
    if (node->has_effect || node->kind == NODE_ADDRESS || node->kind == NODE_DECAY ||
        node->kind == NODE_VARIABLE)
        return false;
    for (int i = 0; i < node->count; i++)
        if (!is_fixed_literal(node->children[i]))
            return false;
    return true;
}

/* Whether a node has the same value whenever it is evaluated, and nothing in it to check. No
 * variable can hold an image or a sampler. */
static bool is_fixed(struct node *node)
{
    struct node *inner = stripped(node);
    if (node->type->kind == TYPE_IMAGE || node->type->kind == TYPE_SAMPLER)
        return true;
    if (root_of(inner)->kind != NODE_VARIABLE)
        return is_fixed_literal(node);
    return root_of(inner)->type->is_const && !node->has_effect &&
           inner->type->kind == node->type->kind && inner->type->size == node->type->size;
}

struct ir *evaluate(struct ir *steps, struct ir *value)
{
    if (value->is_repeatable || (is_marker(value, ROLE_NODE) && is_fixed(value->source)))
        return value;
    return keep(steps, value->type, value);
}

struct ir *product_of(struct ir *value, bool *is_negated)
{
    while (is_marker(value, ROLE_NODE) || written_as(value, NODE_PARENTHESES) ||
           written_as(value, NODE_NEGATE)) {
        *is_negated ^= written_as(value, NODE_NEGATE) != NULL;
        value = value->operands[0];
    }
    return written_as(value, NODE_BINARY) && product_in(value->source) ? value : NULL;
}

struct ir *evaluate_addend(struct ir *steps, struct ir *value)
{
    struct ir *product = product_of(value, &(bool){false});
    if (!product)
        return evaluate(steps, value);
    for (int i = 0; i < product->count; i++)
        product->operands[i] = evaluate(steps, product->operands[i]);
    return value;
}

struct ir *unconverted(struct ir *value)
{
    while (is_marker(value, ROLE_NODE) && stripped(value->source) != value->source &&
           written_as(value->operands[0], value->source->kind))
        value = value->operands[0]->operands[0];
    return value;
}
