#include "rewrite/analysis/taint.h"

#include "finding/kinds.h"
#include "rewrite/analysis/dataflow.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/tree/cells.h"

#define ESCAPED (1UL << CLSAN_REGION_ESCAPED)

uint64_t shadowed_among(const struct program *program, uint64_t regions)
{
    return program->checks & (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD)
               ? regions & ~(program->escaped_grain ? 0 : ESCAPED)
               : 0;
}

uint64_t shadowed_regions_of(const struct program *program, struct node *lvalue)
{
    const struct node *root = root_of(lvalue);
    if (root->kind == NODE_VARIABLE && root->variable->region & CLSAN_PRIVATE_REGIONS)
        return root->variable->taint;
    return shadowed_among(program, regions_of_lvalue(program, lvalue));
}

struct node *literal_parts(struct node *node)
{
    return node->kind == NODE_UNNAMED && node->type->kind == TYPE_VECTOR && node->count == 1 &&
                   node->children[0]->form == FORM_INITIALIZERS
               ? node->children[0]
               : NULL;
}

bool keeps_cells(const struct node *node)
{
    if (node->count != 1 || (node->kind != NODE_CAST && !calls_family(node, "as_")))
        return false;
    const struct type *from = node->children[0]->type;
    return can_be_unset(from) && can_be_unset(node->type) &&
           (cells_of(from) == cells_of(node->type) ||
            (node->kind == NODE_CAST && cells_of(from) == 1));
}

static uint64_t taint_of(const struct program *program, struct node *node)
{
    uint64_t taint = 0;
    if (!can_be_unset(node->type) || node->type->kind == TYPE_ARRAY || !is_expression(node))
        return 0;
    if (node->kind == NODE_PARENTHESES || keeps_cells(node) ||
        (node->kind == NODE_LANES && !is_lvalue(node)))
        return node->children[0]->taint;
    if (is_lvalue(node))
        return shadowed_regions_of(program, node);
    if ((node->kind == NODE_ASSIGN && !*node->operation) ||
        (node->kind == NODE_BINARY && *node->operation == ','))
        return node->children[1]->taint;
    if (node->kind == NODE_CHOICE && node->count == 3 &&
        node->children[0]->type->kind != TYPE_VECTOR)
        return node->children[1]->taint | node->children[2]->taint;
    if (calls_family(node, "vload") && !strstr(node->name, "half") && node->count == 2 &&
        node->children[1]->type->kind == TYPE_POINTER)
        return shadowed_among(program, regions_of(program, node->children[1]));
    for (int i = 0; literal_parts(node) && i < literal_parts(node)->count; i++)
        taint |= literal_parts(node)->children[i]->taint;
    return node->kind == NODE_CALL && node->function ? node->function->taint : taint;
}

static bool add(uint64_t *into, uint64_t taint)
{
    const uint64_t before = *into;
    *into |= taint;
    return *into != before;
}

/* A pointer of lost provenance could lead to the bits of a variable that is gone. */
static bool taint_variable(struct program *program, struct variable *variable, uint64_t taint)
{
    if (!taint || !(variable->region & CLSAN_PRIVATE_REGIONS) || !can_be_unset(variable->type) ||
        variable->is_in_assembly)
        return false;
    if (variable->region != ESCAPED)
        return add(&variable->taint, taint);
    if (program->lost_spaces & (1U << SPACE_PRIVATE | 1U << SPACE_GENERIC))
        return false;
    const long long grain = grain_of(variable->type);
    if (!program->escaped_grain || grain < program->escaped_grain)
        program->escaped_grain = grain;
    return add(&variable->taint, ESCAPED);
}

static bool at_copy(struct program *program, struct variable *variable, struct node *value)
{
    return variable ? taint_variable(program, variable, value->taint)
                    : add(&value->owner->taint, value->taint);
}

static bool at_node(struct program *program, struct node *node)
{
    return add(&node->taint, taint_of(program, node));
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

void find_taints(struct program *program)
{
    const bool is_wanted = program->checks & GROUP_UNINIT;
    LIST_EACH (struct variable, variable, program->variables)
        if (is_wanted && variable->function && !variable->is_parameter && !variable->initial &&
            !variable->is_static && !is_set_first(variable))
            taint_variable(program, variable, variable->region);
    if (is_wanted)
        solve_dataflow(program, (struct dataflow){at_node, at_copy});
    /* A variable is read only where its value is taken, and so has an effect only there. */
    LIST_EACH (struct node, use, program->nodes)
        if (use->kind == NODE_VARIABLE && use->type->kind != TYPE_ARRAY &&
            shadowed_regions_of(program, use))
            for (struct node *node = use; node && !node->has_effect; node = node->parent)
                node->has_effect = true;
}
