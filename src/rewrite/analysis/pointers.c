#include "rewrite/analysis/pointers.h"

#include "rewrite/analysis/dataflow.h"

/* No variable is larger, and sums and products of such numbers cannot overflow. */
#define FAR (1LL << 30)

static const struct pointer_facts unknown = {.align = 1, .may_have_moved = true},
                                  lost = {true, 0, 1, UINT64_MAX, .may_have_moved = true};

/* Somewhere in the same objects. */
static struct pointer_facts anywhere(struct pointer_facts from)
{
    return (struct pointer_facts){from.may_be_lost, 0, 1, from.regions, .may_have_moved = true};
}

long long align_at(long long align, long long offset)
{
    while (offset % align)
        align /= 2;
    return align;
}

bool is_proved(struct pointer_facts facts, long long offset, long long bytes, long long align)
{
    return offset >= 0 && bytes > 0 && bytes <= facts.room - offset &&
           align_at(facts.align, offset) >= align;
}

static struct pointer_facts advanced(struct pointer_facts from, long long offset)
{
    from.room = offset >= 0 && offset < from.room ? from.room - offset : 0;
    from.align = align_at(from.align, offset);
    from.may_have_moved = true;
    return from;
}

static struct pointer_facts indexed(struct node *pointer, const struct node *index, bool backwards)
{
    const struct pointer_facts from = pointer_facts_of(pointer);
    const long long size = pointer->type->element->size;
    long long steps;
    if (from.room && !backwards && size && size < FAR && constant_value(index, &steps) &&
        steps >= 0 && steps < FAR)
        return advanced(from, steps * size);
    return anywhere(from);
}

static struct pointer_facts either(struct pointer_facts one, struct pointer_facts other)
{
    return (struct pointer_facts){
        one.may_be_lost || other.may_be_lost, one.room < other.room ? one.room : other.room,
        one.align < other.align ? one.align : other.align, one.regions | other.regions,
        one.may_have_moved || other.may_have_moved};
}

struct pointer_facts address_facts_of(struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind == NODE_VARIABLE || lvalue->kind == NODE_UNNAMED)
        return (struct pointer_facts){false, lvalue->type->size, lvalue->type->align,
                                      lvalue->variable ? lvalue->variable->region : 0,
                                      .may_have_moved = true};
    if (lvalue->kind == NODE_ELEMENT)
        return lvalue->count == 1 ? pointer_facts_of(lvalue->children[0])
                                  : indexed(lvalue->children[0], lvalue->children[1], false);
    if (lvalue->kind != NODE_MEMBER)
        return unknown;
    struct node *base = lvalue->children[0];
    struct pointer_facts member =
        advanced(base->type->kind == TYPE_POINTER ? pointer_facts_of(base) : address_facts_of(base),
                 lvalue->offset);
    if (lvalue->is_bounded && member.room > lvalue->type->size)
        member.room = lvalue->type->size;
    return member;
}

bool passes_pointer_on(const struct node *call)
{
    return !call->function && call->count == 1 &&
           word_in(call->name, "to_global to_local to_private");
}

struct pointer_facts pointer_facts_of(struct node *pointer)
{
    if (is_null_pointer(pointer))
        return unknown;
    if (pointer->type->kind != TYPE_POINTER)
        return lost;
    switch (pointer->kind) {
    case NODE_PARENTHESES:
    case NODE_CAST:
        return pointer_facts_of(pointer->children[0]);
    case NODE_VARIABLE:
        return keeps_provenance(pointer->variable) ? pointer->variable->points_to : lost;
    case NODE_ADDRESS:
    case NODE_DECAY:
        return address_facts_of(pointer->children[0]);
    case NODE_BINARY:
        if (*pointer->operation == ',')
            return pointer_facts_of(pointer->children[1]);
        const bool swapped = pointer->children[0]->type->kind != TYPE_POINTER;
        return indexed(pointer->children[swapped], pointer->children[!swapped],
                       *pointer->operation == '-');
    case NODE_ASSIGN:
    case NODE_STEP:
        return anywhere(pointer_facts_of(pointer->children[0]));
    case NODE_CHOICE:
        return either(pointer_facts_of(pointer->children[1]),
                      pointer_facts_of(pointer->children[2]));
    case NODE_CALL:
        if (passes_pointer_on(pointer))
            return anywhere(pointer_facts_of(pointer->children[0]));
        return pointer->function ? pointer->function->returned : lost;
    default:
        return lost;
    }
}

uint64_t regions_of_image(const struct node *argument)
{
    return argument->handle ? argument->handle->points_to.regions : 0;
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    struct pointer_facts *into = variable ? &variable->points_to : &value->owner->returned;
    const struct pointer_facts before = *into;
    (void)program;
    if ((variable ? variable->type : value->owner->result)->kind == TYPE_POINTER)
        *into = either(before, pointer_facts_of(value));
    else if (variable && variable->type->kind == TYPE_IMAGE)
        into->regions |= regions_of_image(value);
    return into->may_be_lost != before.may_be_lost || into->room != before.room ||
           into->align != before.align || into->regions != before.regions ||
           into->may_have_moved != before.may_have_moved;
}

/* Only a pointer that is given one value has any room, so the flow has no cycles that shrink it. */
static void set_initial_facts(struct program *program, struct function *function)
{
    function->returned = unknown;
    LIST_EACH (struct variable, variable, function->locals) {
        const bool is_given_one_value =
            !variable->changes.count &&
            (variable->is_parameter ? !function->is_entry : variable->initial != NULL);
        variable->points_to =
            is_given_one_value ? (struct pointer_facts){.room = FAR, .align = FAR} : unknown;
    }
    LIST_EACH (struct variable, parameter, function->parameters) {
        const struct type *type = parameter->type;
        if (function->is_entry && (type->kind == TYPE_POINTER || type->kind == TYPE_IMAGE)) {
            parameter->points_to.regions = argument_region(parameter_index);
            parameter->points_to.may_have_moved = parameter->changes.count;
            program->regions[type->element ? type->element->space : SPACE_GLOBAL] |=
                parameter->points_to.regions;
        }
    }
}

/* An array that is only indexed needs no pointer. */
static void find_escapes(const struct program *program)
{
    LIST_EACH (struct node, node, program->nodes) {
        if (node->kind != NODE_ADDRESS && node->kind != NODE_DECAY)
            continue;
        const struct node *user = node->parent;
        while (user->kind == NODE_PARENTHESES)
            user = user->parent;
        struct node *root = root_of(node->children[0]);
        if (root->kind == NODE_VARIABLE && root->variable->region >> CLSAN_REGION_PRIVATE &&
            (node->kind == NODE_ADDRESS || user->kind != NODE_ELEMENT || !indexed_array(user)))
            root->variable->region = 1ULL << CLSAN_REGION_ESCAPED;
    }
}

static void number_variables(struct program *program)
{
    LIST_EACH (struct variable, variable, program->variables) {
        const enum space space = variable->type->space;
        if (space == SPACE_PRIVATE) {
            variable->region = 1ULL << CLSAN_REGION_PRIVATE;
        } else if (space != SPACE_CONSTANT && variable->type->size &&
                   variable->type->kind != TYPE_SAMPLER) {
            variable->shadow_index = (int)program->shadowed.count;
            const int bit = CLSAN_REGION_FIRST_VARIABLE + variable->shadow_index;
            variable->region =
                1ULL << (bit < CLSAN_REGION_LAST_VARIABLE ? bit : CLSAN_REGION_LAST_VARIABLE);
            program->regions[space] |= variable->region;
            list_add(&program->shadowed, variable);
        }
    }
    program->regions[SPACE_GLOBAL] |= 1ULL << CLSAN_REGION_SVM;
    program->regions[SPACE_PRIVATE] = 1ULL << CLSAN_REGION_ESCAPED;
    find_escapes(program);
}

uint64_t argument_region(size_t index)
{
    return 1ULL << (index < CLSAN_REGION_LAST_ARGUMENT ? index : CLSAN_REGION_LAST_ARGUMENT);
}

uint64_t regions_of(const struct program *program, struct node *pointer)
{
    return pointer_facts_of(pointer).regions & program->regions[pointer->type->element->space];
}

uint64_t regions_of_lvalue(const struct program *program, struct node *lvalue)
{
    struct node *root = root_of(lvalue);
    if (root->kind == NODE_VARIABLE)
        return root->variable->region;
    return is_lvalue(root) ? regions_of(program, root->children[0]) : 0;
}

static bool shares_bytes_with_pointer(const struct type *type)
{
    type = innermost(type);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->fields->count; i++) {
        const struct field *field = type->fields->items[i];
        if ((i && !field->offset && holds_pointer(type)) || shares_bytes_with_pointer(field->type))
            return true;
    }
    return false;
}

/* A pointer that is only ever stored as one, in the kernel's own memory, came from one of its
 * objects. */
static bool may_import_pointer(struct node *node)
{
    const struct type *type = node->type;
    if (node->kind == NODE_CAST && type->kind == TYPE_POINTER && !is_null_pointer(node)) {
        const struct type *from = node->children[0]->type;
        return from->kind != TYPE_POINTER ||
               (!node->is_implicit &&
                holds_pointer(from->element) != holds_pointer(type->element)) ||
               (from->element->kind == TYPE_VOID) != (type->element->kind == TYPE_VOID);
    }
    if (node->kind == NODE_ASSEMBLY)
        return true;
    if (!is_expression(node) || !holds_pointer(type))
        return false;
    if (node->kind == NODE_CALL)
        return !node->function && !passes_pointer_on(node);
    if (node->kind == NODE_VARIABLE && node->variable->is_parameter && node->owner->is_entry)
        return type->kind != TYPE_POINTER;
    return shares_bytes_with_pointer(type) ||
           (is_lvalue(node) && type->space != SPACE_PRIVATE && type->space != SPACE_LOCAL);
}

void find_pointer_facts(struct program *program)
{
    number_variables(program);
    LIST_EACH (struct function, function, program->reached)
        set_initial_facts(program, function);
    program->regions[SPACE_GENERIC] = program->regions[SPACE_PRIVATE] |
                                      program->regions[SPACE_GLOBAL] |
                                      program->regions[SPACE_LOCAL];
    solve_dataflow(program, (struct dataflow){.at_copy = at_copy});
    LIST_EACH (struct node, node, program->nodes)
        if (node->type->kind == TYPE_POINTER && is_expression(node) && !is_memory_call(node) &&
            pointer_facts_of(node).may_be_lost)
            program->lost_spaces |= 1U << node->type->element->space;
    LIST_EACH (struct node, node, program->nodes)
        program->imports_pointers |= program->lost_spaces && may_import_pointer(node);
}

static void add_operands(const struct program *program, const struct node *call,
                         struct reached_regions *reached)
{
    const bool is_opaque = call->is_foreign || call->kind == NODE_ASSEMBLY;
    for (int i = 0; i < call->count; i++) {
        struct node *operand = call->children[i];
        const struct type *type = operand->type;
        const uint64_t regions = type->kind == TYPE_POINTER ? regions_of(program, operand)
                                 : type->kind == TYPE_IMAGE ? regions_of_image(operand)
                                                            : 0;
        const bool is_const = type->kind == TYPE_POINTER ? type->element->is_const && !is_opaque
                                                         : type->image_access == IMAGE_READ_ONLY;
        reached->read |= regions;
        reached->written |= is_const ? 0 : regions;
    }
}

struct reached_regions reached_regions(const struct program *program)
{
    struct reached_regions reached = {0};
    LIST_EACH (struct node, node, program->indexed) {
        const struct node *outer = node->parent;
        const bool is_target = outer &&
                               (outer->kind == NODE_ASSIGN || outer->kind == NODE_STEP ||
                                outer->kind == NODE_ASSEMBLY) &&
                               (outer->children[0] == node || outer->kind == NODE_ASSEMBLY);
        const uint64_t regions = is_lvalue(node) ? regions_of_lvalue(program, node) : 0;
        reached.written |= is_target ? regions : 0;
        reached.read |= is_target && outer->kind == NODE_ASSIGN && !*outer->operation ? 0 : regions;
        if (node->kind == NODE_ASSEMBLY || (node->kind == NODE_CALL && !node->function))
            add_operands(program, node, &reached);
    }
    return reached;
}
