#include "rewrite/checks/passes.h"

/* In order. Those that check an operation's values come before `bounds`, so that a faulty access
 * gives one finding. `division` comes after it, since what is done in the access's place must not
 * trap. */
#define PASSES(PASS)      \
    PASS(patterns)        \
    PASS(arguments)       \
    PASS(unread)          \
    PASS(numbers)         \
    PASS(images)          \
    PASS(nan)             \
    PASS(halves)          \
    PASS(precision)       \
    PASS(overflow)        \
    PASS(shadows)         \
    PASS(races)           \
    PASS(fences)          \
    PASS(unset)           \
    PASS(trace)           \
    PASS(bounds)          \
    PASS(division)        \
    PASS(opaque)          \
    PASS(events)          \
    PASS(contraction)     \
    PASS(loops)           \
    PASS(barriers)        \
    PASS(traced_barriers) \
    PASS(loop_entries)    \
    PASS(fault_hook)      \
    PASS(finish)          \
    PASS(pruning)         \
    PASS(unsampled)

#define DECLARE(name) extern const struct pass name##_pass;
#define ROW(name) &name##_pass,
PASSES(DECLARE)
static const struct pass *const passes[] = {PASSES(ROW)};

static struct ir *visit(void *state, struct ir *ir)
{
    struct body *body = state;
    return passes[body->twin->stage]->visit(body, ir);
}

static void run_pass(const struct pass *pass, struct twin *twin)
{
    if (pass->begin)
        pass->begin(twin);
    LIST_EACH (struct body, body, twin->bodies) {
        if (pass->begin_launch && body->is_launched)
            pass->begin_launch(body);
        if (pass->begin_call && !body->is_launched)
            pass->begin_call(body);
        if (pass->visit)
            ir_rewrite(ir_list(body->prologue, body->statements), visit, body);
        if (pass->end_launch && body->is_launched)
            pass->end_launch(body);
    }
    if (pass->end)
        pass->end(twin);
}

void run_passes(struct twin *twin)
{
    for (; twin->stage < COUNT_OF(passes); twin->stage++)
        if (!passes[twin->stage]->groups || passes[twin->stage]->groups & twin->program->checks)
            run_pass(passes[twin->stage], twin);
}
