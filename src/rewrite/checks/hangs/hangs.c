/* Launches that do not end, and work-items that do not. The layer puts both into words. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/passes.h"

static const struct fault_message messages[] = {{.kind = "kernel-hang", .wording = "loop"}};

static struct ir *trips_of(struct body *body, const struct node *loop)
{
    return zeroed(body, arena_format("trips%u", loop->order), &ulong_type);
}

static void restart_loops(struct body *body, const struct node *node, struct ir *steps)
{
    if (is_loop(node))
        ir_add(steps, ir_assign(trips_of(body, node), 0));
    for (int i = 0; i < node->count && node->kind == NODE_STATEMENT && !is_loop(node); i++)
        restart_loops(body, node->children[i], steps);
}

/* A loop in a function with a barrier is named, and not left: its work-items would see the order to
 * stop in different rounds. */
static struct ir *visit_loop(struct body *body, struct ir *ir)
{
    const struct node *loop = written_as(ir, NODE_STATEMENT);
    for (int i = 0; is_loop(loop) && i < ir->count; i++) {
        if (loop->children[i] != loop_of(loop).body)
            continue;
        struct node head = *loop;
        struct ir *steps = ir_steps();
        take_in_pragmas(ir, i);
        head.last = ir->slots[i]->first - 1;
        restart_loops(body, loop->children[i], steps);
        struct ir *is_stopped =
            ir_helper("clsan_is_stopped", ir_here(), ADD_SITE(body, &head, messages, 0),
                      ir_prefix("&", trips_of(body, loop)));
        struct ir *test =
            ir_and(ir_then(steps, is_stopped), ir_int(!(body->function->collectives & BY_GROUP)));
        ir->operands[i] =
            ir_new(IR_IF_ELSE, NULL, OPERANDS(test, ir_name("break"), ir->operands[i]));
    }
    return ir;
}

const struct pass loops_pass = {REWRITE_STOPPABLE, .visit = visit_loop};

static struct ir *finishing(const struct body *body)
{
    struct ir *finish = ir_helper("clsan_finish", ir_here());
    return body->twin->has_events ? ir_list(ir_helper("clsan_end_copies", ir_here()), finish)
                                  : finish;
}

static struct ir *visit_return(struct body *body, struct ir *ir)
{
    if (!body->is_launched || !written_as(ir, NODE_RETURN))
        return ir;
    struct ir *all = ir_new(IR_ONCE, NULL, ir->count, ir->operands);
    ir_add(all, finishing(body));
    ir_add(all, ir_name("return"));
    return all;
}

static void end_launch(struct body *body)
{
    ir_add(body->statements, finishing(body));
}

/* A CPU's counters need a cache line each. A GPU's must be further apart, or one slice of its cache
 * makes all their atomics, and small groups end faster than it can count them. */
static void place_counters(struct twin *twin)
{
    enum { ON_CPU = 64, ELSEWHERE = 1024 };
    const uint32_t stride = twin->program->checks & REWRITE_FOR_CPU ? ON_CPU : ELSEWHERE;
    twin->manifest.facts.counter_stride = stride;
    define_macro(twin, "CLSAN_COUNTER_STRIDE", ir_int(stride));
}

const struct pass finish_pass = {GROUP_SYNC, .begin = place_counters, .visit = visit_return,
                                 .end_launch = end_launch};
