/* Tells of the code that no pass understands and that may touch memory: inline assembly, and the
 * built-ins that still stand as they were written. All around it is checked. */
#include "device/shadows.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/place.h"
#include "rewrite/source/assembly.h"

static void make_opaque(struct twin *twin, uint64_t regions)
{
    for (int i = 0; i < CLSAN_REGIONS; i++)
        twin->manifest.facts.regions[i].is_opaque |= regions >> i & 1;
}

static void note_assembly(struct twin *twin, const struct node *node)
{
    bool is_wild = has_memory_instruction(node->unit->tokens, node->first), is_gap = false;
    for (int i = 0; i < node->count; i++) {
        struct node *operand = node->children[i];
        const struct variable *variable = root_of(stripped(operand))->variable;
        is_wild |=
            holds_pointer(operand->type) || is_memory_operand(node->unit->tokens, operand->first);
        if (!is_in_place(operand) ||
            (variable && variable->region & CLSAN_PRIVATE_REGIONS && is_certain(operand)))
            continue;
        make_opaque(twin, regions_of_lvalue(twin->program, stripped(operand)));
        is_gap = true;
    }
    if (is_wild)
        make_opaque(twin, UINT64_MAX);
    if (is_wild || is_gap)
        add_gap(twin, node, "inline assembly that may touch memory");
}

/* By its name. What it orders would look like races. */
static bool may_order_memory(const struct node *call)
{
    static const char *const parts[] = {"bar", "sync", "shfl", "fence", "wait"};
    for (size_t i = 0; call->is_foreign && i < COUNT_OF(parts); i++)
        if (strstr(call->name, parts[i]))
            return true;
    return false;
}

static void note_builtin(struct twin *twin, const struct node *call)
{
    bool has_object = false;
    if (calls_builtin(
            call, "printf prefetch get_fence to_global to_local to_private __builtin_prefetch") ||
        calls_family(call, "as_") || calls_family(call, "get_image_"))
        return;
    for (int i = 0; i < call->count; i++) {
        has_object |= has_provenance(call->children[i]->type);
        if (call->children[i]->type->kind == TYPE_POINTER)
            make_opaque(twin, regions_of(twin->program, call->children[i]));
        if (call->children[i]->type->kind == TYPE_IMAGE)
            make_opaque(twin, regions_of_image(call->children[i]));
    }
    if (may_order_memory(call))
        make_opaque(twin, ~CLSAN_PRIVATE_REGIONS);
    if (has_object || may_order_memory(call))
        add_gap(twin, call, arena_format("a call of `%s`", call->name));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    if (written_as(ir, NODE_CALL))
        note_builtin(body->twin, ir->source);
    else if (ir->kind == IR_SOURCE && ir->source->kind == NODE_ASSEMBLY)
        note_assembly(body->twin, ir->source);
    return ir;
}

const struct pass opaque_pass = {.visit = visit};
