/* Uses of values that nothing has written. An init mask goes with each value that may be unset,
 * through loads, stores, variables and calls, and is tested where the value is used. */
#include "rewrite/analysis/taint.h"
#include "rewrite/checks/passes.h"
#include "rewrite/checks/shadows/shadows.h"
#include "rewrite/checks/unset/masks.h"
#include "rewrite/lower/lower.h"

static const struct fault_message messages[] = {
    {.kind = "uninitialized-read", .key = "8", .severity = SEVERITY_ERROR, .wording = "unset"}};

/* It may not evaluate the mask. */
static struct ir *using(struct body *body, const struct node *node, uint64_t taint, struct ir *mask)
{
    const unsigned site =
        ADD_SITE(body, node, messages, .operand = shown_text(node),
                 .lanes = node->type->kind == TYPE_VECTOR ? (uint32_t)node->type->length : 1);
    return ir_helper("CLSAN_USE", taint, site, mask);
}

/* Evaluates `value`, then `step`, and gives the first. */
static struct ir *followed_by(const struct type *type, struct ir *value, struct ir *step)
{
    struct ir *steps = ir_steps(), *kept = keep(steps, type, value);
    ir_add(steps, step);
    return ir_then(steps, kept);
}

static long long grain_in(const struct body *body, const struct variable *variable)
{
    return variable->region >> CLSAN_REGION_PRIVATE ? grain_of(variable->type)
                                                    : body->twin->program->escaped_grain;
}

/* Gives a private variable's bits the state that it is declared with. */
static struct ir *declaring(struct body *body, const struct variable *variable, struct ir *bits)
{
    const unsigned object =
        variable->uses.count ? object_number(body->twin, variable->uses.items[0]) : 0;
    return ir_helper("CLSAN_DECLARE", variable->taint, bits, bits->type->length, object,
                     !variable->initial && !variable->is_parameter);
}

static struct ir *bits_of(struct body *body, const struct variable *variable)
{
    struct ir **slot = body_slot(body, "init bits", variable);
    if (!*slot) {
        *slot = add_variable(
            body,
            array_of(&uint_type, 1 + (variable->type->size / grain_in(body, variable) + 31) / 32),
            NULL, NULL);
        ir_add(body->prologue, declaring(body, variable, *slot));
    }
    return *slot;
}

static struct ir *touching_variable(struct body *body, const struct variable *variable,
                                    const struct touch *touch)
{
    return ir_helper("CLSAN_IF_UNSET", variable->taint,
                     ir_helper("clsan_touch_own", bits_of(body, variable), grain_in(body, variable),
                               touch->how, touch->offset, touch->bytes, touch->cell, touch->select,
                               touch->init_mask));
}

static struct ir *initialising(struct body *body, const struct variable *variable, struct ir *mask)
{
    struct touch *touch = touch_new(CLSAN_KIND, variable->type, 1);
    touch->init_mask->operands[0] = mask;
    return touching_variable(body, variable, touch);
}

/* A store only copies. */
static void follow_store(struct body *body, const struct access *access)
{
    const struct place *place = &access->place;
    const bool is_vstore = access->kind == ACCESS_VECTOR;
    struct node *stored = is_vstore ? stripped(access->node->children[0]) : access->update;
    if (!stored || !stored->taint || (is_vstore && is_used(stored)))
        return;
    struct ir *mask = mask_of(body, stored);
    if (!place->lane || !place->chosen.count)
        access->touch->init_mask->operands[0] =
            place->chosen.count ? mask_of_lanes(mask, place->chosen, true) : mask;
    if (!access->variable || !access->variable->taint)
        note_carried(body->twin, access->regions, stored->taint);
}

/* A plain load gives its value a mask. Any other uses what it reads, but for an exchange. */
static struct ir *follow_load(struct body *body, const struct access *access, struct ir *marker)
{
    struct node *node = access->node;
    const struct place *place = &access->place;
    const struct touch *touch = access->touch;
    const bool copies = node->taint && !access->update;
    const bool exchanges =
        access->atomic && access->atomic->stores == STORES_GIVEN && access->atomic->operands;
    if (access->call ? exchanges : !node->taint)
        return marker;
    struct ir *mask = copies ? mask_of(body, node) : temporary(&ulong_type);
    touch->call->operands[0] = ir_assign(mask, touch->call->operands[0]);
    if (place->chosen.count)
        ir_add(
            touch->after,
            ir_assign(mask, place->lane ? ir_int(0) : mask_of_lanes(mask, place->chosen, false)));
    if (!copies)
        ir_add(touch->after, using(body, node, access->call ? access->regions : node->taint, mask));
    return copies ? ir_sequence(ir_assign(mask, 0), marker) : marker;
}

static struct ir *follow_access(struct body *body, const struct access *access, struct ir *marker)
{
    const struct variable *variable = access->variable;
    /* An argument may point into fewer regions than its converted form. */
    if (!access->touch)
        return access->node->taint && !access->update
                   ? ir_sequence(ir_assign(mask_of(body, access->node), 0), marker)
                   : marker;
    if (access->kind == ACCESS_COPY)
        return marker;
    if (variable && variable->taint)
        access->touch->call->operands[0] = touching_variable(body, variable, access->touch);
    if (access->mode & CLSAN_READ)
        return follow_load(body, access, marker);
    follow_store(body, access);
    return marker;
}

static void follow_call(struct body *body, struct ir *marker)
{
    struct node *node = marker->source;
    LIST_EACH (const struct variable, parameter, node->function->parameters)
        if (parameter->taint)
            ir_add(marker->details,
                   ir_cast(&ulong_type, mask_of(body, node->children[parameter_index])));
    if (node->taint)
        marker->operands[0] =
            followed_by(node->type, marker->operands[0],
                        ir_assign(mask_of(body, node), ir_in_context("init_mask")));
}

static struct ir *follow_literal(struct body *body, struct ir *ir)
{
    const struct node *parts = literal_parts(ir->source);
    struct ir *mask = mask_of(body, ir->source), *steps = ir_sequence(ir_assign(mask, 0));
    for (int i = 0, lane = 0; i < parts->count; i++) {
        struct node *part = parts->children[i];
        if (part->taint)
            ir_add(steps,
                   ir_assign(mask, ir_helper("CLSAN_JOINED", mask, mask_of(body, part), lane)));
        lane += __builtin_popcountll(cells_of(part->type));
    }
    return followed_by(ir->type, ir, steps);
}

/* A variable in a loop is unset again each time round. */
static struct ir *follow_declarations(struct body *body, struct ir *ir)
{
    const struct node *node = ir->source, *loop = node->parent;
    struct ir *all = ir_statements(IR_LIST);
    while (loop && !is_loop(loop))
        loop = loop->parent;
    for (int i = 0; loop && node->parent->form == FORM_BLOCK && i < node->count; i++) {
        const struct variable *variable = node->children[i]->variable;
        if (variable && variable->taint)
            ir_add(all, declaring(body, variable, bits_of(body, variable)));
    }
    ir_add(all, ir);
    return all->count > 1 ? all : ir;
}

/* Adds a step after operand `index` has been evaluated. */
static void after_operand(struct ir *ir, int index, struct ir *step)
{
    ir->operands[index] = followed_by(ir->source->children[index]->type, ir->operands[index], step);
}

static struct ir *follow_source(struct body *body, struct ir *ir)
{
    struct node *node = ir->source, *first = node->children[0];
    if (node->form == FORM_DECLARATIONS)
        return follow_declarations(body, ir);
    if (node->taint && literal_parts(node))
        return follow_literal(body, ir);
    for (int i = 1; node->kind == NODE_CHOICE && node->taint && i < node->count; i++)
        after_operand(ir, i, ir_assign(mask_of(body, node), mask_of(body, node->children[i])));
    if (node->kind == NODE_RETURN && body->function->taint)
        after_operand(ir, 0, ir_assign(ir_in_context("init_mask"), mask_of(body, first)));
    if (node->kind == NODE_DECLARATION && node->variable->taint && node->type->kind != TYPE_ARRAY &&
        first->form != FORM_INITIALIZERS)
        after_operand(ir, 0, initialising(body, node->variable, mask_of(body, first)));
    return ir;
}

/* The test goes on the outermost of the nodes that have the same cells. */
static void check_use(struct body *body, struct ir *marker)
{
    struct node *node = marker->source, *user = node->parent;
    const bool is_passed_on =
        (user->kind == NODE_PARENTHESES || keeps_cells(user)) && marker_of(body, user, ROLE_NODE);
    if (!is_passed_on && is_used(node))
        marker->operands[0] = followed_by(node->type, marker->operands[0],
                                          using(body, node, node->taint, mask_of(body, node)));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct object *object = ir->details;
    if (ir->kind == IR_SOURCE && ir->count)
        return follow_source(body, ir);
    if (is_marker(ir, ROLE_ACCESS))
        return follow_access(body, ir->details, ir);
    if (is_marker(ir, ROLE_CALL))
        follow_call(body, ir);
    else if (is_marker(ir, ROLE_NODE) && ir->source->taint)
        check_use(body, ir);
    else if (is_marker(ir, ROLE_OBJECT) && !object->is_argument && object->variable->taint)
        ir->operands[0] =
            ir_sequence(ir->operands[0], ir_helper("CLSAN_GIVE_OWN", object->provenance,
                                                   bits_of(body, object->variable)));
    return ir;
}

static void take_masks(struct body *body)
{
    index_markers(body);
    LIST_EACH (const struct variable, parameter, body->function->parameters) {
        if (!parameter->taint)
            continue;
        ir_add(body->parameters, declared(&ulong_type, companion_name(parameter_index)));
        ir_add(body->prologue,
               initialising(body, parameter, ir_name(companion_name(parameter_index))));
    }
}

const struct pass unset_pass = {GROUP_UNINIT, .begin_launch = index_markers, take_masks,
                                .visit = visit};
