#include "rewrite/analysis/provenance.h"

#include "device/shadows.h"

#include <limits.h>
#include <string.h>

/* No variable is larger, and sums and products of such numbers cannot overflow. */
#define FAR (1LL << 30)

static const struct provenance unknown = {.align = 1},
                               lost = {.may_be_lost = true, .align = 1, .targets = UINT64_MAX};

/* Somewhere in the same objects. */
static struct provenance anywhere(struct provenance from)
{
    return (struct provenance){from.may_be_lost, 0, 1, from.targets};
}

long long align_at(long long align, long long offset)
{
    while (offset % align)
        align /= 2;
    return align;
}

bool is_proved(struct provenance provenance, long long offset, long long bytes, long long align)
{
    return offset >= 0 && bytes > 0 && bytes <= provenance.room - offset &&
           align_at(provenance.align, offset) >= align;
}

static struct provenance advanced(struct provenance from, long long offset)
{
    from.room = offset >= 0 && offset < from.room ? from.room - offset : 0;
    from.align = align_at(from.align, offset);
    return from;
}

static struct provenance indexed(struct node *pointer, const struct node *index, bool backwards)
{
    const struct provenance from = provenance_of(pointer);
    const long long size = pointer->type->element->size;
    long long steps;
    if (from.room && !backwards && size && size < FAR && constant_value(index, &steps) &&
        steps >= 0 && steps < FAR)
        return advanced(from, steps * size);
    return anywhere(from);
}

static struct provenance either(struct provenance one, struct provenance other)
{
    return (struct provenance){
        one.may_be_lost || other.may_be_lost, one.room < other.room ? one.room : other.room,
        one.align < other.align ? one.align : other.align, one.targets | other.targets};
}

struct provenance provenance_of_address(struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind == NODE_VARIABLE || lvalue->kind == NODE_UNNAMED)
        return (struct provenance){false, lvalue->type->size, lvalue->type->align,
                                   lvalue->variable ? lvalue->variable->target : 0};
    if (lvalue->kind == NODE_ELEMENT)
        return lvalue->count == 1 ? provenance_of(lvalue->children[0])
                                  : indexed(lvalue->children[0], lvalue->children[1], false);
    if (lvalue->kind != NODE_MEMBER)
        return unknown;
    struct node *base = lvalue->children[0];
    struct provenance member = advanced(
        base->type->kind == TYPE_POINTER ? provenance_of(base) : provenance_of_address(base),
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

static struct provenance of_binary(const struct node *node)
{
    if (*node->operation == ',')
        return provenance_of(node->children[1]);
    const bool swapped = node->children[0]->type->kind != TYPE_POINTER;
    return indexed(node->children[swapped], node->children[!swapped], *node->operation == '-');
}

struct provenance provenance_of(struct node *pointer)
{
    if (is_null_pointer(pointer))
        return unknown;
    if (pointer->type->kind != TYPE_POINTER)
        return lost;
    switch (pointer->kind) {
    case NODE_PARENTHESES:
    case NODE_CAST:
        return provenance_of(pointer->children[0]);
    case NODE_VARIABLE:
        return has_shadow(pointer->variable) ? pointer->variable->provenance : lost;
    case NODE_ADDRESS:
    case NODE_DECAY:
        return provenance_of_address(pointer->children[0]);
    case NODE_BINARY:
        return of_binary(pointer);
    case NODE_ASSIGN:
    case NODE_STEP:
        return anywhere(provenance_of(pointer->children[0]));
    case NODE_CHOICE:
        return either(provenance_of(pointer->children[1]), provenance_of(pointer->children[2]));
    case NODE_CALL:
        if (passes_pointer_on(pointer))
            return anywhere(provenance_of(pointer->children[0]));
        return pointer->function ? pointer->function->returned : lost;
    default:
        return lost;
    }
}

/* Lets `value` flow into `into`, and says whether that changed anything. */
static bool flow(struct provenance *into, struct node *value)
{
    const struct provenance before = *into;
    *into = either(before, provenance_of(value));
    return into->may_be_lost != before.may_be_lost || into->room != before.room ||
           into->align != before.align || into->targets != before.targets;
}

static bool flow_to_variable(struct variable *variable, struct node *value)
{
    return variable->type->kind == TYPE_POINTER && flow(&variable->provenance, value);
}

static bool flow_through(struct function *function, struct node *node)
{
    bool changed = false;
    if (node->kind == NODE_DECLARATION && node->count) {
        changed = flow_to_variable(node->variable, node->children[0]);
    } else if (node->kind == NODE_ASSIGN && !*node->operation) {
        const struct node *target = unparenthesised(node->children[0]);
        changed =
            target->kind == NODE_VARIABLE && flow_to_variable(target->variable, node->children[1]);
    } else if (node->kind == NODE_RETURN && node->count && function->result->kind == TYPE_POINTER) {
        changed = flow(&function->returned, node->children[0]);
    } else if (node->kind == NODE_CALL && node->function) {
        LIST_EACH (struct variable, parameter, node->function->parameters)
            if (parameter_index < (size_t)node->count)
                changed |= flow_to_variable(parameter, node->children[parameter_index]);
    }
    return changed;
}

/* Only a pointer that is given one value has any room, so the flow has no cycles that shrink it. */
static void start(struct program *program, struct function *function)
{
    function->returned = unknown;
    LIST_EACH (struct variable, variable, function->locals) {
        const bool is_given_one_value =
            !variable->is_assigned &&
            (variable->is_parameter ? !function->is_entry : variable->initial != NULL);
        variable->provenance =
            is_given_one_value ? (struct provenance){false, FAR, FAR, 0} : unknown;
    }
    LIST_EACH (struct variable, parameter, function->parameters) {
        if (function->is_entry && parameter->type->kind == TYPE_POINTER) {
            parameter->provenance.targets = argument_target(parameter_index);
            program->targets[parameter->type->element->space] |= parameter->provenance.targets;
        }
    }
}

/* An array that is only indexed needs no pointer. */
static void find_escapes(const struct function *function)
{
    LIST_EACH (struct node, node, function->nodes) {
        if (node->kind != NODE_ADDRESS && node->kind != NODE_DECAY)
            continue;
        const struct node *user = node->parent;
        while (user->kind == NODE_PARENTHESES)
            user = user->parent;
        struct node *root = root_of(node->children[0]);
        if (root->kind == NODE_VARIABLE && root->variable->target >> CLSAN_REGION_PRIVATE &&
            (node->kind == NODE_ADDRESS || user->kind != NODE_ELEMENT || !indexed_array(user)))
            root->variable->target = 1UL << CLSAN_REGION_ESCAPED;
    }
}

static void number_variables(struct program *program)
{
    LIST_EACH (struct variable, variable, program->variables) {
        const enum space space = variable->type->space;
        if (space == SPACE_PRIVATE) {
            variable->target = 1UL << CLSAN_REGION_PRIVATE;
        } else if (space != SPACE_CONSTANT && variable->type->size &&
                   variable->type->kind != TYPE_SAMPLER) {
            variable->spot = (int)program->shared.count;
            const int bit = CLSAN_REGION_FIRST_VARIABLE + variable->spot;
            variable->target =
                1UL << (bit < CLSAN_REGION_LAST_VARIABLE ? bit : CLSAN_REGION_LAST_VARIABLE);
            program->targets[space] |= variable->target;
            list_add(&program->shared, variable);
        }
    }
    program->targets[SPACE_GLOBAL] |= 1UL << CLSAN_REGION_SVM;
    program->targets[SPACE_PRIVATE] = 1UL << CLSAN_REGION_ESCAPED;
    LIST_EACH (struct function, function, program->reached)
        find_escapes(function);
}

uint64_t argument_target(size_t index)
{
    return 1UL << (index < CLSAN_REGION_LAST_ARGUMENT ? index : CLSAN_REGION_LAST_ARGUMENT);
}

uint64_t targets_of(const struct program *program, struct node *pointer)
{
    return provenance_of(pointer).targets & program->targets[pointer->type->element->space];
}

uint64_t targets_of_lvalue(const struct program *program, struct node *lvalue)
{
    struct node *root = root_of(lvalue);
    if (root->kind == NODE_VARIABLE)
        return root->variable->target;
    return is_lvalue(root) ? targets_of(program, root->children[0]) : 0;
}

void find_provenance(struct program *program)
{
    number_variables(program);
    LIST_EACH (struct function, function, program->reached)
        start(program, function);
    program->targets[SPACE_GENERIC] = program->targets[SPACE_PRIVATE] |
                                      program->targets[SPACE_GLOBAL] |
                                      program->targets[SPACE_LOCAL];
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (struct function, function, program->reached)
            LIST_EACH (struct node, node, function->nodes)
                changed |= flow_through(function, node);
    }
    LIST_EACH (struct function, function, program->reached)
        LIST_EACH (struct node, node, function->nodes)
            if (node->type->kind == TYPE_POINTER && clang_isExpression(node->cursor.kind) &&
                provenance_of(node).may_be_lost)
                program->lost_spaces |= 1U << node->type->element->space;
}
