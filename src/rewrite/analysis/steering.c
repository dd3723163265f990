#include "rewrite/analysis/steering.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/uniform.h"

#define ALL_BITS UINT64_MAX
#define ESCAPED ((uint64_t)1 << CLSAN_REGION_ESCAPED)

struct slice {
    const struct program *program;
    struct steering found;
    uint64_t *of_node, *of_variable, *of_result; /* the bits that are demanded */
    bool *is_steered;                            /* it counts whether the node is evaluated */
    bool needs_escaped_stores;                   /* those through private pointers */
    bool has_changed;
};

static bool add(struct slice *slice, uint64_t *bits, uint64_t more)
{
    const bool changes = more & ~*bits;
    *bits |= more;
    slice->has_changed |= changes;
    return changes;
}

static void demand(struct slice *slice, struct node *node, uint64_t bits);

static void demand_operands(struct slice *slice, const struct node *node)
{
    for (int i = 0; i < node->count; i++)
        demand(slice, node->children[i], ALL_BITS);
}

/* GNU's `a ?: b` has no kind of its own. */
static void steer(struct slice *slice, const struct node *node)
{
    for (; node && !slice->is_steered[node->index]; node = node->parent) {
        const struct node *outer = node->parent;
        slice->is_steered[node->index] = slice->has_changed = true;
        if (outer && condition_for(outer, node))
            demand(slice, condition_for(outer, node), ALL_BITS);
        else if (outer && is_form(outer, FORM_DESIGNATED) && node != outer->children[0])
            demand(slice, outer->children[0], ALL_BITS);
    }
}

/* Stores into a compound literal are not followed. */
static void demand_address(struct slice *slice, struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (!is_lvalue(lvalue)) {
        slice->found.is_fixed &= lvalue->form != FORM_COMPOUND_LITERAL;
        demand(slice, lvalue, ALL_BITS);
        return;
    }
    for (int i = 0; i < lvalue->count; i++) {
        if (i || lvalue->children[0]->type->kind == TYPE_POINTER)
            demand(slice, lvalue->children[i], ALL_BITS);
        else
            demand_address(slice, lvalue->children[0]);
    }
}

/* An unset value that steers is a fault, where the checks follow it. */
static void demand_variable(struct slice *slice, const struct variable *variable, uint64_t bits)
{
    if (!add(slice, &slice->of_variable[variable->number], bits))
        return;
    slice->needs_escaped_stores |= variable->region == ESCAPED;
    slice->found.is_fixed &=
        variable->starts_unset || variable->is_set_when_read || !may_start_unset(variable);
    if (variable->is_parameter && variable->function->is_entry && !has_provenance(variable->type))
        slice->found.bits[__builtin_ctzll(argument_region((size_t)variable->parameter_index))] |=
            variable->type->kind == TYPE_INTEGER ? bits : ALL_BITS;
}

static void demand_contents(struct slice *slice, uint64_t regions)
{
    slice->found.contents |= regions & ~CLSAN_PRIVATE_REGIONS;
    if (regions & ESCAPED)
        LIST_EACH (const struct variable, variable, slice->program->variables)
            if (variable->region == ESCAPED)
                demand_variable(slice, variable, ALL_BITS);
}

static void demand_load(struct slice *slice, struct node *lvalue, uint64_t bits)
{
    const struct variable *variable = root_of(lvalue)->variable;
    demand_address(slice, lvalue);
    if (variable && variable->region & CLSAN_PRIVATE_REGIONS)
        demand_variable(slice, variable, lvalue->variable ? bits : ALL_BITS);
    else
        demand_contents(slice, regions_of_lvalue(slice->program, lvalue));
}

static bool gives_one_answer(const struct node *call)
{
    if (calls_family(call, "convert_") || calls_family(call, "get_image_") ||
        calls_family(call, "get_global_") || calls_family(call, "get_local_"))
        return true;
    return !is_made_of(call->type, TYPE_FLOAT) &&
           calls_builtin(call, "get_group_id get_num_groups get_enqueued_local_size get_work_dim "
                               "abs abs_diff add_sat sub_sat hadd rhadd clamp min max clz ctz "
                               "popcount rotate upsample mul_hi mad_hi mad_sat mul24 mad24 select "
                               "bitselect any all shuffle shuffle2 __builtin_expect");
}

static void demand_builtin(struct slice *slice, const struct node *call)
{
    slice->found.is_fixed &= !call->is_foreign && gives_one_answer(call);
    slice->found.uses_groups |= strstr(call->name, "_local_") || strstr(call->name, "_group");
    demand_operands(slice, call);
    for (int i = 0; i < call->count; i++)
        if (call->children[i]->type->kind == TYPE_POINTER)
            demand_contents(slice, regions_of(slice->program, call->children[i]));
}

static uint64_t sign_of(const struct type *type)
{
    return (uint64_t)1 << (type->size * 8 - 1);
}

static bool is_plain_integer(const struct type *type)
{
    return type->kind == TYPE_INTEGER && !type->is_bool && type->size <= 8;
}

/* The bits of one operand that those of the result depend on. */
static uint64_t bits_of_operand(const struct node *node, int index, uint64_t bits)
{
    const struct type *type = node->children[index]->type;
    long long other;
    if (!is_plain_integer(node->type) || !is_plain_integer(type))
        return ALL_BITS;
    if (node->kind == NODE_PARENTHESES || node->kind == NODE_CAST)
        return bits | (bits / 2 >= sign_of(type) ? sign_of(type) : 0);
    if (node->kind != NODE_BINARY)
        return ALL_BITS;
    const bool is_constant = constant_value(node->children[!index], &other);
    if (word_in(node->operation, "& | ^"))
        return *node->operation == '&' && is_constant ? bits & (uint64_t)other : bits;
    if (word_in(node->operation, "+ - *"))
        return ALL_BITS >> __builtin_clzll(bits);
    if (*node->operation == '%' && !index && is_constant && other > 0 && !(other & (other - 1)))
        return (uint64_t)(other - 1) | (type->is_signed ? sign_of(type) : 0);
    return ALL_BITS;
}

/* Each build of a twin may round in its own way, and each launch have its objects elsewhere. */
static bool may_differ(const struct program *program, const struct node *node)
{
    const bool computes = node->kind == NODE_BINARY || node->kind == NODE_STEP ||
                          (node->kind == NODE_ASSIGN && *node->operation);
    uint64_t regions = 0;
    int pointers = 0;
    for (int i = 0; i < node->count; i++) {
        struct node *operand = node->children[i];
        if (computes && is_made_of(operand->type, TYPE_FLOAT) &&
            !word_in(node->operation, "== != < <= > >="))
            return true;
        pointers += operand->type->kind == TYPE_POINTER;
        regions |= operand->type->kind == TYPE_POINTER ? regions_of(program, operand) : 0;
    }
    if (!pointers || node->type->kind == TYPE_POINTER || node->type->is_bool ||
        node->kind == NODE_CHOICE || (node->operation && word_in(node->operation, "! && || == !=")))
        return node->form == FORM_STATEMENT_EXPRESSION;
    return pointers != 2 || node->kind != NODE_BINARY || regions & (regions - 1);
}

static void demand(struct slice *slice, struct node *node, uint64_t bits)
{
    long long value;
    if (!add(slice, &slice->of_node[node->index], bits) || constant_value(node, &value))
        return;
    if (is_lvalue(node) && node->kind != NODE_PARENTHESES) {
        demand_load(slice, node, bits);
    } else if (node->kind == NODE_ADDRESS || node->kind == NODE_DECAY) {
        demand_address(slice, node->children[0]);
    } else if (node->kind == NODE_CALL && node->function) {
        slice->found.is_fixed &= node->function->body != NULL;
        if (node->function->body)
            add(slice, &slice->of_result[node->function->index], bits);
    } else if (node->kind == NODE_CALL) {
        demand_builtin(slice, node);
    } else {
        slice->found.is_fixed &= !may_differ(slice->program, node);
        for (int i = 0; i < node->count; i++)
            demand(slice, node->children[i], bits_of_operand(node, i, bits));
    }
}

static bool may_store_in_escaped(const struct slice *slice, const struct node *call)
{
    for (int i = 0; i < call->count; i++)
        if (call->children[i]->type->kind == TYPE_POINTER &&
            regions_of(slice->program, call->children[i]) & ESCAPED)
            return true;
    return false;
}

static void follow_store(struct slice *slice, struct node *node)
{
    struct node *target = unparenthesised(node->children[0]);
    const struct variable *variable = root_of(target)->variable;
    uint64_t bits = variable ? slice->of_variable[variable->number] : 0;
    if (!variable && slice->needs_escaped_stores &&
        regions_of_lvalue(slice->program, target) & ESCAPED)
        bits = ALL_BITS;
    if (!bits)
        return;
    steer(slice, node);
    if (node->kind == NODE_STEP || *node->operation) {
        demand(slice, node, ALL_BITS);
    } else {
        demand_address(slice, target);
        demand(slice, node->children[1], target->variable ? bits : ALL_BITS);
    }
}

static void follow_call(struct slice *slice, struct node *call)
{
    const struct function *callee = call->function;
    if (callee && callee->body) {
        if (slice->is_steered[callee->body->index])
            steer(slice, call);
        LIST_EACH (const struct variable, parameter, callee->parameters)
            if ((int)parameter_index < call->count)
                demand(slice, call->children[parameter_index],
                       slice->of_variable[parameter->number]);
    } else if (slice->needs_escaped_stores && may_store_in_escaped(slice, call)) {
        steer(slice, call);
        demand(slice, call, ALL_BITS);
    }
}

/* Takes in a node that gives a value to what is demanded, or that jumps past what is steered. */
static void follow(struct slice *slice, struct node *node)
{
    const struct node *left = node->kind == NODE_RETURN || node->form == FORM_GOTO
                                  ? node->owner->body
                                  : target_of_jump(node);
    const uint64_t bits = node->kind == NODE_DECLARATION
                              ? slice->of_variable[node->variable->number]
                          : node->kind == NODE_RETURN ? slice->of_result[node->owner->index]
                                                      : 0;
    if ((left && slice->is_steered[left->index]) || (bits && node->count))
        steer(slice, node);
    if (bits && node->count)
        demand(slice, node->children[0], bits);
    if (node->kind == NODE_ASSIGN || node->kind == NODE_STEP)
        follow_store(slice, node);
    else if (node->kind == NODE_CALL)
        follow_call(slice, node);
    slice->found.is_fixed &= node->kind != NODE_ASSEMBLY;
}

/* Whether an argument of a built-in only says what is stored or passed on, and not where. */
static bool is_only_value(const struct node *call, int index)
{
    if (calls_family(call, "vstore"))
        return index == 0;
    if (calls_family(call, "write_image"))
        return index == call->count - 1;
    return call->children[index]->type->kind != TYPE_POINTER &&
           (calls_family(call, "atom") || has_second_result(call));
}

static void start_at(struct slice *slice, struct node *node)
{
    steer(slice, node);
    if (is_lvalue(node))
        demand_address(slice, node);
    else if (node->kind == NODE_CALL)
        for (int i = 0; i < node->count; i++)
            demand(slice, node->children[i], is_only_value(node, i) ? 0 : ALL_BITS);
}

struct steering find_steering(const struct program *program, struct list nodes)
{
    struct slice slice = {program,
                          {.is_fixed = !program->imports_pointers && !program->shares_variables},
                          arena_array(program->indexed.count, sizeof(uint64_t)),
                          arena_array(program->variables.count, sizeof(uint64_t)),
                          arena_array(program->reached.count, sizeof(uint64_t)),
                          arena_array(program->indexed.count, sizeof(bool)),
                          .has_changed = true};
    LIST_EACH (struct node, node, nodes)
        start_at(&slice, node);
    while (slice.has_changed) {
        slice.has_changed = false;
        for (size_t i = program->indexed.count; i--;)
            follow(&slice, program->indexed.items[i]);
    }
    slice.found.is_fixed &= !slice.found.contents;
    return slice.found;
}
