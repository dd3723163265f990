/* Operations that make a NaN or an infinity out of finite operands.
 *
 * The operation stays as it was written, a product inside its sum included, so that the compiler
 * rounds it as it did. The check is made beside it, on the operands. */
#include "rewrite/checks/passes.h"

enum { MOST_OPERANDS = 3 };

static bool is_float(const struct type *type)
{
    return is_made_of(type, TYPE_FLOAT);
}

static bool makes_number(const struct node *node)
{
    if (!is_float(node->type) || !node->count || is_literal(node))
        return false;
    if (node->kind == NODE_BINARY || node->kind == NODE_ASSIGN)
        return word_in(node->operation, "+ - * /") && *node->operation;
    if (node->kind == NODE_CAST)
        return node->children[0]->type->kind == TYPE_FLOAT &&
               node->children[0]->type->size > node->type->size;
    if (node->kind != NODE_CALL || node->count > MOST_OPERANDS ||
        !is_float(node->children[0]->type))
        return false;
    for (int i = 0; i < node->count; i++)
        if (has_provenance(node->children[i]->type))
            return false;
    return !calls_family(node, "as_") && !strstr(node->name, "group_") &&
           !calls_builtin(
               node, "select bitselect shuffle shuffle2 min max fmin fmax clamp fabs floor ceil");
}

static bool is_sum(const struct node *node)
{
    return (node->kind == NODE_BINARY || node->kind == NODE_ASSIGN) && makes_number(node) &&
           word_in(node->operation, "+ -");
}

/* Such a product is checked with its sum. */
static bool is_term(struct node *node)
{
    const struct node *user = node->parent;
    while (user->kind == NODE_PARENTHESES || user->kind == NODE_NEGATE)
        user = user->parent;
    return product_in(node) && is_sum(user);
}

/* The name of the function that finds a type's lanes that are not finite. */
static const char *tester_of(struct twin *twin, const struct type *type)
{
    const char *name = name_for_type("clsan_not_finite", type);
    const char *macro = arena_format("CLSAN_FLOATS_%lld", lane_type(type)->size * 8);
    enable_type(twin, type);
    INSTANTIATE(twin, macro, name, ir_type(type->plain), type->length + !type->length);
    return name;
}

/* Asks about the first of `lanes`: `what` is "bits" or "is_nan". */
static struct ir *ask_lane(struct twin *twin, const char *what, const struct type *type,
                           struct ir *value, struct ir *lanes)
{
    return ir_helper(arena_format("%s_%s", tester_of(twin, type), what), value,
                     ir_helper("CLSAN_FIRST_LANE", lanes));
}

static struct fault_message message_for(const char *result, const char *shown)
{
    const char *text = arena_format("makes %s from finite operands: %s", result, shown);
    const char *label = arena_format("gives %s", strchr(result, ' ') + 1);
    return (struct fault_message){"nan-origin", "11", .text = text, .label = label,
                                  .severity = SEVERITY_WARNING};
}

static unsigned site_for(struct body *body, const struct node *node)
{
    static const char *const calls[] = {"{operation}({0})", "{operation}({0}, {1})",
                                        "{operation}({0}, {1}, {2})"};
    struct site facts = {.operation = node->kind == NODE_CALL ? node->name : node->operation};
    if (node->kind == NODE_CAST)
        facts.operation = arena_format("(%s)", node->type->shown);
    for (int i = 0; i < node->count; i++) {
        const struct type *type = node->children[i]->type;
        facts.value_types[i] =
            is_float(type) || type->kind == TYPE_INTEGER ? value_type_of(type) : VALUE_NONE;
    }
    const char *shown = node->operation ? "{0} {operation} {1}" : calls[node->count - 1];
    if (node->type->kind == TYPE_VECTOR)
        shown = arena_format("%s in lane {lane}", shown);
    const struct fault_message messages[] = {message_for("an infinity", shown),
                                             message_for("a NaN", shown)};
    return add_site(body->twin, node, messages, COUNT_OF(messages), facts);
}

/* A result of another length, such as a dot product's, depends on all lanes. So do two others. */
static bool mixes_lanes(const struct node *node, const struct type *operand)
{
    return operand->length != node->type->length ||
           (node->name && (strstr(node->name, "normalize") || calls_builtin(node, "cross")));
}

static void add_check(struct body *body, struct ir *steps, const struct node *node,
                      struct ir *const *operands, struct ir *result)
{
    struct twin *twin = body->twin;
    struct ir *lanes = keep(steps, &uint_type, ir_helper(tester_of(twin, node->type), result));
    struct ir *slow = ir_steps(), *bits[MOST_OPERANDS] = {ir_int(0), ir_int(0), ir_int(0)};
    for (int i = 0; i < node->count; i++) {
        const struct type *type = node->children[i]->type;
        if (is_float(type)) {
            struct ir *given = ir_helper(tester_of(twin, type), operands[i]);
            ir_add(slow, ir_assign(lanes, mixes_lanes(node, type)
                                              ? ir_choice(given, 0, lanes)
                                              : ir_binary(ir_prefix("~", given), "&", lanes)));
            bits[i] = ask_lane(twin, "bits", type, operands[i], lanes);
        } else if (type->kind == TYPE_INTEGER) {
            bits[i] = operands[i];
        }
    }
    struct ir *is_nan = ask_lane(twin, "is_nan", node->type, result, lanes);
    struct ir *fault = ir_helper("clsan_fault_with", ir_here(), site_for(body, node), is_nan,
                                 ir_helper("CLSAN_FIRST_LANE", lanes), bits[0], bits[1], bits[2]);
    ir_add(steps, ir_choice(ir_and(lanes, ir_then(slow, lanes)), fault, ir_nothing()));
}

/* Evaluates a sum's operand, and gives its value for the check. A product is made a second time for
 * that, from a volatile copy: one that the compiler could share with the check might not
 * be fused. */
static struct ir *checked_term(struct body *body, struct ir *steps, struct ir **term)
{
    bool is_negated = false;
    *term = evaluate_addend(steps, *term);
    struct ir *product = product_of(*term, &is_negated);
    if (!product || !makes_number(product->source))
        return *term;
    const struct type *type = product->source->children[0]->type;
    struct type *hidden = COPY_OF(*pointer_into(SPACE_PRIVATE, type)->element);
    hidden->is_volatile = true;
    struct ir *copy =
        ir_cast(pointer_to(hidden), ir_prefix("&", keep(steps, type, product->operands[0])));
    struct ir *value =
        keep(steps, product->type, ir_binary(ir_prefix("*", copy), "*", product->operands[1]));
    add_check(body, steps, product->source, product->operands, value);
    return is_negated ? ir_prefix("-", value) : value;
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    struct node *node = ir->kind == IR_SOURCE && ir->count ? ir->source : NULL;
    if (!node || !makes_number(node) || is_term(node))
        return ir;
    struct ir *steps = ir_steps(), *operands[MOST_OPERANDS];
    const bool assigns = node->kind == NODE_ASSIGN;
    for (int i = assigns; i < ir->count; i++)
        operands[i] = is_sum(node) ? checked_term(body, steps, &ir->operands[i])
                                   : (ir->operands[i] = evaluate(steps, ir->operands[i]));
    if (assigns)
        operands[0] = keep(steps, node->type, ir->operands[0]);
    struct ir *result = keep(steps, node->type, ir);
    add_check(body, steps, node, operands, result);
    return ir_then(steps, result);
}

const struct pass nan_pass = {GROUP_NAN, .visit = visit};
