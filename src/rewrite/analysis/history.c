/* Follows the assignments to an integer or a pointer variable, through branches and loops. */
#include "rewrite/analysis/reach.h"

#include "rewrite/analysis/flow.h"

/* Of assignments that each rest on the one before. */
enum { LONGEST_CHAIN = 2000 };

static const struct type signed_32_bits = {.size = 4, .is_signed = true};

struct history {
    struct terms *terms;
    struct variable *variable;
    bool is_pointer;
};

static struct reach before(const struct history *history, struct node *node);
static struct reach after(const struct history *history, struct node *node);

static struct reach number(unsigned term)
{
    return (struct reach){.is_known = true, .offset = term};
}

static struct reach unknown(const struct history *history)
{
    return history->is_pointer ? (struct reach){0}
                               : number(any_term(history->terms, history->variable->type));
}

static struct reach assigned(const struct history *history, struct node *value)
{
    return history->is_pointer ? reach_of(history->terms, value)
                               : number(make_term(history->terms, history->variable->type,
                                                  TERM_CONVERT, term_of(history->terms, value)));
}

static struct reach passed(const struct history *history)
{
    return history->is_pointer ? reach_of_parameter(history->terms, history->variable)
                               : number(parameter_term(history->terms, history->variable));
}

static struct reach narrowed(const struct history *history, struct reach value,
                             struct node *condition, bool holds)
{
    const struct list facts = facts_from(history->variable, condition, holds);
    return history->is_pointer ? value : number(compared_term(history->terms, value.offset, facts));
}

static unsigned step_of(const struct history *history, const struct node *change)
{
    return change->kind == NODE_STEP ? constant_term(history->terms, NULL, 1)
                                     : term_of(history->terms, change->children[1]);
}

static bool adds(const struct node *change)
{
    return word_in(change->operation, "+ ++ - --");
}

/* The value after a change has been made with `amount` as its right side. */
static struct reach changed(const struct history *history, struct reach value,
                            const struct node *change, unsigned amount)
{
    const struct type *type = history->variable->type;
    const bool is_up = *change->operation == '+';
    if (history->is_pointer)
        return reach_moved(history->terms, value, amount,
                           is_up ? type->element->size : -type->element->size);
    const enum term_kind operation = !adds(change) ? operation_named(change->operation, 2)
                                     : is_up       ? TERM_ADD
                                                   : TERM_SUBTRACT;
    return number(make_term(history->terms, type, operation, value.offset, amount));
}

/* At the start of a round, for a variable that the loop's condition tests. */
static unsigned counter(const struct history *history, unsigned start, const struct node *change,
                        struct node *condition)
{
    const struct type *type = history->variable->type;
    const char *sign = change->operation;
    unsigned step = step_of(history, change), tested = any_term(history->terms, type);
    enum term_kind operation = *sign == '+' ? TERM_RISING : TERM_FALLING;
    /* A count that the shift would wrap gives a factor that may be negative. */
    if (word_in(sign, "<< >>"))
        step = make_term(history->terms, &signed_32_bits, TERM_SHIFT_LEFT,
                         constant_term(history->terms, NULL, 1), step);
    if (word_in(sign, "* << / >>"))
        operation = word_in(sign, "* <<") ? TERM_GROWING : TERM_SHRINKING;
    else if (!adds(change))
        return tested;
    /* By induction, a counter that climbs meets its condition at or above its start. */
    if (operation == TERM_RISING || operation == TERM_GROWING)
        tested = make_term(history->terms, type, TERM_AT_LEAST, tested, start);
    tested = narrowed(history, number(tested), condition, true).offset;
    return make_term(history->terms, type, operation, start, step, tested);
}

static struct reach on_entering(const struct history *history, struct node *statement)
{
    struct node *start = loop_of(statement).start;
    return start ? after(history, start) : before(history, statement);
}

/* How many rounds a `for` loop may have behind it, by a counter that `part` of its step moves. */
static unsigned rounds_of(struct terms *terms, struct node *statement, const struct loop *loop,
                          struct node *part)
{
    part = unparenthesised(part);
    if (part->kind == NODE_BINARY && *part->operation == ',') {
        const unsigned first = rounds_of(terms, statement, loop, part->children[0]);
        return first ? first : rounds_of(terms, statement, loop, part->children[1]);
    }
    if ((part->kind != NODE_ASSIGN && part->kind != NODE_STEP) || !adds(part))
        return 0;
    const struct node *name = unparenthesised(part->children[0]);
    const struct history own = {terms, name->variable, false};
    if (name->kind != NODE_VARIABLE || !is_number(name->type) || !is_plain_variable(own.variable) ||
        repeated_change(own.variable, statement) != part ||
        !facts_from(own.variable, loop->condition, true).count)
        return 0;
    const unsigned start = on_entering(&own, statement).offset;
    const unsigned count = counter(&own, start, part, loop->condition);
    const unsigned now = narrowed(&own, number(count), loop->condition, true).offset;
    const bool is_up = *part->operation == '+';
    const unsigned distance =
        make_term(terms, NULL, TERM_SUBTRACT, is_up ? now : start, is_up ? start : now);
    return make_term(terms, NULL, TERM_ROUNDS, distance, step_of(&own, part), count);
}

static struct reach in_loop(const struct history *history, struct node *node)
{
    struct node *statement = node->parent;
    const struct loop loop = loop_of(statement);
    if (node == loop.start)
        return before(history, statement);
    if (changes_in(history->variable, statement) == changes_in(history->variable, loop.start))
        return on_entering(history, statement);
    const struct node *change = repeated_change(history->variable, statement);
    if (!change || node != loop.body || !loop.condition || is_form(statement, FORM_DO))
        return unknown(history);
    const struct reach start = on_entering(history, statement);
    if (!history->is_pointer &&
        (facts_from(history->variable, loop.condition, true).count || !adds(change)))
        return narrowed(history, number(counter(history, start.offset, change, loop.condition)),
                        loop.condition, true);
    const unsigned rounds =
        loop.step && adds(change) ? rounds_of(history->terms, statement, &loop, loop.step) : 0;
    return rounds ? changed(history, start, change,
                            make_term(history->terms, NULL, TERM_MULTIPLY, rounds,
                                      step_of(history, change)))
                  : unknown(history);
}

static bool is_sequence(const struct node *node)
{
    return is_plain_block(node) || is_form(node, FORM_DECLARATIONS) ||
           node->kind == NODE_PARENTHESES || (node->kind == NODE_BINARY && *node->operation == ',');
}

static bool declares(const struct history *history, const struct node *node)
{
    return history->variable->token >= node->first && history->variable->token <= node->last;
}

/* After the first `count` parts of a sequence. */
static struct reach after_parts(const struct history *history, struct node *sequence, int count)
{
    while (count--) {
        struct node *part = sequence->children[count];
        if (changes_in(history->variable, part) || declares(history, part) ||
            (is_early_exit(part) && facts_from(history->variable, part->children[0], false).count))
            return after(history, part);
    }
    return before(history, sequence);
}

static struct reach in_branch(const struct history *history, struct node *statement, bool holds)
{
    struct node *condition = statement->children[0];
    return changes_in(history->variable, condition)
               ? unknown(history)
               : narrowed(history, before(history, statement), condition, holds);
}

static bool is_change(const struct history *history, struct node *node)
{
    return (node->kind == NODE_ASSIGN || node->kind == NODE_STEP) &&
           unparenthesised(node->children[0])->variable == history->variable;
}

static struct reach before(const struct history *history, struct node *node)
{
    struct node *outer = node->parent;
    struct variable *variable = history->variable;
    if (!outer && variable->is_parameter)
        return passed(history);
    if (!outer ||
        (is_form(outer, FORM_BLOCK) && !is_plain_block(outer) && declares(history, outer)))
        return unknown(history);
    if (is_sequence(outer)) {
        int index = 0;
        while (outer->children[index] != node)
            index++;
        return after_parts(history, outer, index);
    }
    if (is_loop(outer))
        return in_loop(history, node);
    if (is_form(outer, FORM_IF))
        return node == outer->children[0] ? before(history, outer)
                                          : in_branch(history, outer, node == outer->children[1]);
    const bool is_alone =
        changes_in(variable, outer) == changes_in(variable, node) + is_change(history, outer);
    return is_alone && outer->variable != variable ? before(history, outer) : unknown(history);
}

static struct reach after_branches(const struct history *history, struct node *statement)
{
    const struct reach otherwise = statement->count > 2 ? after(history, statement->children[2])
                                                        : in_branch(history, statement, false);
    if (always_leaves(statement->children[1]))
        return otherwise;
    return either_reach(history->terms, after(history, statement->children[1]), otherwise);
}

static struct reach first_after(const struct history *history, struct node *node)
{
    struct variable *variable = history->variable;
    const int changes = changes_in(variable, node);
    if (is_sequence(node))
        return after_parts(history, node, node->count);
    if (is_form(node, FORM_IF))
        return after_branches(history, node);
    if (node->kind == NODE_DECLARATION && node->variable == variable)
        return node->count && !changes ? assigned(history, node->children[0]) : unknown(history);
    if (!changes)
        return before(history, node);
    if (changes > 1 || !is_change(history, node))
        return unknown(history);
    if (!*node->operation)
        return assigned(history, node->children[1]);
    return changed(history, before(history, node), node, step_of(history, node));
}

/* What is asked for again while it is worked out, as in a loop, is unknown. */
static struct reach after(const struct history *history, struct node *node)
{
    const void *key[] = {history->variable, node};
    void **slot = map_slot(&history->terms->histories, (const void *)key, sizeof key);
    if (*slot)
        return *(struct reach *)*slot;
    struct reach *value = *slot = NEW(struct reach);
    *value = unknown(history);
    if (++history->terms->depth < LONGEST_CHAIN)
        *value = first_after(history, node);
    history->terms->depth--;
    return *value;
}

struct reach value_at(struct terms *terms, struct node *use)
{
    struct variable *variable = use->variable;
    const struct history history = {terms, variable, use->type->kind == TYPE_POINTER};
    const struct reach anything = unknown(&history);
    if (variable->changes.count)
        return before(&history, use);
    if (variable->is_parameter)
        return passed(&history);
    return has_certain_initial(variable) ? assigned(&history, variable->initial) : anything;
}

struct reach value_of_step(struct terms *terms, struct node *step)
{
    struct node *use = unparenthesised(step->children[0]);
    const struct history history = {terms, use->variable, use->type->kind == TYPE_POINTER};
    if (use->kind != NODE_VARIABLE || !is_plain_variable(use->variable))
        return (struct reach){0};
    return step->is_postfix ? before(&history, step) : after(&history, step);
}
