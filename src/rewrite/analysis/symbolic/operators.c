/* Conversions and operators, lane by lane. */
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/symbolic/executor.h"

static int lanes_of(const struct type *type)
{
    return type->kind != TYPE_VECTOR ? 1 : type->length <= MOST_LANES ? (int)type->length : 0;
}

static unsigned lane_of(struct terms *terms, struct operand operand, int lane)
{
    return lane_in(terms, operand.value, operand.type, lane);
}

/* A cast between vectors keeps the bits, and `true` is spread over a vector as -1. */
struct value converted_value(struct terms *terms, struct operand from, const struct type *type)
{
    const struct type *lane = lane_type(type);
    unsigned lanes[MOST_LANES];
    if (type->kind == TYPE_POINTER)
        return pointer_value(type, from.type->kind == TYPE_POINTER ? address_in(from.value)
                                                                   : (struct address){0});
    if (type->kind == TYPE_RECORD || from.type->kind == TYPE_VECTOR)
        return type->kind == from.type->kind && type->size == from.type->size ? from.value
                                                                              : (struct value){0};
    const unsigned term = lane_of(terms, from, 0);
    if (!term || lane->kind != TYPE_INTEGER || !is_followed(lane) || !lanes_of(type) ||
        (type->kind == TYPE_VECTOR && from.type->is_bool))
        return (struct value){0};
    for (int i = 0; i < lanes_of(type); i++)
        lanes[i] = converted(terms, term, number_type_of(lane));
    return lanes_value(type, lanes);
}

struct address moved_by(struct terms *terms, struct address address, unsigned count,
                        long long stride)
{
    if (!address.storage || !count || !stride)
        return (struct address){0};
    address.offset =
        make_term(terms, TERM_ADD, offset_type, address.offset,
                  make_term(terms, TERM_MULTIPLY, offset_type, converted(terms, count, offset_type),
                            constant_term(terms, stride)));
    return address;
}

/* A vector has -1 where a scalar has 1. */
static unsigned from_truth(struct terms *terms, unsigned truth, const struct type *type)
{
    return type->kind != TYPE_VECTOR
               ? truth
               : make_term(terms, TERM_SELECT, number_type_of(type->element), truth,
                           constant_term(terms, -1), constant_term(terms, 0));
}

static unsigned compared(struct terms *terms, unsigned orders, unsigned a, unsigned b)
{
    const bool is_negated = orders != ORDER_BELOW && orders != ORDER_EQUAL && orders != ORDER_ABOVE;
    orders ^= is_negated ? ORDER_BELOW | ORDER_EQUAL | ORDER_ABOVE : 0;
    const unsigned truth = orders == ORDER_EQUAL   ? equal(terms, a, b)
                           : orders == ORDER_BELOW ? less(terms, a, b)
                                                   : less(terms, b, a);
    return is_negated ? negation(terms, truth) : truth;
}

/* Only the low bits of a shift's count are used. */
static unsigned operated(struct terms *terms, enum term_kind operation, unsigned a, unsigned b,
                         struct number_type type)
{
    if (operation == TERM_SHIFT_LEFT || operation == TERM_SHIFT_RIGHT)
        return make_term(terms, operation, wrapping(type), converted(terms, a, type),
                         make_term(terms, TERM_AND, type, converted(terms, b, type),
                                   constant_term(terms, type.bits - 1)));
    return make_term(terms, operation, type, converted(terms, a, type), converted(terms, b, type));
}

struct value binary_value(struct terms *terms, const char *sign, struct operand left,
                          struct operand right, const struct type *type)
{
    if (type->kind == TYPE_POINTER) {
        const bool is_swapped = left.type->kind != TYPE_POINTER;
        const long long size = type->element->size;
        return pointer_value(type, moved_by(terms, address_in((is_swapped ? right : left).value),
                                            lane_of(terms, is_swapped ? left : right, 0),
                                            *sign == '-' ? -size : size));
    }
    const enum term_kind operation = operation_named(sign, 2);
    const unsigned orders = operation ? 0 : orders_of(sign);
    unsigned lanes[MOST_LANES] = {0};
    if (!is_number(lane_type(type)) || !lanes_of(type))
        return (struct value){0};
    for (int i = 0; i < lanes_of(type); i++) {
        const unsigned a = lane_of(terms, left, i), b = lane_of(terms, right, i);
        if (a && b && operation)
            lanes[i] = operated(terms, operation, a, b, number_type_of(lane_type(type)));
        else if (orders)
            lanes[i] = from_truth(
                terms, a && b ? compared(terms, orders, a, b) : any_term(terms, truth_type), type);
        else if (a && b && word_in(sign, "&& ||"))
            lanes[i] = from_truth(terms,
                                  make_term(terms, *sign == '&' ? TERM_BOTH : TERM_EITHER,
                                            truth_type, truth_of(terms, a), truth_of(terms, b)),
                                  type);
    }
    return lanes_value(type, lanes);
}

struct value unary_value(struct terms *terms, char sign, struct operand operand,
                         const struct type *type)
{
    unsigned lanes[MOST_LANES] = {0};
    if (!is_number(lane_type(type)) || !lanes_of(type))
        return (struct value){0};
    const struct number_type own = number_type_of(lane_type(type));
    for (int i = 0; i < lanes_of(type); i++) {
        const unsigned term = lane_of(terms, operand, i);
        if (sign == '!')
            lanes[i] = from_truth(
                terms, term ? negation(terms, truth_of(terms, term)) : any_term(terms, truth_type),
                type);
        else if (term)
            lanes[i] = operated(terms, sign == '+' ? TERM_ADD : TERM_SUBTRACT,
                                constant_term(terms, sign == '~' ? -1 : 0), term, own);
    }
    return lanes_value(type, lanes);
}

/* Of a vector's lane, only the top bit counts. */
struct value selected_value(struct terms *terms, struct operand condition, struct operand one,
                            struct operand other, const struct type *type)
{
    const struct type *tested = lane_type(condition.type);
    unsigned lanes[MOST_LANES] = {0};
    if (!is_number(lane_type(type)) || !lanes_of(type) || !is_number(tested))
        return (struct value){0};
    const struct number_type own = number_type_of(lane_type(type)),
                             with_sign = {number_type_of(tested).bits, true, true};
    for (int i = 0; i < lanes_of(type); i++) {
        const unsigned flag = lane_of(terms, condition, i), a = lane_of(terms, one, i),
                       b = lane_of(terms, other, i);
        const unsigned truth =
            condition.type->kind == TYPE_VECTOR
                ? less(terms, converted(terms, flag, with_sign), constant_term(terms, 0))
                : truth_of(terms, flag);
        if (a && b)
            lanes[i] = make_term(terms, TERM_SELECT, own, truth, converted(terms, a, own),
                                 converted(terms, b, own));
    }
    return lanes_value(type, lanes);
}
