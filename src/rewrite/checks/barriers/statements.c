/* Puts stops into statements, which otherwise stay as they were written. Stops are numbered in the
 * order in which work-items come to them. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/machine.h"

static struct ir *after(struct machine *machine, struct ir *first, struct ir *statement)
{
    return first->count ? ir_after(first, arena_format(OURS "next%u", machine->labels++), statement)
                        : statement;
}

static void put_before(struct machine *machine, struct ir *first, struct node *statement)
{
    struct ir **held = marker_of(machine->body, statement, ROLE_NODE)->operands;
    if (first->count && is_form(statement->parent, FORM_BLOCK))
        *held = ir_list(first, *held);
    else
        *held = after(machine, first, *held);
}

static bool is_certain_in(const struct node *node, const struct node *loop)
{
    for (; node->parent != loop; node = node->parent)
        if (is_loop(node->parent) || condition_for(node->parent, node))
            return false;
    return node != loop_of(loop).start;
}

/* Each round of a loop must have a stop. Else those who pass a collective by would come to stops
 * with lower numbers while others wait at it; and the loop would still be one, but with several
 * entries, which compilers get wrong. */
static bool needs_round_stop(const struct node *loop)
{
    bool has_any = false;
    LIST_EACH (const struct node, node, loop->owner->nodes) {
        if (node->first < loop->first || node->last > loop->last)
            continue;
        if ((is_form(node, FORM_CONTINUE) && target_of_jump(node) == loop) ||
            is_form(node, FORM_GOTO) || is_form(node, FORM_LABEL) ||
            (made_by(node) && divergence_at(node, loop->first)))
            return true;
        has_any |= made_by(node) && is_certain_in(node, loop);
    }
    return !has_any;
}

/* Takes a loop's condition or step out of its head, where `left` takes its place. */
static struct ir *taken_out(struct machine *machine, struct node *part, struct ir *left,
                            struct ir *out)
{
    hoist(machine, part, out);
    return exchange(marker_of(machine->body, part, ROLE_NODE), left);
}

static void add_test(struct machine *machine, struct node *condition, struct ir *left,
                     struct ir *out)
{
    struct ir *test = taken_out(machine, condition, left, out);
    ir_add(out, ir_if(ir_prefix("!", test), ir_name("break")));
}

/* A step or a condition that holds a collective moves to the start of the body. */
static void add_loop(struct machine *machine, struct node *statement, struct ir *before)
{
    const struct loop loop = loop_of(statement);
    const bool tests_last = statement->form == FORM_DO;
    struct node *last = tests_last ? loop.condition : loop.step;
    const bool moves_last = last && last->collectives;
    struct ir *ir = marker_of(machine->body, statement, ROLE_NODE)->operands[0],
              *start = ir_statements(IR_LIST), *test = ir_statements(IR_LIST);
    if (loop.start)
        hoist(machine, loop.start, before);
    if (loop.condition)
        note_branch(machine, loop.condition);
    if (loop.condition && !tests_last && (loop.condition->collectives || moves_last))
        add_test(machine, loop.condition, ir_int(1), test);
    add_stops(machine, loop.body);
    if (moves_last) {
        struct ir *is_again = add_variable(machine->body, &int_type, NULL, ir_int(0)),
                  *again = ir_list(ir_assign(is_again, 0));
        if (tests_last)
            add_test(machine, last, ir_assign(is_again, 1), again);
        else
            ir_add(again, taken_out(machine, last, ir_assign(is_again, 1), again));
        ir_add(start, ir_if(is_again, again));
    }
    if (needs_round_stop(statement))
        add_stop(machine, statement->collectives, NULL, NULL, start);
    if (test->count)
        ir_add(start, test);
    const int index = tests_last ? 0 : ir->count - 1;
    take_in_pragmas(ir, index);
    ir->operands[index] = after(machine, start, ir->operands[index]);
}

/* The token after the specifiers that all the declarators of a declaration share. */
static int end_of_specifiers(const struct node *declarations)
{
    const struct token *tokens = declarations->unit->tokens.at;
    int end = declarations->first;
    while (end < declarations->children[0]->first && !token_in(&tokens[end], "* ( {"))
        end++;
    return end;
}

struct splitting {
    struct machine *machine;
    const struct node *declarations;
};

/* `int a = f(), b = f(a)` becomes two declarations, with the second call between them. */
static struct ir *split_declarations(void *state, struct ir *ir)
{
    const struct splitting *splitting = state;
    const struct node *node = splitting->declarations;
    if (written_as(ir, NODE_STATEMENT) != node)
        return ir;
    const struct token *tokens = node->unit->tokens.at;
    struct ir *all = ir_statements(IR_LIST);
    for (int i = 0, first = end_of_specifiers(node), end; i < node->count; i++, first = end + 1) {
        for (end = node->children[i]->last + 1;
             tokens[end].depth > tokens[node->first].depth || !token_in(&tokens[end], ", ;");)
            end++;
        hoist(splitting->machine, node->children[i], all);
        struct ir *specifiers = ir_slice(ir, 0, 0, node->first, end_of_specifiers(node) - 1);
        ir_add(all, ir_new(IR_JOINED, NULL,
                           OPERANDS(specifiers, ir_slice(ir, i, i + 1, first, end - 1))));
    }
    return all;
}

static bool needs_splitting(const struct node *node)
{
    for (int i = 1; is_form(node, FORM_DECLARATIONS) && i < node->count; i++)
        if (node->children[i]->collectives)
            return true;
    return false;
}

/* A `goto` that leads back is the end of a round. */
static void add_goto(struct machine *machine, struct node *jump, struct ir *before)
{
    const struct node *label = target_of_jump(jump);
    LIST_EACH (const struct node, call, jump->owner->nodes) {
        if (label && label->first < jump->first && made_by(call) && jumps_past(jump, call)) {
            add_stop(machine, machine->collectives, NULL, NULL, before);
            return;
        }
    }
}

void add_stops(struct machine *machine, struct node *statement)
{
    struct ir *before = ir_statements(IR_LIST);
    if (needs_splitting(statement)) {
        ir_rewrite(marker_of(machine->body, statement, ROLE_NODE), split_declarations,
                   &(struct splitting){machine, statement});
    } else if (statement->kind != NODE_STATEMENT || statement->form == FORM_DECLARATIONS) {
        hoist(machine, statement, before);
    } else if (statement->form == FORM_GOTO) {
        add_goto(machine, statement, before);
    } else if (is_loop(statement) && statement->collectives) {
        add_loop(machine, statement, before);
    } else {
        const bool branches = statement->form == FORM_IF || statement->form == FORM_SWITCH;
        if (branches && statement->collectives) {
            hoist(machine, statement->children[0], before);
            note_branch(machine, statement->children[0]);
        }
        for (int i = branches; i < statement->count; i++)
            add_stops(machine, statement->children[i]);
    }
    if (before->count)
        put_before(machine, before, statement);
}

static bool is_used_in_initializer(const struct node *declaration)
{
    const struct list uses = declaration->variable->uses;
    return uses.count && holds(declaration, uses.items[0]);
}

const char *obstacle_at(const struct node *node)
{
    if (!node->collectives)
        return NULL;
    const struct token *tokens = node->unit->tokens.at;
    const bool is_start = is_form(node->parent, FORM_FOR) && loop_of(node->parent).start == node;
    if ((needs_splitting(node) &&
         (is_start || token_in(&tokens[end_of_specifiers(node)], "( {"))) ||
        (is_start && tokens[node->parent->first - 1].kind == TOKEN_DIRECTIVE) ||
        (node->kind == NODE_DECLARATION && is_used_in_initializer(node)))
        return "such a declaration";
    if ((node->kind == NODE_CHOICE && node->count != 3) ||
        node->form == FORM_STATEMENT_EXPRESSION || node->kind == NODE_ASSEMBLY ||
        (collective_of(node) && node->type->is_local))
        return "such an expression";
    return NULL;
}
