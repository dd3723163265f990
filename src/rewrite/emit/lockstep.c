#include "rewrite/emit/lockstep.h"

#include "rewrite/analysis/uniform.h"
#include "rewrite/emit/calls.h"
#include "rewrite/emit/expression.h"

#include <string.h>

static void emit_statement(struct frame *frame, struct node *statement, struct text *out);

/* What a sleeper waits for: the end of a statement or, one more, the end of a loop's round. */
static unsigned end_of(struct frame *frame, const struct node *statement)
{
    return 2 + 2 * statement_number(frame->twin, statement);
}

static unsigned site_of(struct frame *frame, const struct node *node, const char *what)
{
    return add_site(frame->twin, frame->unit, node, json_pack("{ss}", "what", what));
}

static void emit_guarded(const char *text, struct text *out)
{
    add_code(out, "if (!$here->asleep) %s;\n", text);
}

static void unsettle(struct node *node)
{
    node->settled = NULL;
    for (int i = 0; i < node->count; i++)
        unsettle(node->children[i]);
}

static void hoist(struct frame *frame, struct node *node, struct text *out);

/* Gives a variable that is true in those who are awake and meet the condition. The others sleep. */
static const char *emit_test(struct frame *frame, struct node *condition, bool wanted,
                             unsigned until, struct text *out)
{
    const char *met = lasting(frame, code("test %u", frame->count), "bool", "", NULL);
    hoist(frame, condition, out);
    add_code(out, "%s = !$here->asleep && %s;\n", met, value_of(frame, condition));
    add_code(out, "if (%s != %d) $sleep($here, %u, %u);\n", met, wanted, until,
             site_of(frame, condition, "condition"));
    return met;
}

static void emit_else(struct frame *frame, const struct node *choice, struct text *out)
{
    const unsigned end = end_of(frame, choice);
    add_code(out, "$sleep($here, %u, %u);\n$wake($here, %u);\n", end + 1,
             site_of(frame, choice->children[0], "condition"), end);
}

static void hoist_choice(struct frame *frame, struct node *node, struct text *out)
{
    const unsigned end = end_of(frame, node);
    const bool is_or = node->kind == NODE_BINARY && *node->operation == '|';
    const char *met = emit_test(frame, node->children[0], !is_or, end, out);
    node->children[0]->settled = met;
    hoist(frame, node->children[1], out);
    emit_else(frame, node, out);
    if (node->count > 2)
        hoist(frame, node->children[2], out);
    add_code(out, "$wake($here, %u);\n", end + 1);
}

static void hoist_call(struct frame *frame, struct node *call, struct text *out)
{
    const bool has_value = call->type->kind != TYPE_VOID;
    const char *result = has_value ? temporary(frame, call->type) : "((void)0)";
    const char *target = has_value ? code("%s = ", result) : "";
    if (call->function) {
        frame->may_sleep = true;
        text_format(out, "%s%s;\n", target, checked_call(frame, call, NULL));
        frame->may_sleep = false;
    } else if (calls_builtin(call, "barrier") && is_literal(call->children[0])) {
        add_code(out, "if ($gather($here, %u) & @SOME) $fences($here, %s, 1);\n",
                 site_of(frame, call, call->name), note_barrier(frame, call));
    } else {
        add_code(out, "if ($gather($here, %u) == @SOME) %s%s;\n", site_of(frame, call, call->name),
                 target, value_of(frame, call));
    }
    call->settled = result;
}

/* Makes the calls that gather the group, as statements, and leaves their values settled. Operands
 * that Clang would have evaluated before such a call still are. */
static void hoist(struct frame *frame, struct node *node, struct text *out)
{
    if (!node->gathers)
        return;
    if (node->kind == NODE_CHOICE ||
        (node->kind == NODE_BINARY && word_in(node->operation, "&& ||") &&
         node->type->kind != TYPE_VECTOR)) {
        hoist_choice(frame, node, out);
        return;
    }
    int last = node->count - 1;
    while (last >= 0 && !node->children[last]->gathers)
        last--;
    for (int i = 0; i <= last; i++) {
        struct node *child = node->children[i];
        const bool is_operand = node->kind == NODE_BINARY || node->kind == NODE_CALL;
        struct text steps = {0};
        hoist(frame, child, out);
        if (i == last || !is_operand || !child->is_busy)
            continue;
        if (node->kind == NODE_BINARY && *node->operation == ',') {
            emit_guarded(value_of(frame, child), out);
            child->settled = "((void)0)";
        } else if (!is_tracked(child->type)) {
            const char *text = settle_term(frame, &steps, child);
            emit_guarded(sequence(&steps, "(void)0"), out);
            child->settled = text;
        }
    }
    if (is_group_call(node) ||
        (node->kind == NODE_CALL && node->function && node->function->gathers))
        hoist_call(frame, node, out);
}

static bool has_structure(const struct node *statement)
{
    return statement->gathers && statement->kind == NODE_STATEMENT &&
           !is_statement(statement, CXCursor_DeclStmt);
}

/* Statements that sleepers jump over. A jump may pass declarations, which so keep their scope. */
static void emit_run(struct frame *frame, struct node *const *statements, int count,
                     struct text *out)
{
    const size_t in_use = frame->taken.count;
    hoist(frame, statements[0], out);
    frame->exit = code("$skip%u", frame->count++);
    add_code(out, "if ($here->asleep) goto %s;\n", frame->exit);
    for (int i = 0; i < count; i++) {
        emit(frame, statements[i], out);
        text_add(out, ";\n");
        give_back_temporaries(frame, in_use);
    }
    text_format(out, "%s:;\n", frame->exit);
    frame->exit = NULL;
    unsettle(statements[0]);
}

static void emit_block(struct frame *frame, const struct node *block, int from, struct text *out)
{
    for (int i = from, end; i < block->count; i = end) {
        end = i + 1;
        if (has_structure(block->children[i])) {
            emit_statement(frame, block->children[i], out);
            continue;
        }
        while (end < block->count && !block->children[end]->gathers)
            end++;
        emit_run(frame, block->children + i, end - i, out);
    }
}

static void emit_if(struct frame *frame, struct node *statement, struct text *out)
{
    emit_test(frame, statement->children[0], true, end_of(frame, statement), out);
    unsettle(statement->children[0]);
    emit_statement(frame, statement->children[1], out);
    emit_else(frame, statement, out);
    if (statement->count > 2)
        emit_statement(frame, statement->children[2], out);
    add_code(out, "$wake($here, %u);\n", end_of(frame, statement) + 1);
}

static void emit_loop(struct frame *frame, struct node *statement, struct text *out)
{
    const struct loop loop = loop_of(statement, frame->unit);
    const unsigned end = end_of(frame, statement);
    struct text test = {0};
    if (loop.start)
        emit_run(frame, &loop.start, 1, out);
    if (loop.condition) {
        emit_test(frame, loop.condition, true, end, &test);
        unsettle(loop.condition);
    }
    add_code(&test, "if (!$any_awake($here)) break;\n");
    const bool tests_last = is_statement(statement, CXCursor_DoStmt);
    text_format(out, "for (;;) {\n%s", tests_last ? "" : text_string(&test));
    emit_statement(frame, loop.body, out);
    add_code(out, "$wake($here, %u);\n", end + 1);
    if (loop.step)
        emit_statement(frame, loop.step, out);
    add_code(out, "%s}\n$wake($here, %u);\n", tests_last ? text_string(&test) : "", end);
    text_free(&test);
}

static void emit_statement(struct frame *frame, struct node *statement, struct text *out)
{
    text_add(out, "{\n");
    if (!has_structure(statement))
        emit_run(frame, &statement, 1, out);
    else if (is_statement(statement, CXCursor_IfStmt))
        emit_if(frame, statement, out);
    else if (is_loop(statement))
        emit_loop(frame, statement, out);
    else
        emit_block(frame, statement, 0, out);
    text_add(out, "}\n");
}

static const char *result_of(struct frame *frame)
{
    return zeroed(frame, "result", frame->function->result);
}

/* Nobody sleeps in a kernel before its first branch that can part the group. */
void emit_in_lockstep(struct frame *frame, int first, struct text *out)
{
    struct node *body = frame->function->body, start = *body;
    for (start.count = 0;
         frame->is_launched && start.count < body->count && !may_part(body->children[start.count]);)
        start.count++;
    if (start.count) {
        start.first = first;
        start.last = body->children[start.count - 1]->last;
        splice(frame, &start, out);
        text_add(out, ";\n");
    }
    emit_block(frame, body, start.count, out);
    add_code(out, "$wake($here, %u);\n", end_of(frame, body));
    if (frame->function->result->kind != TYPE_VOID)
        text_format(out, "return %s;\n", result_of(frame));
}

const char *jump_in_lockstep(struct frame *frame, const struct node *jump, const char *plain)
{
    const struct node *target = target_of_jump(jump);
    if (!frame->exit || (target && !target->gathers))
        return NULL;
    const char *value = "";
    if (jump->count)
        value =
            code("%s%s%s;", frame->function->result->kind == TYPE_VOID ? "" : result_of(frame),
                 frame->function->result->kind == TYPE_VOID ? "" : " =", plain + strlen("return"));
    const unsigned until = end_of(frame, target ? target : frame->function->body) +
                           is_statement(jump, CXCursor_ContinueStmt);
    return code("do { %s $sleep($here, %u, %u); goto %s; } while (0)", value, until,
                site_of(frame, jump, token_string(&frame->unit->tokens.at[jump->first])),
                frame->exit);
}

/* The first of the run of statements that a node is in. */
static const struct node *run_of(const struct node *node)
{
    while (node->parent && !has_structure(node->parent))
        node = node->parent;
    const struct node *block = node->parent, *first = NULL;
    if (!block || !is_statement(block, CXCursor_CompoundStmt))
        return node;
    for (int i = 0; i == 0 || block->children[i - 1] != node; i++)
        if (!first || block->children[i]->gathers || has_structure(block->children[i - 1]))
            first = block->children[i];
    return first;
}

static const char *obstacle_at(const struct function *function, const struct node *node)
{
    const struct token *tokens = function->definition->unit->tokens.at;
    if (is_statement(node, CXCursor_GotoStmt)) {
        LIST_EACH (const struct node, label, function->nodes)
            if (is_statement(label, CXCursor_LabelStmt) &&
                tokens_equal(&tokens[label->first], &tokens[node->first + 1]) &&
                run_of(label) != run_of(node))
                return "a `goto`";
    }
    if (!node->gathers)
        return NULL;
    if (is_statement(node, CXCursor_SwitchStmt) || is_statement(node, CXCursor_LabelStmt))
        return "a label";
    if ((node->kind == NODE_DECLARATION && node != node->parent->children[0]) ||
        node->type->kind == TYPE_POINTER ||
        (node->kind == NODE_CHOICE &&
         (node->count != 3 || node->children[0]->type->kind == TYPE_VECTOR)) ||
        node->cursor.kind == CXCursor_StmtExpr)
        return "such an expression";
    return NULL;
}

bool settle_lockstep(struct twin *twin)
{
    const char *obstacle = NULL;
    bool is_needed = false;
    LIST_EACH (struct function, function, twin->program->reached) {
        is_needed |= function->is_in_lockstep;
        LIST_EACH (const struct node, node, function->nodes)
            if (function->is_in_lockstep && !obstacle && (obstacle = obstacle_at(function, node)))
                add_gap(twin, function->definition->unit, node,
                        code("whether a group parts at its barriers, because of %s", obstacle));
    }
    LIST_EACH (struct function, function, twin->program->reached)
        function->is_in_lockstep &= !obstacle;
    return is_needed && !obstacle;
}
