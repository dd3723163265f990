/* Collectives, such as barriers, that only some work-items reach.
 *
 * A function keeps its own control flow where none can be missed, and else becomes a state machine.
 * On a CPU it also does where a barrier is under any condition but a loop's. The compilers there
 * cut a kernel at its barriers, and go wrong when a check adds a branch where two such ways join.
 */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/machine.h"
#include "rewrite/checks/passes.h"

enum { VOTE_WORDS = 9 }; /* see barriers.cl */

static bool is_under_condition(const struct node *node)
{
    for (; node->parent; node = node->parent)
        if (!is_loop(node->parent) && condition_for(node->parent, node))
            return true;
    return false;
}

/* `checks` are those of the reasons above that count. */
static bool needs_machine(const struct node *node, unsigned checks)
{
    const bool is_checked = checks & (GROUP_SYNC | REWRITE_STOPPABLE),
               is_on_cpu = checks & REWRITE_FOR_CPU;
    if (made_by(node))
        return (is_checked && splits(divergence_at(node, -1), made_by(node))) ||
               (is_on_cpu && made_by(node) & BY_GROUP && is_under_condition(node));
    if (node->kind != NODE_RETURN && !target_of_jump(node))
        return false;
    const enum variation variation = is_checked ? divergence_at(node, -1) : SAME_IN_GROUP;
    LIST_EACH (const struct node, call, node->owner->nodes)
        if (call->collectives && call->kind == NODE_CALL &&
            (splits(variation, made_by(call)) || (is_on_cpu && made_by(call) & BY_GROUP)) &&
            jumps_past(node, call))
            return true;
    return false;
}

/* The index of the first statement of a function's own that must be in a machine; or, if there is
 * none, their count. No `goto` may lead into a machine or out of it. */
static int first_in_machine(const struct function *function, unsigned checks)
{
    const struct node *block = function->body;
    int start = block->last, index = 0;
    LIST_EACH (const struct node, node, function->nodes)
        if (function->collectives && node->first < start && needs_machine(node, checks))
            start = node->first;
    LIST_EACH (const struct node, jump, function->gotos) {
        const struct node *label = start < block->last ? target_of_jump(jump) : NULL;
        start = label && label->first < start ? label->first : start;
        start = label && jump->first < start ? jump->first : start;
    }
    while (index < block->count && block->children[index]->last < start)
        index++;
    return index;
}

/* A function that a machine calls may have guests. */
static void mark_machine(struct function *function)
{
    if (function->is_machine || !(function->collectives & (BY_GROUP | BY_SUB_GROUP)))
        return;
    function->is_machine = true;
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function)
            mark_machine(node->function);
}

/* One function that cannot be a machine keeps all as they are. */
static bool has_obstacle(struct twin *twin, bool is_gap)
{
    LIST_EACH (const struct node, node, twin->program->nodes) {
        const char *obstacle = node->owner->is_machine ? obstacle_at(node) : NULL;
        if (node->owner->is_machine && !dialect_macro(&node->unit->dialect, "__clang__"))
            obstacle = "a compiler that is not Clang";
        if (obstacle && is_gap)
            add_gap(twin, node,
                    arena_format("whether a group parts at its barriers, because of %s", obstacle));
        if (obstacle)
            return true;
    }
    return false;
}

/* A loop that may not run at all is a branch that leads to barriers. */
static struct ir *visit_loops(void *state, struct ir *ir)
{
    const int end = *(const int *)state;
    for (int i = 0; ir->kind == IR_SOURCE && i < ir->count; i++) {
        const struct node *loop = ir->slots[i];
        if (is_loop(loop) && loop->form != FORM_DO && loop->collectives & BY_GROUP &&
            loop->first < end && !divergence_at(loop, -1)) {
            take_in_pragmas(ir, i);
            ir->operands[i] = ir_after(ir_list(rejoining(BY_GROUP)), NULL, ir->operands[i]);
        }
    }
    return ir;
}

static void begin(struct twin *twin)
{
    const struct program *program = twin->program;
    bool may_diverge = false;
    LIST_EACH (struct function, function, program->reached) {
        const int count = function->body->count;
        may_diverge |= first_in_machine(function, program->checks & ~REWRITE_FOR_CPU) < count;
        if (first_in_machine(function, program->checks) < count)
            mark_machine(function);
    }
    if (has_obstacle(twin, may_diverge)) {
        LIST_EACH (struct function, function, program->reached)
            function->is_machine = false;
        return;
    }
    LIST_EACH (struct body, body, twin->bodies) {
        const struct function *function = body->function;
        const struct node *block = function->body;
        const int from = !function->is_machine ? block->count
                         : body->is_launched   ? first_in_machine(function, program->checks)
                                               : 0;
        int end = from < block->count ? block->children[from]->first : block->last;
        if (program->checks & REWRITE_FOR_CPU)
            ir_rewrite(body->statements, visit_loops, &end);
        if (from < block->count)
            make_machine(body, from);
        twin->has_votes |= function->is_machine && function->collectives & BY_GROUP;
    }
}

static void end_launch(struct body *body)
{
    ir_add(body->start, ir_assign(ir_in_context("is_guest"), 0));
    if (!body->twin->has_votes)
        return;
    struct ir *votes =
        add_variable(body, array_of(named_type("__local uint"), VOTE_WORDS), NULL, NULL);
    ir_add(body->start, ir_helper("clsan_begin_votes", ir_here(),
                                  ir_cast(pointer_into(SPACE_LOCAL, &uint_type),
                                          ir_helper("CLSAN_HIDDEN", votes))));
}

const struct pass barriers_pass = {.begin = begin, .end_launch = end_launch};
