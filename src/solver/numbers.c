#include "solver/numbers.h"

#include <string.h>

wide floor_of(wide above, wide below)
{
    return above / below - (above % below < 0);
}

wide modulo(wide above, wide below)
{
    const wide rest = above % below;
    return rest < 0 ? rest + below : rest;
}

wide common_divisor(wide a, wide b)
{
    return b ? common_divisor(b, a % b) : magnitude(a);
}

struct interval range_of_type(struct number_type type)
{
    if (!type.bits)
        return (struct interval){-FAR, FAR};
    const wide count = (wide)1 << type.bits, low = type.is_signed ? -count / 2 : 0;
    return (struct interval){low, low + count - 1};
}

wide wrapped(wide number, struct number_type type)
{
    const struct interval range = range_of_type(type);
    return type.bits ? ((number - range.low) & (range.high - range.low)) + range.low : number;
}

static wide leading_zeros(wide number, int bits)
{
    const uint64_t low = (uint64_t)number << (64 - bits);
    return low ? __builtin_clzll(low) : bits;
}

/* Only the low bits count of a product that wraps, so they are all that is worked out. */
static bool multiply(struct number_type type, wide a, wide b, wide *result)
{
    const uint64_t low = (uint64_t)a * (uint64_t)b;
    *result = low;
    return type.wraps || !__builtin_mul_overflow(a, b, result);
}

static bool fold_exactly(const struct term *term, wide a, wide b, wide c, wide *result)
{
    const struct number_type type = term->type;
    const bool can_shift = b >= 0 && b < type.bits;
    switch (term->operation) {
    case TERM_CONSTANT:
        *result = wrapped(term->value, type);
        return true;
    case TERM_UP_TO:
        *result = 0;
        return a <= 0;
    case TERM_LEADING_ZEROS:
        *result = leading_zeros(a, type.bits);
        return true;
    case TERM_MULTIPLY:
        return multiply(type, a, b, result);
    case TERM_DIVIDE:
    case TERM_REMAINDER:
        *result = !b ? 0 : term->operation == TERM_DIVIDE ? a / b : a % b;
        return b && a / b <= range_of_type(type).high;
    case TERM_SHIFT_LEFT:
        return can_shift && multiply(type, a, (wide)1 << b, result);
    case TERM_SHIFT_RIGHT:
        *result = can_shift ? a >> b : 0;
        return can_shift;
    default:
        break;
    }
    const wide results[] = {
        [TERM_CONVERT] = a,      [TERM_NOT] = !a,          [TERM_ADD] = a + b,
        [TERM_SUBTRACT] = a - b, [TERM_AND] = a & b,       [TERM_OR] = a | b,
        [TERM_XOR] = a ^ b,      [TERM_MIN] = least(a, b), [TERM_MAX] = most(a, b),
        [TERM_LESS] = a < b,     [TERM_EQUAL] = a == b,    [TERM_BOTH] = a && b,
        [TERM_EITHER] = a || b,  [TERM_SELECT] = a ? b : c};
    *result = results[term->operation];
    return term->operation >= TERM_CONVERT;
}

bool fold_term(const struct term *term, const wide operands[3], wide *result)
{
    if (!fold_exactly(term, operands[0], operands[1], operands[2], result))
        return false;
    *result = term->type.wraps ? wrapped(*result, term->type) : *result;
    return lies_in((struct interval){*result, *result}, range_of_type(term->type));
}

static struct interval of_range(const struct term *term, const struct range *range)
{
    const bool is_used = (size_t)term->value < range->dimensions;
    const wide offset = is_used ? range->offset[term->value] : 0;
    const wide global = is_used ? range->global[term->value] : 1;
    const wide local = is_used ? range->local[term->value] : 1;
    if (!global)
        return range_of_type(term->type);
    const wide groups = local ? (global + local - 1) / local : global;
    const wide largest = local ? local : global;
    const struct interval limits[] = {
        [TERM_GLOBAL_ID] = {offset, offset + global - 1},
        [TERM_GLOBAL_SIZE] = {global, global},
        [TERM_GLOBAL_OFFSET] = {offset, offset},
        [TERM_LOCAL_ID] = {0, largest - 1},
        [TERM_LOCAL_SIZE] = {local && global % local == 0 ? local : 1, largest},
        [TERM_GROUP_ID] = {0, groups - 1},
        [TERM_GROUP_COUNT] = {local ? groups : 1, groups}};
    return limits[term->operation];
}

struct interval range_of_leaf(const struct term *term, const struct instance *instance)
{
    const struct interval whole = range_of_type(term->type);
    uint64_t bits = (uint64_t)term->value;
    if (term->operation >= TERM_GLOBAL_ID) {
        const struct interval values = of_range(term, instance->range);
        return lies_in(values, whole) ? values : whole;
    }
    if (term->operation == TERM_ANY)
        return whole;
    if (term->operation == TERM_ARGUMENT) {
        const struct given *given = &instance->arguments[term->value / GIVEN_BYTES];
        const size_t start = (size_t)term->value % GIVEN_BYTES, size = term->type.bits / 8;
        if (start + size > given->width)
            return whole;
        memcpy(&bits, given->bytes + start, size);
    }
    return (struct interval){wrapped(bits, term->type), wrapped(bits, term->type)};
}
