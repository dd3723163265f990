/* Tells the layer what a launch's *pattern* depends on: which accesses each work-item makes, and
 * between which barriers. See layer/shadows/schedule.h. */
#include "rewrite/analysis/repetition.h"
#include "rewrite/analysis/steering.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

/* A guess, for what may happen more than once. An atomic counts as much. */
enum { MANY_TIMES = 16 };

struct accesses {
    struct twin_facts *facts;
    uint64_t local_regions;
    struct list all, local; /* nodes */
    bool has_copies;        /* asynchronous ones: which a wait ends is not followed */
};

/* A guess of how often a work-item gets to a node, from the loops around it in its function. */
static uint64_t likely_times(const struct node *node)
{
    enum { MOST_TIMES = 4096 };
    uint64_t times = 1;
    for (; node && times < MOST_TIMES; node = node->parent)
        times *= is_loop(node) ? MANY_TIMES : 1;
    return times;
}

static struct ir *note_access(void *state, struct ir *ir)
{
    struct accesses *accesses = state;
    const struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    for (; access; access = access->second) {
        const uint64_t regions = access->regions & ~CLSAN_PRIVATE_REGIONS;
        accesses->has_copies |= access->kind == ACCESS_COPY;
        if (!regions && !access->may_be_outside && !access->place.subscripts.count)
            continue;
        const unsigned times =
            !access->count && !access->atomic && runs_once(access->node) ? 1 : MANY_TIMES;
        list_add(&accesses->all, access->node);
        if (regions & accesses->local_regions)
            list_add(&accesses->local, access->node);
        accesses->facts->accesses += times;
        accesses->facts->likely_accesses += times > 1 ? likely_times(access->node) + times : 1;
        for (int i = 0; i < CLSAN_REGIONS; i++)
            accesses->facts->regions[i].accesses += regions >> i & 1 ? times : 0;
        /* An atomic's scope may be its group. */
        accesses->facts->depends_on_groups |= access->kind == ACCESS_ATOMIC;
    }
    return ir;
}

/* What is set in local memory, and where it is used, also depends on each value that may be unset.
 */
static void add_other_nodes(struct accesses *accesses, const struct program *program)
{
    LIST_EACH (struct node, node, program->indexed) {
        const bool is_barrier = collective_of(node) && strstr(node->name, "barrier");
        if (is_barrier)
            list_add(&accesses->all, node);
        if (is_barrier || (node->kind != NODE_CALL &&
                           node->taint & (accesses->local_regions | CLSAN_PRIVATE_REGIONS)))
            list_add(&accesses->local, node);
        accesses->facts->depends_on_groups |= is_barrier;
    }
}

static void add_steering(struct twin_facts *facts, const struct steering *steering)
{
    for (int i = 0; i < CLSAN_REGIONS; i++)
        facts->regions[i].steering_bits |= steering->bits[i];
    facts->steering_contents |= steering->contents;
    facts->depends_on_groups |= steering->uses_groups;
}

static void begin(struct twin *twin)
{
    struct twin_facts *facts = &twin->manifest.facts;
    struct accesses accesses = {facts, .local_regions = twin->program->regions[SPACE_LOCAL]};
    LIST_EACH (struct body, body, twin->bodies)
        ir_rewrite(ir_list(body->prologue, body->statements), note_access, &accesses);
    add_other_nodes(&accesses, twin->program);
    const struct steering all = find_steering(twin->program, accesses.all);
    add_steering(facts, &all);
    if (accesses.has_copies)
        return;
    /* Which object a pointer of lost provenance lands in depends on where they all are. */
    facts->has_fixed_pattern = all.is_fixed && !twin->program->lost_spaces;
    if (!accesses.local_regions)
        return;
    const struct steering local = find_steering(twin->program, accesses.local);
    if (local.is_fixed)
        add_steering(facts, &local);
    facts->has_fixed_local_pattern =
        local.is_fixed && !(twin->program->lost_spaces & (1U << SPACE_LOCAL | 1U << SPACE_GENERIC));
    facts->depends_on_groups = true;
}

const struct pass patterns_pass = {GROUP_BOUNDS | GROUP_RACE | GROUP_UNINIT, .begin = begin};
