/* Moves a work-item's time on at whatever orders memory for its group: barriers, and waits for
 * copies. */
#include "rewrite/analysis/acquire.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

static void describe_barrier(struct twin *twin, const struct node *call)
{
    struct twin_facts *facts = &twin->manifest.facts;
    const bool is_of_group = collective_of(call) == BY_GROUP;
    long long fences = FENCE_LOCAL | FENCE_GLOBAL;
    constant_value(call->children[0], &fences);
    facts->has_sub_groups |= !is_of_group;
    facts->has_global_phases |= !is_of_group || fences & ~FENCE_LOCAL;
    if (is_of_group) {
        const struct barrier barrier = {add_place(twin, call, call->name), (uint32_t)fences};
        ADD_ROW(twin->manifest.barriers, &barrier);
    }
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct node *call = written_as(ir, NODE_CALL);
    const struct access *access = ir->details;
    if (call && call->count &&
        calls_builtin(call, "barrier work_group_barrier sub_group_barrier")) {
        struct ir *steps = ir_steps(), *fences = evaluate(steps, ir->operands[0]);
        describe_barrier(body->twin, call);
        ir->operands[0] =
            ir_then(steps, ir_helper("CLSAN_FENCES", fences, collective_of(call) == BY_GROUP));
    } else if (is_marker(ir, ROLE_ACCESS) && access->kind == ACCESS_WAIT) {
        ir->operands[0] = ir_sequence(
            ir->operands[0],
            ir_cast(&void_type,
                    ir_helper("CLSAN_FENCES",
                              ir_name("(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"), 1)));
    }
    return ir;
}

/* Images share their time with global memory. */
static void end(struct twin *twin)
{
    bool has_image_fence = false;
    LIST_EACH (const struct variable, variable, twin->program->variables)
        has_image_fence |=
            variable->type->kind == TYPE_IMAGE && variable->type->image_access != IMAGE_READ_ONLY;
    define_macro(twin, "CLSAN_GLOBAL_FENCES",
                 ir_name(has_image_fence ? "(~CLK_LOCAL_MEM_FENCE)" : "CLK_GLOBAL_MEM_FENCE"));
    define_macro(twin, "CLSAN_SHARES_ACQUIRES", ir_int(has_acquires(twin->program)));
    define_macro(twin, "CLSAN_HAS_SUB_GROUPS", ir_int(twin->manifest.facts.has_sub_groups));
    define_macro(twin, "CLSAN_SUB_GROUP_SIZE",
                 twin->manifest.facts.has_sub_groups
                     ? ir_new(IR_CALL, "get_max_sub_group_size", 0, NULL)
                     : ir_int(0));
}

const struct pass fences_pass = {WITH_SHADOWS, .visit = visit, .end = end};
