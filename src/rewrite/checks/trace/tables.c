#include "rewrite/checks/trace/tables.h"

#include "rewrite/analysis/dependence.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/source/locate.h"
#include "rewrite/tree/cells.h"

static enum debug_type_kind kind_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_INTEGER:
    case TYPE_FLOAT:
        return type->size <= (long long)sizeof(uint64_t) ? DEBUG_NUMBER : DEBUG_OPAQUE;
    case TYPE_VECTOR:
        return DEBUG_VECTOR;
    case TYPE_ARRAY:
        return DEBUG_ARRAY;
    case TYPE_POINTER:
        return DEBUG_POINTER;
    case TYPE_RECORD:
        return DEBUG_RECORD;
    default:
        return DEBUG_OPAQUE;
    }
}

/* A struct's members may lead back to it, so its row is there before they are described. */
static unsigned type_index(struct twin *twin, const struct type *type)
{
    struct manifest *manifest = &twin->manifest;
    if (type->kind == TYPE_ATOMIC)
        return type_index(twin, type->element);
    const unsigned index =
        number_of(twin, arena_format("type %p", (const void *)type), manifest->types.count);
    if (index < manifest->types.count)
        return index;
    struct debug_type row = {.name = type->name ? type->shown : "",
                             .size = (uint64_t)type->size,
                             .length = (uint64_t)type->length,
                             .kind = kind_of(type)};
    ADD_ROW(manifest->types, &row);
    row.number = row.kind == DEBUG_NUMBER ? value_type_of(type) : VALUE_NONE;
    row.element = type->element ? type_index(twin, type->element) : NO_INDEX;
    row.space = type->element ? type->element->space : SPACE_PRIVATE;
    const struct list fields = type->fields ? *type->fields : (struct list){0};
    LIST_EACH (const struct field, field, fields)
        type_index(twin, field->type);
    row.first_member = (uint32_t)manifest->members.count;
    row.member_count = (uint32_t)fields.count;
    LIST_EACH (const struct field, field, fields) {
        const struct debug_member member = {field->name, (uint64_t)field->offset,
                                            type_index(twin, field->type)};
        ADD_ROW(manifest->members, &member);
    }
    ((struct debug_type *)manifest->types.rows)[index] = row;
    return index;
}

unsigned object_index(const struct twin *twin, const struct variable *variable)
{
    return (unsigned)twin->program->kernel->parameters.count + (unsigned)variable->number;
}

bool is_traceable(const struct variable *variable)
{
    return variable->type->size && *variable->name &&
           (innermost(variable->type)->kind == TYPE_ATOMIC ||
            kind_of(innermost(variable->type)) != DEBUG_OPAQUE);
}

static unsigned add_point_at(struct twin *twin, struct debug_point point)
{
    return ADD_ROW(twin->manifest.points, &point);
}

unsigned add_point(struct twin *twin, const struct node *node, unsigned object, enum space space)
{
    return add_point_at(twin, (struct debug_point){locate(node->unit, node->first, node->last),
                                                   node->owner->index, (uint32_t)node->first,
                                                   node->index, object, space, 0});
}

unsigned add_variable_point(struct twin *twin, const struct function *function,
                            const struct variable *variable, unsigned object)
{
    return add_point_at(
        twin, (struct debug_point){locate(variable->unit, variable->token, variable->token),
                                   function ? function->index : NO_INDEX, (uint32_t)variable->token,
                                   NO_INDEX, object, variable->type->space, 0});
}

static void describe_objects(struct twin *twin, const struct dependences *dependences)
{
    const struct program *program = twin->program;
    LIST_EACH (const struct variable, parameter, program->kernel->parameters) {
        const bool is_pointer = parameter->type->kind == TYPE_POINTER;
        const struct type *type = is_pointer ? parameter->type->element : &void_type;
        const struct debug_object row = {parameter->name,
                                         type_index(twin, type),
                                         type->space,
                                         NO_INDEX,
                                         (uint32_t)parameter_index,
                                         .from = NO_INDEX,
                                         .is_const = type->is_const};
        ADD_ROW(twin->manifest.objects, &row);
    }
    LIST_EACH (const struct variable, variable, program->variables) {
        const struct debug_object row = {
            variable->name,
            type_index(twin, variable->type),
            variable->type->space,
            variable->function ? variable->function->index : NO_INDEX,
            variable->is_parameter ? (uint32_t)variable->parameter_index : NO_INDEX,
            .until = NO_INDEX,
            .depends = dependences->of_variable[variable->number]};
        ADD_ROW(twin->manifest.objects, &row);
    }
    LIST_EACH (const struct node, node, program->nodes) {
        if (node->kind != NODE_DECLARATION)
            continue;
        const struct node *scope = node->parent->parent;
        while (is_form(scope, FORM_CASE) || is_form(scope, FORM_LABEL))
            scope = scope->parent;
        struct debug_object *row =
            (struct debug_object *)&twin->manifest.objects.rows[object_index(twin, node->variable)];
        row->from = (uint32_t)node->parent->first;
        row->until = (uint32_t)(scope ? scope : node->parent)->last;
    }
}

/* Whether an lvalue is a variable, or lies at a fixed offset in one. */
static bool is_fixed_part(struct node *node, long long *offset)
{
    node = unparenthesised(node);
    *offset = 0;
    if (node->kind == NODE_VARIABLE)
        return true;
    if (!is_lvalue(node))
        return false;
    struct node *whole = node->children[0], *array = indexed_array(node);
    long long index = 0;
    if (array) {
        if ((node->count > 1 && !constant_value(node->children[1], &index)) || index < 0 ||
            index >= array->type->length || !is_fixed_part(array, offset))
            return false;
    } else if (whole->type->kind == TYPE_POINTER || !is_fixed_part(whole, offset)) {
        return false;
    } else if (node->kind == NODE_LANES) {
        const struct lanes lanes = lanes_named(node->name, whole->type->length);
        if (lanes.count != 1)
            return false;
        index = lanes.from[0];
    }
    *offset += node->kind == NODE_MEMBER ? node->offset : index * node->type->size;
    return true;
}

/* Whether what is around a fixed part of a variable takes only a fixed part of that. */
static bool is_narrowed(const struct node *node)
{
    struct node *outer = node->parent;
    while (outer->kind == NODE_PARENTHESES || outer->kind == NODE_DECAY)
        outer = outer->parent;
    return is_lvalue(outer) && holds(outer->children[0], node) &&
           is_fixed_part(outer, &(long long){0});
}

bool is_traced_comparison(const struct node *node)
{
    if (node->kind != NODE_BINARY || !node->parent || !word_in(node->operation, "< <= > >=") ||
        node->is_constant || node->collectives || node->children[0]->type->kind != TYPE_INTEGER ||
        node->children[1]->type->kind != TYPE_INTEGER)
        return false;
    while (node->parent->kind == NODE_PARENTHESES || node->parent->kind == NODE_CAST ||
           (node->parent->kind == NODE_BINARY && word_in(node->parent->operation, "&& || & |")))
        node = node->parent;
    const struct node *outer = node->parent;
    return is_loop(outer) ? loop_of(outer).condition == node
                          : (is_form(outer, FORM_IF) || outer->kind == NODE_CHOICE) &&
                                outer->children[0] == node;
}

static bool is_sum(const struct node *node)
{
    if (node->type->kind != TYPE_INTEGER || !node->count)
        return false;
    const struct type *first = node->children[0]->type;
    return node->kind == NODE_PARENTHESES ||
           (node->kind == NODE_BINARY && word_in(node->operation, "+ -")) ||
           (node->kind == NODE_CAST && first->kind == TYPE_INTEGER &&
            first->size <= node->type->size);
}

static struct debug_node described_node(struct twin *twin, struct node *node)
{
    struct debug_node row = {.first = node->index,
                             .parent = node->parent ? node->parent->index : NO_INDEX,
                             .type = NO_INDEX,
                             .object = NO_INDEX};
    long long offset;
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP || node->kind == NODE_DECLARATION) {
        row.kind = DEBUG_ASSIGNMENT;
    } else if (node->kind == NODE_CALL && node->function) {
        row.kind = DEBUG_CALL;
    } else if (is_traced_comparison(node)) {
        row.kind = DEBUG_COMPARISON;
        row.sign = node->operation;
    } else if (node->kind != NODE_PARENTHESES && is_fixed_part(node, &offset)) {
        row.kind = is_narrowed(node) ? DEBUG_OTHER : DEBUG_PART;
        row.object = object_index(twin, root_of(node)->variable);
        row.offset = (uint32_t)offset;
    } else if (node->kind != NODE_PARENTHESES && is_lvalue(node)) {
        row.kind = DEBUG_LOAD;
    } else if (is_sum(node)) {
        row.kind = DEBUG_SUM;
    } else if (is_loop(node)) {
        row.kind = DEBUG_LOOP;
        row.object = loop_of(node).condition ? loop_of(node).condition->index : NO_INDEX;
    } else if (is_form(node, FORM_IF) || is_form(node, FORM_SWITCH)) {
        row.kind = DEBUG_BRANCH;
        row.object = node->children[0]->index;
    }
    if (row.kind != DEBUG_OTHER || (node->parent && is_traced_comparison(node->parent))) {
        row.text = shown_text(node);
        row.type = type_index(twin, node->type);
    }
    row.line = locate(node->unit, node->first, node->first).line;
    row.token = (uint32_t)node->first;
    return row;
}

static void describe_nodes(struct twin *twin, const struct dependences *dependences)
{
    const struct list nodes = twin->program->indexed;
    struct debug_node *rows = arena_array(nodes.count, sizeof *rows);
    LIST_EACH (struct node, node, nodes) {
        struct debug_node *row = &rows[node->index];
        *row = described_node(twin, node);
        row->depends = dependences->of_node[node->index];
        row->control = control_of(dependences, node);
        for (int i = 0; i < node->count; i++)
            if (rows[node->children[i]->index].first < row->first)
                row->first = rows[node->children[i]->index].first;
    }
    twin->manifest.nodes.rows = rows;
    twin->manifest.nodes.count = nodes.count;
}

void describe_program(struct twin *twin)
{
    const struct dependences dependences = find_dependences(twin->program);
    describe_objects(twin, &dependences);
    describe_nodes(twin, &dependences);
    LIST_EACH (const struct function, function, twin->program->reached) {
        const struct declaration *definition = function->definition;
        struct debug_function *row =
            (struct debug_function *)&twin->manifest.functions.rows[function->index];
        row->result = type_index(twin, function->result);
        row->entry = add_point_at(
            twin, (struct debug_point){locate(definition->unit, definition->name, definition->name),
                                       function->index, (uint32_t)definition->body, NO_INDEX,
                                       NO_INDEX, SPACE_PRIVATE, 0});
    }
}
