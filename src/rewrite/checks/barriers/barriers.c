/* Group calls, such as barriers, that only some work-items of a group reach. */
#include "rewrite/checks/barriers/lockstep.h"
#include "rewrite/checks/passes.h"

unsigned end_of(const struct node *node)
{
    return 2 + 2 * node->order;
}

struct ir *deactivating(struct body *body, unsigned until, const struct node *node, const char *way)
{
    const char *cure =
        strcmp(way, "return") == 0
            ? "in place of returning, guard the accesses with the test"
            : "branch on a value that the whole group shares, and guard the accesses with the rest";
    const struct fault_message message = {
        "barrier-divergence",
        "9",
        .severity = SEVERITY_ERROR,
        .text = "reaches `{other}` with only some work-items of a group; the others left by the "
                "{operation} at line {line}",
        .label = "some go another way here",
        .other_label = "while the others wait here",
        .hint = arena_format("all of a group must make each call of `{other}`, or none; %s", cure)};
    const unsigned site = add_site(body->twin, node, &message, 1, (struct site){.operation = way});
    return ir_helper("clsan_deactivate", ir_here(), until, site);
}

struct ir *reactivating(unsigned until)
{
    return ir_helper("clsan_reactivate", ir_here(), until);
}

/* One function that cannot be in lockstep takes all out of it. */
static void begin(struct twin *twin)
{
    bool is_needed = false;
    LIST_EACH (const struct node, node, twin->program->nodes) {
        const char *obstacle = node->owner->is_in_lockstep ? obstacle_at(node) : NULL;
        is_needed |= node->owner->is_in_lockstep;
        if (obstacle) {
            add_gap(twin, node,
                    arena_format("whether a group parts at its barriers, because of %s", obstacle));
            LIST_EACH (struct function, function, twin->program->reached)
                function->is_in_lockstep = false;
            return;
        }
    }
    LIST_EACH (struct body, body, twin->bodies) {
        if (body->is_launched && is_needed) {
            struct ir *votes =
                add_variable(body, array_of(named_type("__local uint"), 4), NULL, NULL);
            ir_add(body->start, ir_helper("clsan_begin_votes", ir_here(),
                                          ir_cast(pointer_into(SPACE_LOCAL, &uint_type),
                                                  ir_helper("CLSAN_HIDDEN", votes))));
        }
        if (body->function->is_in_lockstep)
            put_in_lockstep(body);
    }
}

const struct pass barriers_pass = {GROUP_SYNC | REWRITE_STOPPABLE, .begin = begin};
