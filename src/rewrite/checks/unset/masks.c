#include "rewrite/checks/unset/masks.h"

#include "finding/kinds.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/checks/unset/variables.h"

static const struct fault_message messages[] = {{.kind = "uninitialized-read",
                                                 .key = "8",
                                                 .severity = SEVERITY_ERROR,
                                                 .group = GROUP_UNINIT,
                                                 .wording = "unset"}};

unsigned add_unset_site(struct body *body, const struct node *node, const char *use)
{
    return ADD_SITE(body, node, messages, .operation = use, .operand = shown_text(node),
                    .lanes = node->type->kind == TYPE_VECTOR ? (uint32_t)node->type->length : 1);
}

struct ir *origin_of(unsigned site)
{
    return ir_helper("CLSAN_ORIGIN", site);
}

struct ir *read_at(struct body *body, const struct node *node, struct ir *mask)
{
    struct ir **origin = body_slot(body, "origin", node);
    *origin = *origin ? *origin : origin_of(add_unset_site(body, node, NULL));
    return ir_helper("clsan_read_at", mask, *origin);
}

struct ir *mask_of_lanes(struct ir *mask, struct lanes lanes, bool is_reversed)
{
    uint64_t digits = 0;
    for (int i = 0; i < lanes.count; i++)
        digits |= (uint64_t)lanes.from[i] << 4 * i;
    return ir_helper("clsan_move_lanes", mask, lanes.count, digits, is_reversed);
}

static struct ir *variable_for(struct body *body, const char *purpose, const struct node *node,
                               const struct type *type)
{
    struct ir **slot = body_slot(body, purpose, node);
    return *slot = *slot ? *slot : temporary(type);
}

struct ir *spoilt_lanes(struct body *body, const struct node *division)
{
    return variable_for(body, "spoilt lanes", division, &ulong_type);
}

/* A lane of `a & b` or `a * b` is set where one of the two is zero. */
static bool is_masking(const struct node *node)
{
    return node->kind == NODE_BINARY && word_in(node->operation, "& *") &&
           node->type->kind == TYPE_VECTOR && is_made_of(node->type, TYPE_INTEGER);
}

struct ir *kept_value(struct body *body, const struct node *operand)
{
    const struct node *node = operand->parent;
    const enum derivation derivation = node->taint ? derivation_of(node) : FROM_NOTHING;
    const bool is_needed =
        (derivation == FROM_SELECT && operand == selection_of(node).condition) ||
        (derivation == FROM_SHUFFLE && operand == node->children[node->count - 1]) ||
        (derivation == FROM_EACH && is_masking(node));
    return is_needed ? variable_for(body, "value", operand, operand->type) : NULL;
}

static struct ir *lane_of(struct ir *value, int lane)
{
    return value->type->kind == TYPE_VECTOR ? ir_member(value, arena_format("s%x", lane)) : value;
}

/* A bit for each lane that compares so with `number`. */
static struct ir *lanes_where(struct ir *value, const char *sign, struct ir *number)
{
    struct ir *bits = ir_int(0);
    for (int i = 0; i < value->type->length + !value->type->length; i++)
        bits = ir_binary(bits, "|", ir_binary(ir_binary(lane_of(value, i), sign, number), "<<", i));
    return bits;
}

/* The mask of an operand, with a scalar's spread over the cells of `whole`. */
static struct ir *spread(struct body *body, struct node *operand, const struct type *whole)
{
    struct ir *mask = mask_of(body, operand);
    return operand->taint && cells_of(operand->type) != cells_of(whole)
               ? ir_helper("clsan_spread", mask, cells_of(whole))
               : mask;
}

static struct ir *joined(struct ir *one, struct ir *other)
{
    return ir_helper("clsan_join", one, other);
}

static struct ir *computed(struct ir *mask)
{
    return ir_binary(mask, "|", ir_device("CLSAN_COMPUTED"));
}

static struct ir *only(struct ir *mask, struct ir *cells)
{
    return ir_helper("clsan_only", mask, cells);
}

/* A long sum must not become as deep a nest of calls. */
static void join_operands(struct body *body, struct node *node, struct ir *all, struct ir *steps)
{
    for (int i = 0; i < node->count; i++) {
        struct node *operand = node->children[i], *inner = unparenthesised(operand);
        if (!operand->taint)
            continue;
        struct ir *other = is_masking(node) ? kept_value(body, node->children[!i]) : NULL;
        if (!other && derivation_of(inner) == FROM_EACH &&
            cells_of(inner->type) == cells_of(node->type)) {
            join_operands(body, inner, all, steps);
            continue;
        }
        struct ir *mask = spread(body, operand, node->type);
        if (other)
            mask = only(mask, ir_binary(lanes_where(other, "!=", ir_int(0)), "|",
                                        spread(body, node->children[!i], node->type)));
        ir_add(steps, ir_assign(all, joined(all, mask)));
    }
    if (may_spoil_lanes(node))
        ir_add(steps, ir_assign(all, joined(all, spoilt_lanes(body, node))));
}

static struct ir *mask_of_computed(struct body *body, struct node *node)
{
    struct ir *all = temporary(&ulong_type), *steps = ir_sequence(ir_assign(all, 0));
    if (derivation_of(node) == FROM_EACH) {
        join_operands(body, node, all, steps);
        return ir_then(steps, computed(all));
    }
    /* The fourth lane has no part in a cross product, and is zero in its result. */
    const uint64_t lanes = calls_builtin(node, "cross") ? 7 : UINT32_MAX;
    for (int i = 0; i < node->count; i++)
        ir_add(steps,
               ir_assign(all, joined(all, only(mask_of(body, node->children[i]), ir_bits(lanes)))));
    return ir_then(steps, computed(ir_helper("clsan_spread", all, cells_of(node->type) & lanes)));
}

struct ir *mask_after_update(struct body *body, struct node *update, struct ir *before)
{
    if (update->count > 1)
        before = joined(before, spread(body, update->children[1], update->type));
    return computed(may_spoil_lanes(update) ? joined(before, spoilt_lanes(body, update)) : before);
}

/* A lane of bitselect() that has bits of both operands counts as set. */
static struct ir *mask_of_selection(struct body *body, struct node *node)
{
    const struct selection selection = selection_of(node);
    const struct type *type = selection.condition->type, *lane = lane_type(type)->plain;
    struct ir *condition = kept_value(body, selection.condition), *taken[2];
    if (lane->kind != TYPE_INTEGER)
        return ir_bits(0);
    if (calls_builtin(node, "bitselect")) {
        taken[0] = lanes_where(condition, "==", ir_int(0));
        taken[1] = lanes_where(condition, "==", ir_cast(lane, -1));
    } else {
        struct ir *largest = ir_bits(UINT64_MAX >> (65 - 8 * lane->size));
        taken[1] = type->kind != TYPE_VECTOR ? lanes_where(condition, "!=", ir_int(0))
                   : lane->is_signed         ? lanes_where(condition, "<", ir_int(0))
                                             : lanes_where(condition, ">", largest);
        taken[0] = ir_prefix("~", taken[1]);
    }
    struct ir *mask = computed(mask_of(body, selection.condition));
    for (int i = 0; i < 2; i++)
        mask = joined(mask, only(spread(body, selection.operands[i], node->type), taken[i]));
    return mask;
}

static struct ir *mask_of_shuffle(struct body *body, struct node *node)
{
    const long long length = node->children[0]->type->length;
    struct ir *picks = kept_value(body, node->children[node->count - 1]),
              *from = mask_of(body, node->children[0]), *steps = ir_steps();
    if (node->count > 2)
        from = ir_helper("clsan_join_part", from, mask_of(body, node->children[1]), length);
    from = keep(steps, &ulong_type, from);
    struct ir *mask = only(from, ir_int(0));
    for (int i = 0; i < node->type->length; i++) {
        struct ir *lane = ir_binary(lane_of(picks, i), "&", length * (node->count - 1) - 1);
        mask = ir_binary(mask, "|",
                         ir_binary(ir_binary(ir_binary(from, ">>", lane), "&", 1), "<<", i));
    }
    return ir_then(steps, joined(computed(mask_of(body, node->children[node->count - 1])), mask));
}

struct ir *mask_of(struct body *body, struct node *node)
{
    if (!node->taint)
        return ir_bits(0);
    const struct variable *variable = masked_variable(node);
    if (variable)
        return node->kind == NODE_VARIABLE && variable->starts_unset
                   ? read_at(body, node, mask_of_variable(body, variable))
                   : mask_of_variable(body, variable);
    switch (derivation_of(node)) {
    case FROM_LAST:
        return spread(body, node->children[node->count - 1], node->type);
    case FROM_LANES:
        return mask_of_lanes(mask_of(body, node->children[0]),
                             lanes_named(node->name, node->children[0]->type->length), false);
    case FROM_BYTES:
        return only(ir_helper("clsan_regroup", mask_of(body, node->children[0]),
                              cell_of(node->children[0]->type), cell_of(node->type),
                              node->type->size),
                    ir_bits(cells_of(node->type)));
    case FROM_SELECT:
        return mask_of_selection(body, node);
    case FROM_SHUFFLE:
        return mask_of_shuffle(body, node);
    case FROM_EACH:
    case FROM_ALL:
        return mask_of_computed(body, node);
    default:
        return variable_for(body, "init mask", node, &ulong_type);
    }
}

/* Where a value goes to other work-items, it is no longer followed. */
static const char *use_by_builtin(const struct node *call, const struct node *operand)
{
    const bool is_first = operand == call->children[0];
    const bool is_stored = calls_family(call, "write_image")
                               ? operand == call->children[call->count - 1]
                               : is_first && calls_family(call, "vstore");
    if (is_stored || block_lanes(call) || derivation_of(call) > FROM_MEMORY ||
        calls_family(call, "as_") || call->is_foreign ||
        (strstr(call->name, "_shuffle") && operand != call->children[call->count - 1]) ||
        (is_first && strstr(call->name, "_broadcast")))
        return NULL;
    return arena_format("goes to `%s`", call->name);
}

const char *use_of(const struct node *node)
{
    static const char branch[] = "decides a branch", address[] = "decides an address";
    if (node->type->kind == TYPE_RECORD || is_discarded(node))
        return NULL;
    while (node->parent->kind == NODE_PARENTHESES ||
           (node->parent->kind == NODE_CAST && derivation_of(node->parent)))
        node = node->parent;
    const struct node *user = node->parent;
    const bool is_first = node == user->children[0];
    switch (user->kind) {
    case NODE_STATEMENT:
        return branch;
    case NODE_CALL:
        return user->function ? NULL : use_by_builtin(user, node);
    case NODE_ELEMENT:
    case NODE_LANE:
        return is_first ? NULL : address;
    case NODE_CHOICE:
        return is_first && node->type->kind != TYPE_VECTOR ? branch : NULL;
    case NODE_BINARY:
        if (derivation_of(user) == FROM_RIGHT)
            return is_first ? branch : NULL;
        return user->type->kind == TYPE_POINTER && *user->operation != ',' ? address : NULL;
    case NODE_ASSIGN:
    case NODE_CAST:
        return user->type->kind == TYPE_POINTER ? address : NULL;
    default:
        return NULL;
    }
}
