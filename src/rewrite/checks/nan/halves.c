/* vstore_half and its forms, where they make an infinity of a finite value. */
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

#include <math.h>

/* The values whose bits, under `mask`, run from `first` up to `end`. */
struct values {
    uint64_t mask, first, end;
};

static uint64_t bits_of(double value, bool is_double)
{
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    return is_double ? wide.bits : narrow.bits;
}

/* `mode` is the last letter of a rounding mode. To nearest, a value overflows from half a step past
 * the largest half; towards an infinity, as soon as it is past it on that side. */
static struct values overflowing(char mode, bool is_double)
{
    enum { HALF_STEP = 16 };
    if (mode == 'e')
        return (struct values){~bits_of(-0.0, is_double),
                               bits_of(LARGEST_HALF + HALF_STEP, is_double),
                               bits_of(INFINITY, is_double)};
    const double sign = mode == 'p' ? 1 : -1;
    return (struct values){UINT64_MAX, bits_of(sign * LARGEST_HALF, is_double) + 1,
                           bits_of(sign * INFINITY, is_double)};
}

static unsigned site_for(struct body *body, const struct node *call, const struct type *type)
{
    const struct fault_message message = {
        "nan-origin",
        "11",
        .severity = SEVERITY_WARNING,
        .text = arena_format("makes an infinity from finite operands: {operation}({0})%s",
                             type->kind == TYPE_VECTOR ? " in lane {lane}" : ""),
        .label = "stores infinity",
        .hint = "the largest `half` is 65504; scale or clamp the value, or store it with _rtz"};
    return add_site(body->twin, call, &message, 1,
                    (struct site){.operation = call->name, .value_types = {value_type_of(type)}});
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    if (!access || access->kind != ACCESS_VECTOR || access->mode != CLSAN_WRITE ||
        !strstr(access->node->name, "_half"))
        return ir;
    const struct type *type = stripped(access->node->children[0])->type;
    const char *mode = strstr(access->node->name, "_rt");
    mode = mode ? mode + strlen("_rt") : "e";
    if (!is_made_of(type, TYPE_FLOAT) || lane_type(type)->size == 2 || *mode == 'z')
        return ir;
    const bool is_double = lane_type(type)->size == sizeof(double);
    const struct values values = overflowing(*mode, is_double);
    const unsigned site = site_for(body, access->node, type);
    struct ir *fits = NULL;
    for (int i = 0; i < type->length + !type->length; i++) {
        struct ir *bits = ir_new(IR_CALL, is_double ? "as_ulong" : "as_uint",
                                 OPERANDS(ir_lane(type, access->call->operands[0], i)));
        fits = ir_and(fits, ir_helper("clsan_half_fits", ir_here(), site, i, values.mask,
                                      values.first, values.end, bits));
    }
    return ir_then(ir_sequence(fits), ir);
}

const struct pass halves_pass = {GROUP_NAN, .visit = visit};
