/* Gives each loop one entry, on a CPU.
 *
 * A `case` or a `goto` may lead into the middle of a loop, as in Duff's device. PoCL's compiler
 * recurses without end on such a loop, unless it has been optimised away, and checks get in the way
 * of that. So in a twin the jump notes its number and goes to the loop's head, which passes it on:
 *
 *     case 1: entry = 1; goto head;
 *     head:   while (entry || condition) {
 *                 if (entry == 1) { entry = 0; goto inside; }
 *                 ...
 *     inside:     ...
 *
 * A label with a `goto` that leads back to it is the head of a loop too. A loop that holds a
 * collective is left alone, since a state machine has no such loops. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/passes.h"

struct cycle {
    struct node *head; /* a loop or a label */
    int last;          /* token */
    const char *label; /* that leads to its head; NULL while no jump needs one */
    struct ir *cases;  /* that have moved before it */
    struct ir *dispatch;
};

struct entries {
    struct body *body;
    struct list cycles; /* by their first tokens */
    int count;          /* of the jumps so far */
};

static struct ir *entry_of(const struct entries *entries)
{
    return zeroed(entries->body, "entry", &uint_type);
}

static bool has_collective(const struct function *function, int first, int last)
{
    LIST_EACH (const struct node, node, function->nodes)
        if (node->collectives && node->first >= first && node->last <= last)
            return true;
    return false;
}

static void find_cycles(struct entries *entries, struct node *node)
{
    int last = is_loop(node) && !is_form(loop_of(node).start, FORM_DECLARATIONS) ? node->last : 0;
    LIST_EACH (const struct node, jump, node->owner->gotos)
        if (node->form == FORM_LABEL && target_of_jump(jump) == node && jump->first > node->first &&
            jump->last > last)
            last = jump->last;
    if (last && !has_collective(node->owner, node->first, last))
        list_add(&entries->cycles, NEW_WITH(struct cycle, node, last, NULL, ir_statements(IR_LIST),
                                            ir_statements(IR_LIST)));
    for (int i = 0; i < node->count; i++)
        if (node->children[i]->kind == NODE_STATEMENT)
            find_cycles(entries, node->children[i]);
}

static bool is_inside(const struct cycle *cycle, const struct node *node)
{
    return node->first > cycle->head->first && node->first <= cycle->last;
}

static const struct node *switch_around(const struct node *node)
{
    while (node && !is_form(node, FORM_SWITCH))
        node = node->parent;
    return node;
}

/* NULL for a slice of one. */
static const struct node *statement_of(const struct ir *ir)
{
    const struct node *node = written_as(ir, NODE_STATEMENT);
    return node && ir->first == node->first && ir->last == node->last ? node : NULL;
}

/* Has the heads of the cycles that a jump enters pass it on, one to the next. Gives the first of
 * them, and the jump's code; or NULL if it enters none. */
static struct cycle *route(struct entries *entries, const struct node *from, const struct node *to,
                           const char *label, struct ir **code)
{
    struct cycle *first = NULL, *previous = NULL;
    struct ir *is_this = NULL;
    LIST_EACH (struct cycle, cycle, entries->cycles) {
        if (!is_inside(cycle, to) || is_inside(cycle, from) ||
            (to->form == FORM_CASE && switch_around(cycle->head) != from))
            continue;
        cycle->label = arena_format(OURS "head%zu", cycle_index);
        if (previous) {
            ir_add(previous->dispatch, ir_if(is_this, ir_goto(cycle->label)));
        } else {
            first = cycle;
            is_this = ir_binary(entry_of(entries), "==", ++entries->count);
            *code = ir_list(ir_assign(entry_of(entries), entries->count), ir_goto(cycle->label));
        }
        previous = cycle;
    }
    if (previous)
        ir_add(previous->dispatch,
               ir_if(is_this, ir_list(ir_assign(entry_of(entries), 0), ir_goto(label))));
    return first;
}

/* The two halves of a label or a `case`: up to its colon, and from there on. */
static void cut_at_colon(const struct ir *ir, struct ir *halves[2])
{
    const struct token *tokens = ir->source->unit->tokens.at;
    int colon = ir->count > 1 ? ir->slots[ir->count - 2]->last : ir->first;
    while (!token_is(&tokens[colon], ":"))
        colon++;
    halves[0] = ir_slice(ir, 0, ir->count - 1, ir->first, colon);
    halves[1] = ir_slice(ir, ir->count - 1, ir->count, colon + 1, ir->last);
}

static struct ir *visit_jump(void *state, struct ir *ir)
{
    struct entries *entries = state;
    const struct node *node = statement_of(ir);
    struct ir *code, *halves[2];
    if (is_form(node, FORM_GOTO) && target_of_jump(node)) {
        const char *label = token_string(&node->unit->tokens.at[node->first + 1]);
        return route(entries, node, target_of_jump(node), label, &code)
                   ? ir_new(IR_ONCE, NULL, 1, &code)
                   : ir;
    }
    if (!is_form(node, FORM_CASE))
        return ir;
    const char *label = arena_format(OURS "inside%u", node->index);
    struct cycle *first = route(entries, switch_around(node), node, label, &code);
    if (!first)
        return ir;
    cut_at_colon(ir, halves);
    ir_add(first->cases, ir_joined(halves[0], code));
    return ir_labelled(label, halves[1]);
}

/* Whatever is in a loop's head is passed by on the way in. */
static void open_loop(const struct entries *entries, const struct cycle *cycle, struct ir *ir)
{
    const struct loop loop = loop_of(cycle->head);
    for (int i = 0; i < ir->count; i++) {
        const struct node *part = cycle->head->children[i];
        struct ir **operand = &ir->operands[i];
        if (part == loop.start) {
            *operand = ir_choice(entry_of(entries), ir_nothing(), ir_cast(&void_type, *operand));
        } else if (part == loop.condition && cycle->head->form != FORM_DO) {
            *operand = ir_binary(entry_of(entries), "||", ir_sequence(*operand));
        } else if (part == loop.body) {
            take_in_pragmas(ir, i);
            *operand = ir_after(cycle->dispatch, arena_format("%s_body", cycle->label), *operand);
        }
    }
}

static struct ir *led_to(const struct cycle *cycle, struct ir *statement)
{
    return ir_after(ir_list(ir_if(0, cycle->cases)), cycle->label, statement);
}

/* A loop's hint must stay next to it, so the statement around a loop puts the label there. */
static struct ir *visit_head(void *state, struct ir *ir)
{
    const struct entries *entries = state;
    const struct node *node = statement_of(ir);
    LIST_EACH (const struct cycle, cycle, entries->cycles) {
        struct ir *halves[2];
        for (int i = 0;
             cycle->label && is_loop(cycle->head) && ir->kind == IR_SOURCE && i < ir->count; i++) {
            if (is_marker(ir->operands[i], ROLE_NODE) && ir->operands[i]->source == cycle->head) {
                take_in_pragmas(ir, i);
                ir->operands[i] = led_to(cycle, ir->operands[i]);
            }
        }
        if (!cycle->label || node != cycle->head)
            continue;
        if (is_loop(node)) {
            open_loop(entries, cycle, ir);
            continue;
        }
        cut_at_colon(ir, halves);
        return led_to(cycle, ir_joined(halves[0],
                                       ir_after(cycle->dispatch,
                                                arena_format("%s_body", cycle->label), halves[1])));
    }
    return ir;
}

static void begin(struct twin *twin)
{
    LIST_EACH (struct body, body, twin->bodies) {
        struct entries entries = {.body = body};
        if (!body->function->has_jumps)
            continue;
        find_cycles(&entries, body->function->body);
        ir_rewrite(body->statements, visit_jump, &entries);
        if (entries.count)
            ir_rewrite(body->statements, visit_head, &entries);
    }
}

const struct pass loop_entries_pass = {REWRITE_FOR_CPU, .begin = begin};
