#include "rewrite/analysis/symbolic/executor.h"

void leave_by(struct executor *executor, struct exit *exit, struct value result)
{
    struct terms *terms = executor->terms;
    if (!executor->state.is_alive)
        return;
    exit->result = chosen_value(terms, telling_apart(terms, &exit->state, &executor->state),
                                exit->result, result);
    exit->state = joined(terms, &exit->state, &executor->state);
    exit->uses++;
    executor->effort += (size_t)executor->state.count / 16 + exit->uses / 4;
    executor->state.is_alive = false;
}

unsigned exits_taken(const struct executor *executor)
{
    const struct frame *frame = executor->frame;
    return frame->returned.uses + (frame->broken ? frame->broken->uses : 0) +
           (frame->continued ? frame->continued->uses : 0);
}

static void execute_if(struct executor *executor, struct node *statement)
{
    const unsigned truth = evaluate_truth(executor, statement->children[0]);
    const struct path *path = executor->state.path;
    const unsigned exits = exits_taken(executor);
    const struct state otherwise = fork_on(executor, truth);
    execute(executor, statement->children[1]);
    const struct state taken = executor->state;
    executor->state = otherwise;
    if (statement->count > 2)
        execute(executor, statement->children[2]);
    executor->state = joined(executor->terms, &taken, &executor->state);
    if (exits == exits_taken(executor))
        executor->state.path = path;
}

static bool has_default(const struct node *node)
{
    if (is_form(node, FORM_CASE) && token_is(&node->unit->tokens.at[node->first], "default"))
        return true;
    for (int i = 0; i < node->count; i++)
        if (is_form(node->children[i], FORM_CASE) && has_default(node->children[i]))
            return true;
    return false;
}

static void execute_switch(struct executor *executor, struct node *statement)
{
    struct frame *frame = executor->frame;
    const struct frame outer = *frame;
    struct node *body = statement->children[1];
    struct exit broken = {0};
    evaluate_node(executor, statement->children[0]);
    forget_declared_in(executor, body);
    const unsigned exits = exits_taken(executor);
    struct state waiting = copy_of_state(&executor->state);
    const struct path *path = executor->state.path;
    executor->state.is_alive = false;
    frame->broken = &broken;
    frame->waiting = &waiting;
    for (int i = 0; i < body->count && is_form(body, FORM_BLOCK); i++)
        execute(executor, body->children[i]);
    frame->broken = outer.broken;
    frame->waiting = outer.waiting;
    join_with(executor, &broken.state);
    if (!has_default(body))
        join_with(executor, &waiting);
    if (exits == exits_taken(executor))
        executor->state.path = path;
}

/* The tree does not have the values of cases, so an unknown chooses among them. */
static void execute_case(struct executor *executor, struct node *label)
{
    const struct state falling = executor->state;
    executor->state = *executor->frame->waiting;
    *executor->frame->waiting = fork_on(executor, any_term(executor->terms, truth_type));
    join_with(executor, &falling);
    for (int i = 0; i < label->count; i++)
        execute(executor, label->children[i]);
}

static void execute_return(struct executor *executor, struct node *statement)
{
    struct value result = {0};
    if (statement->count) {
        const struct operand given = {evaluate_node(executor, statement->children[0]),
                                      statement->children[0]->type};
        result = converted_value(executor->terms, given, executor->frame->function->result);
    }
    leave_by(executor, &executor->frame->returned, result);
}

static void execute_declaration(struct executor *executor, struct node *node)
{
    declare(executor, node->variable, NULL);
    if (node->count) {
        const struct value value =
            evaluate_initial(executor, node->children[0], node->variable->type);
        declare(executor, node->variable, &value);
    }
}

/* Compilers differ on which loop a `break` leaves from a statement in the head of one. */
static void execute_jump(struct executor *executor, const struct node *jump)
{
    const bool breaks = jump->form == FORM_BREAK;
    const struct node *inner = jump;
    while (!is_loop(inner->parent) && !(breaks && is_form(inner->parent, FORM_SWITCH)))
        inner = inner->parent;
    if (inner ==
        (is_loop(inner->parent) ? loop_of(inner->parent).body : inner->parent->children[1]))
        leave_by(executor, breaks ? executor->frame->broken : executor->frame->continued,
                 (struct value){0});
    else
        executor->effort = MOST_EFFORT;
}

/* Gives false for one that only holds others. */
static bool execute_control(struct executor *executor, struct node *node)
{
    if (node->kind == NODE_RETURN)
        execute_return(executor, node);
    else if (is_loop(node))
        execute_loop(executor, node);
    else if (node->form == FORM_IF)
        execute_if(executor, node);
    else if (node->form == FORM_SWITCH)
        execute_switch(executor, node);
    else if (node->form == FORM_CASE)
        execute_case(executor, node);
    else if (node->form == FORM_BREAK || node->form == FORM_CONTINUE)
        execute_jump(executor, node);
    else
        return false;
    return true;
}

void execute(struct executor *executor, struct node *statement)
{
    if ((!executor->state.is_alive && statement->form != FORM_CASE) ||
        ++executor->effort >= MOST_EFFORT)
        return;
    if (is_expression(statement))
        evaluate_node(executor, statement);
    else if (statement->kind == NODE_DECLARATION)
        execute_declaration(executor, statement);
    else if (statement->owner->has_jumps || !execute_control(executor, statement))
        for (int i = 0; i < statement->count; i++)
            execute(executor, statement->children[i]);
}
