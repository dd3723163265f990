/* The steps of a trace, and the events of declarations.
 *
 * A step stands outside its statement's marker, so it comes before the calls that a state machine
 * takes out of that. */
#include "device/trace.h"
#include "rewrite/checks/trace/events.h"
#include "rewrite/checks/trace/tables.h"

static struct ir *step_at(struct body *body, const struct node *node)
{
    const unsigned point = add_point(body->twin, node, NO_INDEX, SPACE_PRIVATE);
    ((struct debug_point *)body->twin->manifest.points.rows)[point].is_step = true;
    struct ir *step = ir_helper("clsan_trace_step", ir_here(), point);
    return is_form(node, FORM_GOTO) ? ir_sequence(ir_helper("clsan_trace_round", ir_here()), step)
                                    : step;
}

static bool is_traced(const struct node *node)
{
    return node->kind == NODE_DECLARATION && is_traceable(node->variable);
}

/* The variables begin anew before the step, so that none shows what the last round left. */
static struct ir *beginning(struct body *body, const struct node *declarations)
{
    struct ir *steps = ir_steps();
    bool has_value = false;
    for (int i = 0; i < declarations->count; i++) {
        const struct node *node = declarations->children[i];
        const bool is_private = node->variable && node->variable->type->space == SPACE_PRIVATE;
        has_value |= is_private && node->count;
        if (!is_private || !is_traced(node))
            continue;
        const unsigned object = object_index(body->twin, node->variable);
        ir_add(steps, event_at(add_point(body->twin, node, object, SPACE_PRIVATE),
                               CLSAN_EVENT_DECLARE, ir_int(0), ir_int(0)));
    }
    return ir_then(steps, has_value ? step_at(body, declarations) : ir_nothing());
}

static void add_declared(struct body *body, struct ir *steps, const struct node *node,
                         struct ir *from)
{
    const struct variable *variable = node->variable;
    const size_t first = body->twin->manifest.points.count;
    if (!is_traced(node))
        return;
    const bool has_value = node->count || variable->type->space == SPACE_CONSTANT;
    trace_variable(body, steps, variable, from ? from : ir_name(variable->name),
                   has_value ? ir_int(variable->type->size) : NULL);
    ((struct debug_point *)body->twin->manifest.points.rows)[first].node = node->index;
}

/* The marker of an initial value that other code can go around, or NULL. A constant must stay one,
 * since it may be an array's length. */
static struct ir *open_value(const struct body *body, const struct node *node)
{
    struct ir *marker = node->kind == NODE_DECLARATION ? marker_of(body, node, ROLE_NODE) : NULL;
    if (!marker || !node->count || node->children[0]->form == FORM_INITIALIZERS ||
        node->variable->type->kind == TYPE_ARRAY || !is_traced(node) ||
        (node->variable->type->is_const && node->children[0]->is_constant) ||
        !written_as(marker->operands[0], NODE_DECLARATION))
        return NULL;
    return marker->operands[0];
}

/* Each variable is recorded as soon as can be: in a later initial value, or after them all. */
static struct ir *traced_declarations(struct body *body, const struct node *node, struct ir *ir)
{
    struct ir *pending = ir_steps();
    for (int i = 0; i < node->count; i++) {
        struct ir *declarator = open_value(body, node->children[i]);
        if (declarator && pending->count && node->children[i]->children[0]->has_effect) {
            declarator->operands[0] = ir_then(pending, declarator->operands[0]);
            pending = ir_steps();
        }
        add_declared(body, pending, node->children[i], NULL);
    }
    return ir_joined(ir_list(beginning(body, node)),
                     ir_joined(ir, ir_list(ir_then(pending, ir_nothing()))));
}

/* No statement can follow the start of a `for`, so each is recorded in its own initial value. */
static void trace_loop_start(struct body *body, const struct node *declarations)
{
    bool has_begun = false;
    for (int i = 0; i < declarations->count; i++) {
        const struct node *node = declarations->children[i];
        struct ir *declarator = open_value(body, node), *steps = ir_steps();
        if (!declarator)
            continue;
        if (!has_begun)
            ir_add(steps, beginning(body, declarations));
        has_begun = true;
        struct ir *value = keep(steps, node->variable->type, declarator->operands[0]);
        add_declared(body, steps, node, value);
        declarator->operands[0] = ir_then(steps, value);
    }
}

/* The part of a statement that its step stands for, if that must come before the statement; else
 * NULL. */
static const struct node *step_before(const struct node *node)
{
    if (is_form(node, FORM_IF) || is_form(node, FORM_SWITCH))
        return node->children[0]->collectives ? node->children[0] : NULL;
    if (is_expression(node))
        return node->collectives ? node : NULL;
    const bool jumps = node->kind == NODE_RETURN || is_form(node, FORM_BREAK) ||
                       is_form(node, FORM_CONTINUE) || is_form(node, FORM_GOTO);
    return jumps || node->kind == NODE_ASSEMBLY ? node : NULL;
}

static struct ir *traced_child(struct body *body, const struct node *node, struct ir *ir)
{
    const struct node *outer = node->parent, *step = step_before(node);
    const bool is_in_head = is_loop(outer)
                                ? node != loop_of(outer).body
                                : (is_form(outer, FORM_IF) || is_form(outer, FORM_SWITCH)) &&
                                      node == outer->children[0];
    if (is_form(node, FORM_DECLARATIONS) && is_in_head)
        trace_loop_start(body, node);
    else if (is_form(node, FORM_DECLARATIONS))
        return traced_declarations(body, node, ir);
    else if (step && !is_in_head)
        return is_form(outer, FORM_BLOCK) ? ir_joined(ir_list(step_at(body, step)), ir)
                                          : ir_after(ir_list(step_at(body, step)), NULL, ir);
    else if (is_expression(node) && (!step || is_loop(outer)))
        return ir_sequence(step_at(body, node), ir);
    return ir;
}

static void begin_round(struct ir *statement, int index)
{
    take_in_pragmas(statement, index);
    statement->operands[index] = ir_after(ir_list(ir_helper("clsan_trace_round", ir_here())), NULL,
                                          statement->operands[index]);
}

void trace_statement(struct body *body, struct ir *statement)
{
    const struct node *node = statement->source;
    if (node->form == FORM_DECLARATIONS || node->form == FORM_GOTO)
        return;
    for (int i = node->form == FORM_CASE ? statement->count - 1 : 0; i < statement->count; i++)
        statement->operands[i] = traced_child(body, statement->slots[i], statement->operands[i]);
    if (is_loop(node))
        begin_round(statement, node->form == FORM_DO ? 0 : statement->count - 1);
}
