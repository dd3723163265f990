/* Most groups of a launch are outside the sample whose local memory has a race shadow. On a GPU
 * they take a second copy of the kernel's statements, from which the compiler can drop all that
 * upkeep. */
#include "rewrite/checks/passes.h"

/* In nodes of the tree: about a megabyte of text. */
enum { LARGEST_COPY = 100000 };

/* Whether it can be written twice, and in an inner block. */
static bool can_repeat(const struct node *node)
{
    const struct variable *variable = node->kind == NODE_DECLARATION ? node->variable : NULL;
    if (node->kind == NODE_ASSEMBLY || node->form == FORM_LABEL ||
        (node->form == FORM_CASE && node->owner->has_jumps))
        return false;
    if (variable && (variable->is_static || variable->type->space != SPACE_PRIVATE ||
                     variable->type->kind == TYPE_SAMPLER))
        return false;
    for (int i = 0; i < node->count; i++)
        if (!can_repeat(node->children[i]))
            return false;
    return true;
}

static size_t size_of(const struct ir *ir)
{
    size_t size = 1;
    for (int i = 0; i < ir->count; i++)
        size += size_of(ir->operands[i]);
    return size;
}

static void add_path(struct body *body)
{
    if (body->function->is_machine || !body->twin->program->regions[SPACE_LOCAL])
        return;
    const struct ir *all = body->statements->operands[0];
    int once = all->count;
    while (once && can_repeat(all->slots[once - 1]))
        once--;
    int last = once ? all->slots[once - 1]->last : all->first - 1;
    last += token_is(&all->source->unit->tokens.at[last + 1], ";");
    struct ir *rest = ir_new(IR_LIST, NULL, body->statements->count, body->statements->operands);
    rest->operands[0] = ir_slice(all, once, all->count, last + 1, all->last);
    if (once == all->count || size_of(rest) > LARGEST_COPY)
        return;
    struct ir *path = ir_list(ir_helper("clsan_leave_sample", ir_here()), rest, ir_name("return"));
    struct ir *fork = ir_if(ir_binary(ir_in_context("slot"), "<", 0), path);
    body->statements = ir_list(ir_slice(all, 0, once, all->first, last),
                               ir_only_if(ir_device("CLSAN_HAS_UNSAMPLED_PATH"), fork), rest);
}

const struct pass unsampled_pass = {GROUP_RACE | GROUP_UNINIT, .end_launch = add_path};
