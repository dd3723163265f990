#include "solver/intervals.h"

/* Sums of such numbers cannot overflow. */
#define FAR ((wide)1 << 100)

static const struct interval anything = {-FAR, FAR, 1, true};

static struct interval between(wide low, wide high)
{
    return (struct interval){low, high, 1, false};
}

static struct interval whole_type(const struct term *term)
{
    if (!term->bits)
        return anything;
    const wide count = (wide)1 << term->bits;
    return term->is_signed ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

/* An exact term that touches FAR may have been cut off there. */
static bool fits(struct interval values, const struct term *term)
{
    const struct interval type = whole_type(term);
    return values.low >= type.low && values.high <= type.high && values.low > -FAR &&
           values.high < FAR;
}

static struct interval from_bits(uint64_t bits, const struct term *term)
{
    const wide count = (wide)1 << (term->bits ? term->bits : 64), value = (wide)bits % count;
    const wide read =
        (term->is_signed || !term->bits) && value >= count / 2 ? value - count : value;
    return between(read, read);
}

static struct interval of_range(const struct term *term, const struct range *range)
{
    const bool is_used = (size_t)term->value < range->dimensions;
    const wide offset = is_used ? range->offset[term->value] : 0;
    const wide global = is_used ? range->global[term->value] : 1;
    const wide local = is_used ? range->local[term->value] : 1;
    if (!global)
        return anything;
    const wide groups = local ? (global + local - 1) / local : global;
    const wide largest = local ? local : global;
    const wide limits[][2] = {
        [TERM_GLOBAL_ID] = {offset, offset + global - 1},
        [TERM_GLOBAL_SIZE] = {global, global},
        [TERM_GLOBAL_OFFSET] = {offset, offset},
        [TERM_LOCAL_ID] = {0, largest - 1},
        [TERM_LOCAL_SIZE] = {local && global % local == 0 ? local : 1, largest},
        [TERM_GROUP_ID] = {0, groups - 1},
        [TERM_GROUP_COUNT] = {local ? groups : 1, groups}};
    return between(limits[term->operation][0], limits[term->operation][1]);
}

static struct interval product(struct interval a, struct interval b)
{
    struct interval result = between(FAR, -FAR);
    for (int corner = 0; corner < 4; corner++) {
        wide value;
        if (__builtin_mul_overflow(corner & 1 ? a.low : a.high, corner & 2 ? b.low : b.high,
                                   &value) ||
            value <= -FAR || value >= FAR)
            return anything;
        result = between(least(result.low, value), most(result.high, value));
    }
    return result;
}

static struct interval shifted(const struct term *term, struct interval a, struct interval b)
{
    if (a.low < 0 || b.low < 0 || b.high >= term->bits)
        return anything;
    return term->operation == TERM_SHIFT_LEFT
               ? product(a, between((wide)1 << b.low, (wide)1 << b.high))
               : between(a.low >> b.high, a.high >> b.low);
}

static struct interval of_bits(const struct term *term, struct interval a, struct interval b)
{
    if (term->operation == TERM_AND && (a.low >= 0 || b.low >= 0))
        return between(0, least(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high));
    if (a.low < 0 || b.low < 0)
        return anything;
    wide ones = 0;
    while (ones < most(a.high, b.high))
        ones = ones * 2 + 1;
    return between(0, ones);
}

static bool has_24_bits(struct interval values, bool is_signed)
{
    return fits(values, &(struct term){.bits = 24, .is_signed = is_signed});
}

/* Where the comparison can never hold, nothing is gained from it. */
static struct interval compared(const struct term *term, struct interval a, struct interval b)
{
    if (!fits(a, term))
        return a;
    if (term->operation == TERM_AT_MOST) {
        const wide high = least(a.high, b.high + term->value);
        return high < a.low ? a
                            : (struct interval){a.low, high - (high - a.low) % most(a.step, 1),
                                                a.step, false};
    }
    const wide low = most(a.low, b.low + term->value);
    return low > a.high ? a : between(low, a.high);
}

/* No step from a value that the condition lets through may wrap. */
static struct interval counter(const struct term *term, struct interval start, struct interval step,
                               struct interval allowed)
{
    const struct interval type = whole_type(term);
    if (step.low < (term->operation >= TERM_GROWING) ||
        (term->operation >= TERM_GROWING && start.low < 0))
        return anything;
    switch (term->operation) {
    case TERM_RISING:
        if (allowed.high + step.high > type.high)
            return anything;
        return (struct interval){
            start.low, type.high,
            start.low == start.high && step.low == step.high ? most(step.low, 1) : 1, false};
    case TERM_FALLING:
        return allowed.low - step.high < type.low ? anything : between(type.low, start.high);
    case TERM_GROWING:
        return fits(product(between(0, most(allowed.high, 0)), step), term)
                   ? between(start.low, type.high)
                   : anything;
    default:
        return between(0, start.high);
    }
}

static struct interval of_operation(const struct term *term, struct interval a, struct interval b,
                                    struct interval c)
{
    const bool divides = a.low >= 0 && b.low > 0;
    switch (term->operation) {
    case TERM_CONVERT:
        return a;
    case TERM_ADD:
        return between(a.low + b.low, a.high + b.high);
    case TERM_SUBTRACT:
        return between(a.low - b.high, a.high - b.low);
    case TERM_MULTIPLY:
        return product(a, b);
    case TERM_MULTIPLY_24:
        return has_24_bits(a, term->is_signed) && has_24_bits(b, term->is_signed) ? product(a, b)
                                                                                  : anything;
    case TERM_DIVIDE:
        return divides ? between(a.low / b.high, a.high / b.low) : anything;
    case TERM_REMAINDER:
        return divides ? between(0, least(a.high, b.high - 1)) : anything;
    case TERM_SHIFT_LEFT:
    case TERM_SHIFT_RIGHT:
        return shifted(term, a, b);
    case TERM_AND:
    case TERM_OR:
        return of_bits(term, a, b);
    case TERM_MIN:
        return between(least(a.low, b.low), least(a.high, b.high));
    case TERM_MAX:
        return between(most(a.low, b.low), most(a.high, b.high));
    case TERM_CLAMP:
        /* It is undefined where its limits cross. */
        return b.high > c.low
                   ? anything
                   : between(least(most(a.low, b.low), c.low), least(most(a.high, b.high), c.high));
    case TERM_EITHER:
        return between(least(a.low, b.low), most(a.high, b.high));
    case TERM_ROUNDS:
        return c.may_wrap || b.low < 1 || a.high >= FAR ? anything
                                                        : between(0, most(a.high, 0) / b.low);
    default:
        return counter(term, a, b, c);
    }
}

struct interval evaluate_term(const struct term *term, const struct interval *earlier,
                              const struct range *range, const struct given *arguments)
{
    struct interval values = anything;
    if (term->operation == TERM_AT_MOST || term->operation == TERM_AT_LEAST)
        return compared(term, earlier[term->operands[0]], earlier[term->operands[1]]);
    if (term->operation >= TERM_CONVERT)
        values = of_operation(term, earlier[term->operands[0]], earlier[term->operands[1]],
                              earlier[term->operands[2]]);
    else if (term->operation >= TERM_GLOBAL_ID)
        values = of_range(term, range);
    else if (term->operation == TERM_CONSTANT)
        values = from_bits((uint64_t)term->value, term);
    else if (term->operation == TERM_ARGUMENT && arguments[term->value].width * 8 == term->bits)
        values = from_bits(arguments[term->value].value, term);
    const bool may_wrap = !fits(values, term);
    values = may_wrap ? whole_type(term) : values;
    values.may_wrap = may_wrap;
    return values;
}
