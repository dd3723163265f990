/* Puts statements in lockstep. A *run* is a row of statements that inactive work-items jump over;
 * only its first may hold a group call. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/lockstep.h"

struct run {
    struct body *body;
    const char *exit;
};

static void add_statement(struct body *body, struct node *statement, struct ir *list);

/* Whether all of a group go through its parts. */
static bool has_structure(const struct node *statement)
{
    return statement->has_group_call && statement->kind == NODE_STATEMENT &&
           statement->form != FORM_DECLARATIONS;
}

static struct ir *result_of(struct body *body)
{
    return body->function->result->kind == TYPE_VOID
               ? NULL
               : zeroed(body, "result", body->function->result);
}

/* A jump out of the run makes its work-item inactive instead. */
static struct ir *visit_jump(void *state, struct ir *ir)
{
    const struct run *run = state;
    const struct node *jump = ir->source,
                      *target = ir->kind == IR_SOURCE ? target_of_jump(jump) : NULL;
    if (target ? !target->has_group_call : !written_as(ir, NODE_RETURN))
        return ir;
    struct ir *all = ir_statements(IR_ONCE);
    if (ir->count)
        ir_add(all, result_of(run->body) ? ir_assign(result_of(run->body), ir->operands[0])
                                         : ir->operands[0]);
    const unsigned until =
        end_of(target ? target : run->body->function->body) + (jump->form == FORM_CONTINUE);
    ir_add(all,
           deactivating(run->body, until, jump, token_string(&jump->unit->tokens.at[jump->first])));
    ir_add(all, ir_jump("goto", ir_name(run->exit)));
    return all;
}

/* The jump may pass declarations, which so keep their scope. */
static void add_run(struct body *body, struct node *const *statements, int count, struct ir *out)
{
    struct run run = {body, arena_format(OURS "skip%u", statements[0]->order)};
    hoist(body, statements[0], out);
    ir_add(out, ir_if(ir_in_context("inactive"), ir_jump("goto", ir_name(run.exit))));
    for (int i = 0; i < count; i++)
        ir_add(out, ir_rewrite(marker_of(body, statements[i], ROLE_NODE), visit_jump, &run));
    ir_add(out, ir_new(IR_LABEL, run.exit, 0, NULL));
}

static void add_block(struct body *body, const struct node *block, int from, struct ir *out)
{
    for (int i = from, end; i < block->count; i = end) {
        end = i + 1;
        if (has_structure(block->children[i])) {
            add_statement(body, block->children[i], out);
            continue;
        }
        while (end < block->count && !block->children[end]->has_group_call)
            end++;
        add_run(body, block->children + i, end - i, out);
    }
}

static void add_loop(struct body *body, struct node *statement, struct ir *out)
{
    const struct loop loop = loop_of(statement);
    struct ir *round = ir_statements(IR_FOREVER), *test = ir_statements(IR_LIST);
    if (loop.start)
        add_run(body, &loop.start, 1, out);
    if (loop.condition)
        add_branch(body, loop.condition, true, end_of(statement), test);
    ir_add(test, ir_if(ir_prefix("!", ir_helper("clsan_any_active", ir_here())), ir_name("break")));
    if (statement->form != FORM_DO)
        ir_add(round, test);
    add_statement(body, loop.body, round);
    ir_add(round, reactivating(end_of(statement) + 1));
    if (loop.step)
        add_statement(body, loop.step, round);
    if (statement->form == FORM_DO)
        ir_add(round, test);
    ir_add(out, round);
    ir_add(out, reactivating(end_of(statement)));
}

static void add_statement(struct body *body, struct node *statement, struct ir *list)
{
    struct ir *out = ir_statements(IR_BLOCK);
    if (!has_structure(statement))
        add_run(body, &statement, 1, out);
    else if (statement->form == FORM_IF)
        add_choice(body, statement, add_statement, out);
    else if (is_loop(statement))
        add_loop(body, statement, out);
    else
        add_block(body, statement, 0, out);
    ir_add(list, out);
}

/* Nobody is inactive in a kernel before its first branch that can split the group. */
void put_in_lockstep(struct body *body)
{
    const struct node *block = body->function->body;
    struct ir *out = ir_statements(IR_LIST);
    int plain = 0;
    index_markers(body);
    while (body->is_launched && plain < block->count && !may_diverge(block->children[plain]))
        plain++;
    if (plain)
        ir_add(out, ir_slice(body->statements->operands[0], 0, plain, body->first,
                             block->children[plain - 1]->last));
    add_block(body, block, plain, out);
    ir_add(out, reactivating(end_of(block)));
    if (result_of(body))
        ir_add(out, ir_jump("return", result_of(body)));
    body->statements = out;
}

/* The first of the run that a node is in. */
static const struct node *run_of(const struct node *node)
{
    while (node->parent && !has_structure(node->parent))
        node = node->parent;
    const struct node *block = node->parent, *first = NULL;
    if (!block || !is_form(block, FORM_BLOCK))
        return node;
    for (int i = 0; i == 0 || block->children[i - 1] != node; i++)
        if (!first || block->children[i]->has_group_call || has_structure(block->children[i - 1]))
            first = block->children[i];
    return first;
}

const char *obstacle_at(const struct node *node)
{
    const struct token *tokens = node->unit->tokens.at;
    if (node->form == FORM_GOTO) {
        LIST_EACH (const struct node, label, node->owner->nodes)
            if (label->form == FORM_LABEL &&
                tokens_equal(&tokens[label->first], &tokens[node->first + 1]) &&
                run_of(label) != run_of(node))
                return "a `goto`";
    }
    if (!node->has_group_call)
        return NULL;
    if (node->form == FORM_SWITCH || node->form == FORM_LABEL)
        return "a label";
    if ((node->kind == NODE_DECLARATION && node != node->parent->children[0]) ||
        node->type->kind == TYPE_POINTER ||
        (node->kind == NODE_CHOICE &&
         (node->count != 3 || node->children[0]->type->kind == TYPE_VECTOR)) ||
        node->form == FORM_STATEMENT_EXPRESSION || node->kind == NODE_ASSEMBLY)
        return "such an expression";
    return NULL;
}
