#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/survey/walk.h"

/* Enough for a counter that doubles to get through any range. */
enum { DRY_PASSES = 70 };

struct value *walk_variable(struct walk *walk, const struct variable *variable)
{
    static struct value untracked;
    untracked = (struct value){0};
    return !variable->is_address_taken && !variable->is_static &&
                   variable->type->space == SPACE_PRIVATE
               ? &walk->values[variable->number]
               : &untracked;
}

void forget_changed(struct walk *walk, const struct node *node)
{
    LIST_EACH (const struct variable, variable, node->owner->locals) {
        walk->steps++;
        if (changes_in(variable, node))
            *walk_variable(walk, variable) = (struct value){0};
    }
}

/* Whether the loop goes on. */
static bool run_pass(struct walk *walk, const struct loop *loop)
{
    walk_statement(walk, loop->body);
    const bool goes_on = walk->flow <= FLOW_CONTINUE;
    walk->flow = FLOW_ON;
    if (goes_on)
        walk_statement(walk, loop->step);
    return goes_on;
}

static bool is_entered(struct walk *walk, const struct node *node, const struct loop *loop,
                       int pass)
{
    walk->has_gap = false;
    return !loop->condition || (node->form == FORM_DO && !pass) ||
           walk_condition(walk, loop->condition);
}

/* Runs at most `most` passes, with the loops inside passed over. A loop that goes on for longer is
 * taken to close its gap at an even pace; one with no gap counts once. */
static double run_dry(struct walk *walk, const struct node *node, const struct loop *loop, int most)
{
    double gaps[2] = {0};
    for (int pass = 0; pass < most; pass++) {
        walk->dry_pass = pass + 1;
        if (!is_entered(walk, node, loop, pass))
            return pass;
        gaps[0] = gaps[1];
        gaps[1] = walk->has_gap ? (double)walk->gap : 0;
        if (!run_pass(walk, loop))
            return pass + 1;
    }
    const double more = gaps[0] != gaps[1] ? gaps[1] / (gaps[0] - gaps[1]) : 0;
    return more > 0 ? most - 1 + more : 1;
}

/* The pass that stands for all is one from the middle, if that is near. */
static void run_loop(struct walk *walk, const struct node *node)
{
    const struct loop loop = loop_of(node);
    const size_t size = walk->value_count * sizeof *walk->values;
    walk_statement(walk, loop.start);
    struct value *before = memcpy(arena_array(1, size), walk->values, size);
    walk->has_barrier = node->collectives & BY_GROUP;
    const double passes = run_dry(walk, node, &loop, DRY_PASSES);
    const double weight = walk->weight, rounds = walk->rounds;
    memcpy(walk->values, before, size);
    run_dry(walk, node, &loop, passes < DRY_PASSES ? (int)passes / 2 : DRY_PASSES / 2);
    for (size_t i = 0; i < walk->value_count; i++)
        walk->values[i] = walk->values[i].kind ? walk->values[i] : before[i];
    walk->dry_pass = 0;
    walk->steps += (long)walk->value_count;
    walk->weight *= passes;
    if (passes > 0) {
        is_entered(walk, node, &loop, 0);
        run_pass(walk, &loop);
    }
    walk->rounds += walk->rounds == rounds ? walk->weight : 0;
    walk->weight = weight;
}

static struct value value_given(struct walk *walk, const struct node *statement)
{
    return statement->count ? walk_expression(walk, statement->children[0]) : (struct value){0};
}

void walk_statement(struct walk *walk, struct node *statement)
{
    if (!statement)
        return;
    if (is_loop(statement) || statement->form == FORM_SWITCH) {
        if (is_loop(statement) && !walk->dry_pass)
            run_loop(walk, statement);
        forget_changed(walk, statement);
    } else if (statement->form == FORM_IF && statement->count) {
        /* A guard that data decides is taken to let the work-item through. */
        const int truth = walk_condition(walk, statement->children[0]);
        if (truth < 0)
            forget_changed(walk, statement);
        else if (statement->count > 2 - truth)
            walk_statement(walk, statement->children[2 - truth]);
    } else if (statement->form == FORM_BREAK || statement->form == FORM_CONTINUE) {
        walk->flow = statement->form == FORM_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
    } else if (statement->kind == NODE_RETURN) {
        walk->returned = value_given(walk, statement);
        walk->flow = FLOW_RETURN;
    } else if (statement->kind == NODE_DECLARATION) {
        const struct value initial = value_given(walk, statement);
        *walk_variable(walk, statement->variable) = initial;
    } else if (is_expression(statement)) {
        walk_expression(walk, statement);
    } else {
        for (int i = 0; i < statement->count && walk->flow == FLOW_ON; i++)
            walk_statement(walk, statement->children[i]);
    }
}
