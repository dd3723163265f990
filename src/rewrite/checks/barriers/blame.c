/* Finds the branch by which a work-item has missed a collective. */
#include "finding/kinds.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/machine.h"

/* For each call; the rest are never blamed. */
enum { MOST_SUSPECTS = 8 };

struct branch {
    const struct node *node;
    uint64_t bit;
};

static bool is_jump(const struct node *node)
{
    return !is_expression(node);
}

void note_branch(struct machine *machine, struct node *node)
{
    struct ir *marker = marker_of(machine->body, node, ROLE_NODE);
    if (!marker || !(is_jump(node) ? divergence_at(node, -1) : node->variation))
        return;
    struct branch *branch = NEW_WITH(struct branch, node, 1U << machine->branches.count % 32);
    struct ir *note = ir_assign(machine->passed, ir_binary(machine->passed, "|", branch->bit));
    list_add(&machine->branches, branch);
    marker->operands[0] = is_jump(node) ? ir_after(ir_list(note), NULL, marker->operands[0])
                                        : ir_sequence(note, marker->operands[0]);
}

static unsigned site_for(struct body *body, const struct node *node, bool is_of_group)
{
    const char *who = is_of_group ? "group" : "sub-group";
    const bool is_known = node->kind != NODE_CALL || !node->collectives;
    const struct fault_message message = {
        "barrier-divergence",
        "9",
        .severity = SEVERITY_ERROR,
        .group = GROUP_SYNC,
        .text = arena_format("reaches `{other}` with only some work-items of a %s%s", who,
                             is_known ? "; the others left by the {operation} at line {line}" : ""),
        .label = is_known ? "some go another way here" : "only some come here",
        .other_label = is_known ? "while the others wait here" : NULL,
        .hint = node->kind == NODE_RETURN
                    ? "those that return never reach `{other}`; in place of returning, guard the "
                      "accesses with the test"
                    : NULL};
    const char *way =
        is_jump(node) ? token_string(&node->unit->tokens.at[node->first]) : "condition";
    const size_t next = body->twin->manifest.sites.count;
    const unsigned site =
        number_of(body->twin, arena_format("branch %p %d", (const void *)node, is_of_group), next);
    return site < next ? site
                       : add_site(body->twin, node, &message, 1, (struct site){.operation = way});
}

/* The jumps past a call, and then the conditions around it, from the innermost on. */
static struct list suspects_for(const struct machine *machine, const struct node *call)
{
    struct list suspects = {0};
    LIST_EACH (struct branch, branch, machine->branches)
        if (is_jump(branch->node) && jumps_past(branch->node, call))
            list_add(&suspects, branch);
    for (const struct node *inner = call; inner->parent; inner = inner->parent)
        LIST_EACH (struct branch, branch, machine->branches)
            if (branch->node == condition_for(inner->parent, inner))
                list_add(&suspects, branch);
    return suspects;
}

/* The site of the first suspect that the work-item has passed. */
static struct ir *culprit_for(const struct machine *machine, const struct stop *stop)
{
    const struct list suspects = suspects_for(machine, stop->call);
    struct branch *const *branches = (struct branch *const *)suspects.items;
    const bool is_of_group = stop->number & 1;
    if (!suspects.count)
        return ir_int(site_for(machine->body, stop->call, is_of_group));
    struct ir *site =
        ir_int(site_for(machine->body, branches[suspects.count - 1]->node, is_of_group));
    for (size_t i = suspects.count - 1 < MOST_SUSPECTS ? suspects.count - 1 : MOST_SUSPECTS; i--;)
        site = ir_choice(ir_binary(machine->passed, "&", branches[i]->bit),
                         site_for(machine->body, branches[i]->node, is_of_group), site);
    return site;
}

struct ir *blaming(const struct machine *machine, const struct stop *stop)
{
    const struct node *call = stop->call;
    if (!(made_by(call) & (BY_GROUP | BY_SUB_GROUP)))
        return ir_nothing();
    struct ir *missed = call->function ? ir_device("CLSAN_NOT_MISSED")
                                       : ir_int(add_place(machine->body->twin, call, call->name));
    return ir_if(ir_binary(machine->at, "!=", machine->chosen),
                 ir_helper("clsan_stay_behind", ir_here(), machine->is_guest,
                           culprit_for(machine, stop), missed));
}
