/* Uses of values that nothing has written. An init mask goes with each value that may be unset,
 * through loads, stores, variables, calls and arithmetic. It is tested where the value decides a
 * branch or an address, and where something computed from it is stored in global memory. */
#include "rewrite/analysis/taint.h"
#include "rewrite/checks/division/division.h"
#include "rewrite/checks/passes.h"
#include "rewrite/checks/unset/masks.h"
#include "rewrite/checks/unset/variables.h"
#include "rewrite/lower/lower.h"

static const char stored_use[] = "goes into what is stored";

/* It may not evaluate the mask. */
static struct ir *using(struct body *body, const struct node *node, const char *use, uint64_t taint,
                        struct ir *mask)
{
    return ir_helper("CLSAN_USE", taint, add_unset_site(body, node, use), mask);
}

static struct ir *set_mask(uint64_t taint, struct ir *variable, struct ir *mask)
{
    return ir_helper("CLSAN_SET_MASK", taint, variable, mask);
}

/* Evaluates `value`, then `step`, and gives the first. */
static struct ir *followed_by(const struct type *type, struct ir *value, struct ir *step)
{
    struct ir *steps = ir_steps(), *kept = keep(steps, type, value);
    ir_add(steps, step);
    return ir_then(steps, kept);
}

static struct field whole_of(const struct variable *variable)
{
    return (struct field){"", 0, variable->type};
}

static bool is_global(const struct body *body, const struct access *access)
{
    return access->space == SPACE_GLOBAL ||
           (access->space == SPACE_GENERIC && access->regions &&
            !(access->regions & ~body->twin->program->regions[SPACE_GLOBAL]));
}

/* Follows a division, which has left the lanes that it spoilt in the context. */
static struct ir *noting_spoilt(struct body *body, const struct node *node)
{
    if (!may_spoil_lanes(node))
        return ir_nothing();
    const unsigned site = add_lane_sites(body, node);
    return ir_assign(spoilt_lanes(body, node), ir_helper("clsan_spoilt_mask", ir_here(),
                                                         origin_of(site), origin_of(site + 1)));
}

/* The mask for the memory that a value is stored in, from that of the value. */
static struct ir *placed(const struct access *access, struct ir *mask)
{
    const struct place *place = &access->place;
    if (!place->chosen.count)
        return mask;
    return place->lane ? ir_bits(0) : mask_of_lanes(mask, place->chosen, true);
}

/* The cells of a stored value, less those that are padding. */
static uint64_t member_cells(const struct type *type)
{
    const uint64_t bytes = member_bytes(type);
    uint64_t cells = cells_of(type);
    for (long long i = 0, size = cell_of(type); i < CLSAN_MOST_CELLS && i * size < 64; i++)
        cells &= bytes >> i * size & 1 ? UINT64_MAX : ~(UINT64_C(1) << i);
    return cells;
}

/* Tests the mask of what is stored in global memory, and gives what stays unset there. */
static struct ir *storing(struct body *body, const struct access *access, const struct node *stored,
                          struct ir *mask)
{
    static const struct fault_message copy[] = {
        {"unset-copy", .wording = "copy", .group = GROUP_UNINIT}};
    const unsigned site = add_unset_site(body, access->node, stored_use);
    if (!stored->copied || !access->pointer.provenance)
        return ir_helper("CLSAN_STORE", stored->taint, site, mask);
    return ir_helper("CLSAN_STORE_IN", stored->taint, site, mask, access->pointer.provenance,
                     ADD_SITE(body, access->node, copy, .mode = CLSAN_WRITE),
                     member_cells(stored->type));
}

static void follow_store(struct body *body, const struct access *access)
{
    const bool is_vstore = access->kind == ACCESS_VECTOR;
    struct node *stored = is_vstore ? stripped(access->node->children[0]) : access->update;
    if (block_lanes(access->node))
        stored = access->node->children[1];
    if (!stored || !stored->taint)
        return;
    struct ir *mask = mask_of(body, stored);
    if (block_lanes(access->node))
        mask = mask_of_lanes(mask, (struct lanes){.count = 1, .from = {access->block_lane}}, false);
    const bool converts = is_vstore && strstr(access->node->name, "half");
    if (converts)
        mask = ir_binary(mask, "|", ir_device("CLSAN_COMPUTED"));
    if (is_global(body, access)) {
        struct ir *left = temporary(&ulong_type);
        ir_add(access->touch->before, ir_assign(left, storing(body, access, stored, mask)));
        mask = left;
    } else {
        mask = ir_helper("CLSAN_IF_UNSET", stored->taint, mask);
    }
    access->touch->init_mask->operands[0] = placed(access, mask);
    if (access->variable && access->variable->taint)
        return;
    note_stored(body->twin, access->regions, stored->taint);
    note_carried(body->twin, access->regions, converts ? 0 : stored->copied);
}

/* Has the touch leave the mask of what it reads in a variable. */
static void take_mask(struct body *body, const struct access *access, uint64_t taint,
                      struct ir *mask)
{
    const struct place *place = &access->place;
    const struct touch *touch = access->touch;
    touch->call->operands[0] = ir_assign(mask, touch->call->operands[0]);
    struct ir *read = mask;
    if (place->chosen.count)
        read = place->lane ? ir_bits(0) : mask_of_lanes(mask, place->chosen, false);
    ir_add(touch->after, set_mask(taint, mask, read_at(body, access->node, read)));
}

/* The touch has marked the memory as set. A result that is unset, and not yet used, undoes that. */
static struct ir *follow_update(struct body *body, const struct access *access, struct ir *marker)
{
    struct node *update = access->update;
    struct ir *mask = mask_of(body, update), *steps = ir_sequence(noting_spoilt(body, update));
    take_mask(body, access, update->taint, mask);
    ir_add(steps, set_mask(update->taint, mask, mask_after_update(body, update, mask)));
    struct touch *again = COPY_OF(*access->touch);
    again->how = CLSAN_KIND;
    again->init_mask = placed(access, mask);
    if (is_global(body, access))
        ir_add(steps, ir_sequence(using(body, access->node, stored_use, update->taint, mask),
                                  ir_assign(mask, 0)));
    else
        ir_add(steps, ir_helper("CLSAN_WHERE_UNSET", update->taint, mask,
                                access->variable && access->variable->taint
                                    ? touching_variable(body, access->variable, again)
                                    : touching_again(body, access, again)));
    marker->operands[0] = followed_by(update->type, marker->operands[0], steps);
    return ir_sequence(ir_assign(mask, 0), marker);
}

/* A load gives its value a mask. An atomic function uses what it reads, but for an exchange. */
static struct ir *follow_load(struct body *body, const struct access *access, struct ir *marker)
{
    struct node *node = access->node;
    if (access->atomic && (access->atomic->stores != STORES_GIVEN || !access->atomic->operands)) {
        struct ir *mask = temporary(&ulong_type);
        access->touch->call->operands[0] = ir_assign(mask, access->touch->call->operands[0]);
        ir_add(access->touch->after,
               using(body, node, arena_format("goes to `%s`", node->name), access->regions, mask));
    } else if (node->taint && block_lanes(node)) {
        struct ir *mask = mask_of(body, node), *lane = temporary(&ulong_type);
        take_mask(body, access, node->taint, lane);
        ir_add(access->touch->after,
               set_mask(node->taint, mask,
                        ir_helper("clsan_join_part", mask, lane, access->block_lane)));
        return access->block_lane ? marker : ir_sequence(ir_assign(mask, 0), marker);
    } else if (node->taint && derivation_of(node) == FROM_MEMORY) {
        take_mask(body, access, node->taint, mask_of(body, node));
        return ir_sequence(ir_assign(mask_of(body, node), 0), marker);
    }
    return marker;
}

static struct ir *follow_access(struct body *body, const struct access *access, struct ir *marker)
{
    const struct variable *variable = access->variable;
    struct node *value = access->update ? access->update : access->node;
    const enum derivation derivation = value->taint ? derivation_of(value) : FROM_NOTHING;
    /* An argument may point into fewer regions than its converted form. */
    if (!access->touch)
        return derivation == FROM_MEMORY || derivation == FROM_UPDATE
                   ? ir_sequence(ir_assign(mask_of(body, value), 0), marker)
                   : marker;
    if (access->kind == ACCESS_COPY || access->kind == ACCESS_BYTES)
        return marker;
    if (variable && variable->taint)
        access->touch->call->operands[0] = touching_variable(body, variable, access->touch);
    if (derivation == FROM_UPDATE)
        return follow_update(body, access, marker);
    if (access->mode & CLSAN_READ)
        return access->update ? marker : follow_load(body, access, marker);
    follow_store(body, access);
    return marker;
}

static void follow_call(struct body *body, struct ir *marker)
{
    struct node *node = marker->source;
    struct ir *call = marker->details;
    LIST_EACH (const struct variable, parameter, node->function->parameters) {
        struct node *argument = node->children[parameter_index];
        if (!parameter->taint)
            continue;
        struct ir *mask =
            argument->taint ? ir_helper("CLSAN_IF_UNSET", argument->taint, mask_of(body, argument))
                            : ir_bits(0);
        ir_add(call, ir_cast(&ulong_type, mask));
    }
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
            ir_add(steps, set_mask(part->taint, mask,
                                   ir_helper("clsan_join_part", mask, mask_of(body, part), lane)));
        lane += __builtin_popcountll(cells_of(part->type));
    }
    return followed_by(ir->type, ir, steps);
}

/* A compiler may take a branch on an unset variable for one that is never reached, and then the
 * twin would crash in place of telling. */
static bool needs_zero(const struct node *node)
{
    return node->kind == NODE_DECLARATION && !node->count && node->variable->starts_unset &&
           has_own_mask(node->variable) && token_in(&node->unit->tokens.at[node->last + 1], ", ;");
}

/* A variable in a loop is unset again each time round. */
static struct ir *follow_declarations(struct body *body, struct ir *ir)
{
    const struct node *node = ir->source, *loop = node->parent;
    struct ir *all = ir_statements(IR_LIST);
    while (loop && !is_loop(loop))
        loop = loop->parent;
    for (int i = 0;
         (loop || node->owner->gotos.count) && is_form(node->parent, FORM_BLOCK) && i < node->count;
         i++) {
        const struct variable *variable = node->children[i]->variable;
        if (variable && variable->taint &&
            (variable->starts_unset || !has_own_mask(variable) ||
             is_form(variable->initial, FORM_INITIALIZERS)))
            ir_add(all, declaring(body, variable));
    }
    ir_add(all, ir);
    return all->count > 1 ? all : ir;
}

/* Adds a step after operand `index` has been evaluated. */
static void after_operand(struct ir *ir, int index, struct ir *step)
{
    ir->operands[index] = followed_by(ir->source->children[index]->type, ir->operands[index], step);
}

static void follow_initial_values(struct body *body, struct ir *ir)
{
    const struct node *node = ir->source;
    const bool is_list = node->form == FORM_INITIALIZERS;
    const struct variable *variable = is_list ? node->parent->variable : node->variable;
    for (int i = 0; variable && variable->taint && i < node->count; i++) {
        struct node *value = node->children[i];
        const struct field part = is_list ? initialised_by(value) : whole_of(variable);
        if (part.type && part.type->kind != TYPE_ARRAY && value->form != FORM_INITIALIZERS &&
            (value->taint || !is_list))
            after_operand(ir, i, setting(body, variable, part, mask_of(body, value)));
    }
}

static struct ir *follow_own_mask(struct body *body, struct ir *ir)
{
    struct node *node = ir->source;
    const struct variable *variable = masked_variable(node);
    struct ir *mask = derivation_of(node) == FROM_UPDATE
                          ? mask_after_update(body, node, mask_of(body, node->children[0]))
                          : mask_of(body, node->children[1]);
    return followed_by(node->type, ir, setting(body, variable, whole_of(variable), mask));
}

/* Its mask is that of the operand which has run. */
static struct ir *follow_branches(struct body *body, struct ir *ir)
{
    struct node *node = ir->source;
    struct ir *mask = mask_of(body, node);
    for (int i = 1; i < node->count; i++) {
        struct ir *own = mask_of(body, node->children[i]);
        if (node->kind == NODE_BINARY)
            own = ir_binary(own, "|", ir_device("CLSAN_COMPUTED"));
        if (node->children[i]->taint)
            after_operand(ir, i, set_mask(node->taint, mask, own));
    }
    ir->operands[0] = ir_sequence(ir_assign(mask, 0), ir->operands[0]);
    return ir;
}

static struct ir *follow_source(struct body *body, struct ir *ir)
{
    struct node *node = ir->source;
    const enum derivation derivation = node->taint ? derivation_of(node) : FROM_NOTHING;
    if (node->form == FORM_DECLARATIONS)
        return follow_declarations(body, ir);
    if (masked_variable(node))
        return follow_own_mask(body, ir);
    if (derivation == FROM_PARTS)
        return follow_literal(body, ir);
    if (derivation == FROM_ARM || derivation == FROM_RIGHT)
        return follow_branches(body, ir);
    for (int i = 0; derivation && i < node->count; i++)
        if (kept_value(body, node->children[i]))
            ir->operands[i] = ir_assign(kept_value(body, node->children[i]), ir->operands[i]);
    if (node->kind == NODE_BINARY && may_spoil_lanes(node))
        return followed_by(node->type, ir, noting_spoilt(body, node));
    if (node->kind == NODE_RETURN && body->function->taint)
        after_operand(
            ir, 0,
            ir_assign(ir_in_context("init_mask"), ir_helper("CLSAN_IF_UNSET", body->function->taint,
                                                            mask_of(body, node->children[0]))));
    if (needs_zero(node))
        return ir_joined(ir, ir_name("= 0"));
    if (node->kind == NODE_DECLARATION ||
        (node->form == FORM_INITIALIZERS && node->parent->kind == NODE_DECLARATION))
        follow_initial_values(body, ir);
    return ir;
}

/* The test goes on the outermost of the nodes that only wrap or convert the value. */
static void check_use(struct body *body, struct ir *marker)
{
    struct node *node = marker->source, *user = node->parent;
    const bool is_passed_on =
        (user->kind == NODE_PARENTHESES || (user->kind == NODE_CAST && derivation_of(user))) &&
        marker_of(body, user, ROLE_NODE);
    const bool is_texel =
        calls_family(user, "write_image") && node == user->children[user->count - 1];
    const char *use = is_passed_on || node->form == FORM_INITIALIZERS ? NULL : use_of(node);
    if (use || is_texel)
        marker->operands[0] = followed_by(
            node->type, marker->operands[0],
            use ? using(body, node, use, node->taint, mask_of(body, node))
                : ir_helper("CLSAN_STORE", node->taint, add_unset_site(body, user, stored_use),
                            mask_of(body, node)));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct object *object = ir->details;
    if (ir->kind == IR_SOURCE && ir->count && ir->count == ir->source->count)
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
        ir_add(body->prologue, setting(body, parameter, whole_of(parameter),
                                       ir_name(companion_name(parameter_index))));
    }
}

static void begin(struct twin *twin)
{
    define_macro(twin, "CLSAN_FIRST_UNSET_SITE", ir_int((long long)twin->manifest.sites.count));
}

const struct pass unset_pass = {GROUP_UNINIT, begin, index_markers, take_masks, .visit = visit};
