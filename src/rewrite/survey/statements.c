#include "rewrite/analysis/flow.h"
#include "rewrite/survey/walk.h"

#include <string.h>

/* Enough for a counter that doubles to get through any range. */
enum { TRIAL_PASSES = 70 };

struct value *walk_variable(struct walk *walk, const struct variable *variable)
{
    static struct value nowhere;
    nowhere = (struct value){0};
    return (size_t)variable->number < walk->value_count && !variable->is_address_taken &&
                   !variable->is_static && variable->type->space == SPACE_PRIVATE
               ? &walk->values[variable->number]
               : &nowhere;
}

void walk_past(struct walk *walk, const struct node *node)
{
    LIST_EACH (const struct variable, variable, walk->function->locals) {
        walk->steps++;
        LIST_EACH (const struct node, change, variable->changes)
            if (change->first >= node->first && change->first <= node->last)
                *walk_variable(walk, variable) = (struct value){0};
    }
}

static struct loop parts_of(const struct walk *walk, const struct node *node)
{
    if (node->cursor.kind == CXCursor_ForStmt)
        return loop_of(node, walk->function->definition->unit);
    const int body = node->cursor.kind == CXCursor_WhileStmt;
    return node->count == 2
               ? (struct loop){.condition = node->children[!body], .body = node->children[body]}
               : (struct loop){0};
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
    return !loop->condition || (node->cursor.kind == CXCursor_DoStmt && !pass) ||
           walk_condition(walk, loop->condition);
}

/* Runs at most `most` passes, with the loops inside passed over. A loop that goes on for longer is
 * taken to close its gap at an even pace; one with no gap counts once. */
static double try_passes(struct walk *walk, const struct node *node, const struct loop *loop,
                         int most)
{
    double gaps[2] = {0};
    for (int pass = 0; pass < most; pass++) {
        walk->trial = pass + 1;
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
    const struct loop loop = parts_of(walk, node);
    const size_t size = walk->value_count * sizeof *walk->values;
    walk_statement(walk, loop.start);
    struct value *before = memcpy(arena_array(1, size), walk->values, size);
    walk->is_in_step = node->gathers;
    const double passes = try_passes(walk, node, &loop, TRIAL_PASSES);
    const double weight = walk->weight, rounds = walk->rounds;
    memcpy(walk->values, before, size);
    try_passes(walk, node, &loop, passes < TRIAL_PASSES ? (int)passes / 2 : TRIAL_PASSES / 2);
    for (size_t i = 0; i < walk->value_count; i++)
        walk->values[i] = walk->values[i].kind ? walk->values[i] : before[i];
    walk->trial = 0;
    walk->steps += (long)walk->value_count;
    walk->weight *= passes;
    if (passes > 0) {
        is_entered(walk, node, &loop, 0);
        run_pass(walk, &loop);
    }
    walk->rounds += walk->rounds == rounds ? walk->weight : 0;
    walk->weight = weight;
}

/* A guard that data decides is taken to let the work-item through. */
static void run_choice(struct walk *walk, const struct node *node)
{
    const int truth = walk_condition(walk, node->children[0]);
    if (truth < 0)
        walk_past(walk, node);
    else if (node->count > 2 - truth)
        walk_statement(walk, node->children[2 - truth]);
}

void walk_statement(struct walk *walk, struct node *statement)
{
    if (!statement)
        return;
    switch (statement->cursor.kind) {
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        if (!walk->trial)
            run_loop(walk, statement);
        walk_past(walk, statement);
        break;
    case CXCursor_IfStmt:
        if (statement->count)
            run_choice(walk, statement);
        break;
    case CXCursor_SwitchStmt:
        walk_past(walk, statement);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        walk->flow = statement->cursor.kind == CXCursor_BreakStmt ? FLOW_BREAK : FLOW_CONTINUE;
        break;
    case CXCursor_ReturnStmt:
        walk->returned =
            statement->count ? walk_expression(walk, statement->children[0]) : (struct value){0};
        walk->flow = FLOW_RETURN;
        break;
    case CXCursor_VarDecl: {
        const struct value initial =
            statement->count ? walk_expression(walk, statement->children[0]) : (struct value){0};
        *walk_variable(walk, statement->variable) = initial;
        break;
    }
    default:
        if (clang_isExpression(statement->cursor.kind))
            walk_expression(walk, statement);
        else
            for (int i = 0; i < statement->count && walk->flow == FLOW_ON; i++)
                walk_statement(walk, statement->children[i]);
    }
}
