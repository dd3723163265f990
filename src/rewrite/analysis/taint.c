#include "rewrite/analysis/taint.h"

#include "finding/kinds.h"
#include "rewrite/analysis/dataflow.h"
#include "rewrite/analysis/derivation.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/tree/cells.h"

#define ESCAPED (1ULL << CLSAN_REGION_ESCAPED)

uint64_t shadowed_among(const struct program *program, uint64_t regions)
{
    return program->checks & (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD | GROUP_SUSPECT)
               ? regions & ~(program->escaped_grain ? 0 : ESCAPED)
               : 0;
}

bool has_own_mask(const struct variable *variable)
{
    return variable->taint && variable->region >> CLSAN_REGION_PRIVATE &&
           (variable->type->kind == TYPE_INTEGER || variable->type->kind == TYPE_FLOAT);
}

uint64_t shadowed_regions_of(const struct program *program, struct node *lvalue)
{
    const struct node *root = root_of(lvalue);
    if (root->kind == NODE_VARIABLE && root->variable->region & CLSAN_PRIVATE_REGIONS)
        return has_own_mask(root->variable) ? 0 : root->variable->taint;
    return shadowed_among(program, regions_of_lvalue(program, lvalue));
}

static bool add(uint64_t *into, uint64_t regions)
{
    const uint64_t before = *into;
    *into |= regions;
    return *into != before;
}

/* A pointer of lost provenance could lead to the bits of a variable that is gone. */
static bool taint_variable(struct program *program, struct variable *variable, uint64_t taint,
                           uint64_t copied)
{
    if (!taint || !(variable->region & CLSAN_PRIVATE_REGIONS) || !can_be_unset(variable->type) ||
        variable->is_in_assembly)
        return false;
    if (variable->region != ESCAPED)
        return add(&variable->taint, taint) + add(&variable->copied, copied);
    if (program->lost_spaces & (1U << SPACE_PRIVATE | 1U << SPACE_GENERIC))
        return false;
    const long long grain = grain_of(variable->type);
    if (!program->escaped_grain || grain < program->escaped_grain)
        program->escaped_grain = grain;
    variable->copied = ESCAPED;
    program->escaped_taint |= taint & ~ESCAPED;
    return add(&variable->taint, ESCAPED);
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    if (variable)
        return taint_variable(program, variable, value->taint, value->copied);
    return add(&value->owner->taint, value->taint) + add(&value->owner->copied, value->copied);
}

/* A store through a private pointer may reach any variable whose address is taken. */
static bool taint_pointee(struct program *program, uint64_t regions, uint64_t taint)
{
    bool changed = false;
    if (regions & ESCAPED &&
        taint & ~(program->has_tainted_escapes ? program->escaped_taint | ESCAPED : 0))
        LIST_EACH (struct variable, variable, program->variables)
            changed |= variable->region == ESCAPED && taint_variable(program, variable, taint, 0);
    program->has_tainted_escapes |= regions & ESCAPED && taint;
    return changed;
}

static bool take_from(struct node *node, const struct node *operand, bool is_copy)
{
    return add(&node->taint, operand->taint) + add(&node->copied, is_copy ? operand->copied : 0);
}

static bool at_load(const struct program *program, struct node *node)
{
    const struct variable *variable = is_lvalue(node) ? root_of(node)->variable : NULL;
    const struct node *image = calls_family(node, "read_image") ? node->children[0] : NULL;
    uint64_t regions = 0;
    if (variable && variable->region & CLSAN_PRIVATE_REGIONS)
        return add(&node->taint, variable->taint) + add(&node->copied, variable->copied);
    if (is_lvalue(node))
        regions = shadowed_regions_of(program, node);
    else if (image)
        regions = regions_of_image(image);
    else if (node->count && node->children[node->count - 1]->type->kind == TYPE_POINTER)
        regions = shadowed_among(program, regions_of(program, node->children[node->count - 1]));
    return add(&node->taint, regions) + add(&node->copied, regions);
}

static bool at_value(const struct program *program, struct node *node)
{
    const enum derivation derivation = derivation_of(node);
    const struct node *list = derivation == FROM_PARTS ? literal_parts(node) : node;
    bool changed = may_spoil_lanes(node) && add(&node->taint, 1ULL << CLSAN_REGION_PRIVATE);
    if (derivation == FROM_MEMORY)
        return at_load(program, node);
    if (derivation == FROM_FUNCTION)
        return add(&node->taint, node->function->taint) +
               add(&node->copied, node->function->copied);
    for (int i = 0; i < list->count; i++) {
        const struct node *operand = list->children[i];
        const bool is_source = derivation == FROM_LAST ? i == list->count - 1
                               : derivation == FROM_ARM || derivation == FROM_RIGHT
                                   ? i > 0
                                   : derivation || (operand->taint && initialised_by(operand).type);
        changed |= is_source && take_from(node, operand, derivation < FROM_UPDATE);
    }
    return changed;
}

static bool at_node(struct program *program, struct node *node)
{
    bool changed = at_value(program, node);
    if (calls_family(node, "vstore") && node->count == 3 &&
        node->children[2]->type->kind == TYPE_POINTER)
        changed |= taint_pointee(program, regions_of(program, node->children[2]),
                                 node->children[0]->taint);
    if (is_memory_call(node) && node->children[1]->type->kind == TYPE_POINTER)
        changed |= taint_pointee(program, regions_of(program, node->children[0]),
                                 shadowed_among(program, regions_of(program, node->children[1])));
    if ((node->kind != NODE_ASSIGN && node->kind != NODE_STEP) || !node->taint)
        return changed;
    struct variable *variable = root_of(node->children[0])->variable;
    return (variable ? taint_variable(program, variable, node->taint, node->copied)
                     : taint_pointee(program, regions_of_lvalue(program, node->children[0]),
                                     node->taint)) ||
           changed;
}

/* Whether each use comes after an assignment to the whole of it, in a block around the use. */
static bool is_set_first(const struct variable *variable)
{
    int safe_until = 0;
    LIST_EACH (const struct node, use, variable->uses) {
        const struct node *change = use->parent, *block = change->parent;
        if (use->first < safe_until)
            continue;
        const bool is_start = is_form(block, FORM_FOR) && loop_of(block).start == change;
        const struct node *next =
            use_index + 1 < variable->uses.count ? variable->uses.items[use_index + 1] : NULL;
        if (change->kind != NODE_ASSIGN || *change->operation || change->children[0] != use ||
            (next && next->first <= change->last) || !(is_start || is_plain_block(block)))
            return false;
        safe_until = block->last + 1;
    }
    return !variable->function->has_jumps;
}

bool may_start_unset(const struct variable *variable)
{
    if (!variable->function || variable->is_parameter || variable->is_static)
        return false;
    if (!variable->initial)
        return !is_set_first(variable);
    return variable->initial->form != FORM_INITIALIZERS && variable->type->kind != TYPE_ARRAY &&
           variable->uses.count && holds(variable->initial, variable->uses.items[0]);
}

void find_taints(struct program *program)
{
    /* The lanes that a division spoils are followed as unset ones are. */
    LIST_EACH (const struct node, node, program->nodes)
        program->checks |=
            program->checks & GROUP_BOUNDS && may_spoil_lanes(node) ? GROUP_UNINIT : 0;
    if (program->checks & GROUP_UNINIT) {
        LIST_EACH (struct variable, variable, program->variables) {
            variable->starts_unset =
                may_start_unset(variable) && !variable->is_set_when_read &&
                taint_variable(program, variable, variable->region, variable->region);
            program->escaped_taint |= variable->starts_unset ? variable->region & ESCAPED : 0;
        }
        solve_dataflow(program, (struct dataflow){at_node, at_copy});
    }
    /* A variable is read only where its value is taken, and so has an effect only there. */
    LIST_EACH (struct node, use, program->nodes)
        if (use->kind == NODE_VARIABLE && use->type->kind != TYPE_ARRAY &&
            (use->variable->taint || shadowed_regions_of(program, use)))
            for (struct node *node = use; node && !node->has_effect; node = node->parent)
                node->has_effect = true;
}
