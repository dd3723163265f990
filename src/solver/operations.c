#include "solver/operations.h"

#include "solver/digits.h"
#include "solver/facts.h"
#include "solver/values.h"

#include <string.h>

static const struct form lost = {.is_lost = true};

struct operation {
    struct solver *solver;
    uint32_t number;
    const struct term *term;
    const struct form *forms[3];
    struct interval spans[3];
};

static struct operation operation_at(struct solver *solver, uint32_t number)
{
    struct operation it = {solver, number, .term = &solver->instance.problem->terms[number]};
    for (int i = 0; i < operand_count(it.term->operation); i++)
        it.forms[i] = value_of(solver, it.term->operands[i]);
    for (int i = 0; i < operand_count(it.term->operation); i++) {
        const struct interval span = span_of_form(solver, it.forms[i]),
                              type = range_of_type(
                                  solver->instance.problem->terms[it.term->operands[i]].type);
        it.spans[i] = (struct interval){most(span.low, type.low), least(span.high, type.high)};
        if (it.spans[i].low > it.spans[i].high) {
            solver->scope.is_empty = true;
            it.spans[i] = type;
        }
    }
    return it;
}

static bool is_single(struct interval values)
{
    return values.low == values.high;
}

/* Gives the term a symbol of its own. Its values are `some` plus multiples of `step`. */
static struct form stepping(const struct operation *it, struct interval values, wide step,
                            wide some)
{
    const struct interval type = range_of_type(it->term->type);
    if (!lies_in(values, type))
        return stepping(it, type, 1, 0);
    if (is_single(values))
        return constant_form(values.low);
    if (step < 1 || step > INT32_MAX)
        step = 1;
    const wide rest = modulo(some, step);
    const uint32_t symbol =
        symbol_named(it->solver, &(struct symbol_name){step, rest, SYMBOL_TERM, .of = it->number});
    narrow_symbol(
        it->solver, symbol,
        (struct interval){-floor_of(rest - values.low, step), floor_of(values.high - rest, step)},
        false);
    return (struct form){rest, {(int64_t)step}, {symbol}, .count = 1};
}

static struct form between(const struct operation *it, wide low, wide high)
{
    return stepping(it, (struct interval){low, high}, 1, 0);
}

static struct form of_leaf(const struct operation *it)
{
    const struct range *range = it->solver->instance.range;
    const struct interval values = range_of_leaf(it->term, &it->solver->instance);
    const enum term_kind kind = it->term->operation;
    const uint32_t id = (uint32_t)it->term->value;
    const bool is_id = kind == TERM_GLOBAL_ID || kind == TERM_LOCAL_ID || kind == TERM_GROUP_ID;
    if (!is_id || is_single(values) || values.high == range_of_type(it->term->type).high ||
        (kind != TERM_GLOBAL_ID && !range->local[id]))
        return between(it, values.low, values.high);
    if (kind == TERM_GLOBAL_ID)
        return (struct form){values.low, {1}, {id}, .count = 1};
    return kind == TERM_LOCAL_ID ? digit_of(it->solver, id, 1, range->local[id])
                                 : digit_of(it->solver, id, range->local[id], 0);
}

static struct form fitted(const struct operation *it, struct form exact)
{
    const struct interval type = range_of_type(it->term->type);
    if (it->term->type.wraps)
        return wrapped_form(it->solver, &exact, it->term->type);
    return lies_in(bounds_for(it->solver, &exact, type), type) ? exact : lost;
}

static struct form product_between(const struct operation *it, struct interval a, struct interval b)
{
    struct interval values = {FAR, -FAR};
    for (int corner = 0; corner < 4; corner++) {
        wide value;
        if (__builtin_mul_overflow(corner & 1 ? a.low : a.high, corner & 2 ? b.low : b.high,
                                   &value))
            return lost;
        values = (struct interval){least(values.low, value), most(values.high, value)};
    }
    return between(it, values.low, values.high);
}

/* A factor that wraps is taken as near to zero as it can be. */
static struct form product(const struct operation *it, const struct form *form, wide factor)
{
    struct number_type type = it->term->type;
    type.is_signed = true;
    return fitted(it, scaled(form, type.wraps ? wrapped(factor, type) : factor));
}

static struct form multiplied(const struct operation *it)
{
    for (int i = 0; i < 2; i++)
        if (is_single(it->spans[i]))
            return product(it, it->forms[!i], it->spans[i].low);
    return product_between(it, bounds_of(it->solver, it->forms[0]),
                           bounds_of(it->solver, it->forms[1]));
}

static struct form divided(const struct operation *it)
{
    const struct interval a = bounds_for(it->solver, it->forms[0], (struct interval){0, FAR}),
                          b = bounds_for(it->solver, it->forms[1], (struct interval){1, FAR});
    const bool is_quotient = it->term->operation == TERM_DIVIDE;
    if (b.low < 1)
        return lost;
    if (a.low >= 0 && is_single(b))
        return (is_quotient ? quotient_of : remainder_of)(it->solver, it->forms[0], b.low);
    if (is_quotient)
        return between(it, least(a.low / b.low, a.low / b.high),
                       most(a.high / b.low, a.high / b.high));
    return between(it, most(least(a.low, 0), 1 - b.high), least(most(a.high, 0), b.high - 1));
}

static struct form shifted(const struct operation *it)
{
    const struct interval a = it->spans[0], count = it->spans[1];
    if (count.low < 0 || count.high >= it->term->type.bits)
        return lost;
    const struct interval factor = {(wide)1 << count.low, (wide)1 << count.high};
    if (it->term->operation == TERM_SHIFT_LEFT)
        return is_single(count) ? product(it, it->forms[0], factor.low)
                                : product_between(it, a, factor);
    if (is_single(count))
        return quotient_of(it->solver, it->forms[0], factor.low);
    return between(it, least(a.low >> count.low, a.low >> count.high),
                   most(a.high >> count.low, a.high >> count.high));
}

/* `x | c` is `(x & ~c) + c`, and `x ^ c` is that less `x & c`. */
static struct form with_constant_bits(const struct operation *it, const struct form *form,
                                      wide bits)
{
    const struct form common = masked(it->solver, form, bits);
    const struct interval span = span_of_form(it->solver, &common);
    const bool is_exclusive = it->term->operation == TERM_XOR;
    if (it->term->operation == TERM_AND)
        return common;
    struct form rest = is_single(span) ? *form : masked(it->solver, form, ~bits);
    rest.base += is_single(span) ? bits - span.low * (1 + is_exclusive) : bits;
    return combined(&rest, &common, is_exclusive && !is_single(span) ? -1 : 0);
}

static struct form of_bits(const struct operation *it)
{
    for (int i = 0; i < 2; i++) {
        const struct form form = is_single(it->spans[i])
                                     ? with_constant_bits(it, it->forms[!i], it->spans[i].low)
                                     : lost;
        if (!form.is_lost)
            return form;
    }
    const struct interval a = it->spans[0], b = it->spans[1];
    const wide left = possible_ones(it->solver, it->forms[0]),
               right = possible_ones(it->solver, it->forms[1]);
    if (it->term->operation != TERM_AND && !(left & right))
        return recombined(it->solver, combined(it->forms[0], it->forms[1], 1));
    const wide ones = it->term->operation == TERM_AND ? left & right : left | right;
    const wide limit = it->term->operation == TERM_AND
                           ? least(a.low < 0 ? FAR : a.high, b.low < 0 ? FAR : b.high)
                           : a.high + b.high;
    return ones < 0 ? lost
                    : stepping(it, (struct interval){0, least(ones, limit)}, ones & -ones, 0);
}

static struct interval gap_of(const struct operation *it)
{
    const struct form gap = difference_of_forms(it->solver, it->forms[0], it->forms[1]);
    const struct interval span = span_of_form(it->solver, &gap);
    return span.low > 0 || span.high < 0 ? span : bounds_of(it->solver, &gap);
}

static struct form extreme(const struct operation *it)
{
    const bool is_max = it->term->operation == TERM_MAX;
    const struct interval gap = gap_of(it);
    if (gap.high <= 0 || gap.low >= 0)
        return *it->forms[(gap.high <= 0) == is_max];
    const struct interval a = bounds_of(it->solver, it->forms[0]),
                          b = bounds_of(it->solver, it->forms[1]);
    return is_max ? between(it, most(a.low, b.low), most(a.high, b.high))
                  : between(it, least(a.low, b.low), least(a.high, b.high));
}

static struct form compared(const struct operation *it)
{
    const struct interval gap = gap_of(it);
    if (it->term->operation == TERM_LESS)
        return between(it, gap.high < 0, gap.low < 0);
    return between(it, !gap.low && !gap.high, gap.low <= 0 && gap.high >= 0);
}

/* An arm counts only where it is chosen, and may have wrapped only where it is not. */
static struct interval bounds_of_arm(const struct operation *it, int arm)
{
    struct solver *solver = it->solver;
    const struct scope scope = solver->scope;
    const struct number_type type = solver->instance.problem->terms[it->term->operands[arm]].type;
    assume(solver, it->term->operands[0], arm == 1, NULL);
    struct interval bounds = bounds_of(solver, it->forms[arm]);
    const struct form plain = type.wraps ? unwrapped_form(solver, it->forms[arm], type) : lost;
    const struct interval other = bounds_of(solver, &plain);
    if (lies_in(other, range_of_type(type)))
        bounds = (struct interval){most(bounds.low, other.low), least(bounds.high, other.high)};
    if (solver->scope.is_empty)
        bounds = (struct interval){FAR, -FAR};
    return_to(solver, scope);
    return bounds;
}

static struct form selected(const struct operation *it)
{
    const struct form *one = it->forms[1], *other = it->forms[2];
    if (is_single(it->spans[0]) || memcmp(one, other, sizeof *one) == 0)
        return it->spans[0].low ? *one : *other;
    const struct interval a = bounds_of_arm(it, 1), b = bounds_of_arm(it, 2),
                          type = range_of_type(it->term->type);
    if (a.low > a.high || b.low > b.high)
        return a.low > a.high ? *other : *one;
    const wide step =
        common_divisor(common_divisor(step_of(one), step_of(other)), one->base - other->base);
    return stepping(it,
                    (struct interval){most(least(a.low, b.low), type.low),
                                      least(most(a.high, b.high), type.high)},
                    step, one->base);
}

static struct form of_operands(const struct operation *it)
{
    const struct interval a = it->spans[0], b = it->spans[1];
    switch (it->term->operation) {
    case TERM_CONVERT:
        return fitted(it, *it->forms[0]);
    case TERM_UP_TO:
        return between(it, 0, most(bounds_of(it->solver, it->forms[0]).high, 0));
    case TERM_LEADING_ZEROS:
        return between(it, 0, it->term->type.bits - (a.low > 0));
    case TERM_NOT:
        return between(it, !a.high, !a.low);
    case TERM_ADD:
    case TERM_SUBTRACT: {
        const int sign = it->term->operation == TERM_ADD ? 1 : -1;
        const struct form sum = combined(it->forms[0], it->forms[1], sign);
        return !sum.is_lost ? fitted(it, recombined(it->solver, sum))
               : sign > 0   ? between(it, a.low + b.low, a.high + b.high)
                            : between(it, a.low - b.high, a.high - b.low);
    }
    case TERM_MULTIPLY:
        return multiplied(it);
    case TERM_DIVIDE:
    case TERM_REMAINDER:
        return divided(it);
    case TERM_SHIFT_LEFT:
    case TERM_SHIFT_RIGHT:
        return shifted(it);
    case TERM_MIN:
    case TERM_MAX:
        return extreme(it);
    case TERM_LESS:
    case TERM_EQUAL:
        return compared(it);
    case TERM_BOTH:
        return between(it, a.low && b.low, a.high && b.high);
    case TERM_EITHER:
        return between(it, a.low || b.low, a.high || b.high);
    case TERM_SELECT:
        return selected(it);
    default:
        return of_bits(it);
    }
}

void work_out(struct solver *solver, uint32_t term, struct form *value)
{
    const struct operation it = operation_at(solver, term);
    const wide operands[] = {it.spans[0].low, it.spans[1].low, it.spans[2].low};
    const struct interval type = range_of_type(it.term->type);
    wide result;
    if (!operand_count(it.term->operation))
        *value = of_leaf(&it);
    else if (is_single(it.spans[0]) && is_single(it.spans[1]) && is_single(it.spans[2]) &&
             fold_term(it.term, operands, &result))
        *value = constant_form(result);
    else
        *value = of_operands(&it);
    if (value->is_lost)
        *value = between(&it, type.low, type.high);
}

/* That `factor` times the first operand's lead over the second, plus `slack`, is at most 0. */
static void assume_order(const struct operation *it, int factor, int slack)
{
    const struct form gap = difference_of_forms(it->solver, it->forms[0], it->forms[1]);
    struct form fact = scaled(&gap, factor);
    fact.base += slack;
    add_fact(it->solver, &fact);
}

static void assume_comparison(const struct operation *it, bool holds)
{
    if (it->term->operation == TERM_LESS) {
        assume_order(it, holds ? 1 : -1, holds);
    } else if (holds) {
        assume_order(it, 1, 0);
        assume_order(it, -1, 0);
    } else {
        const struct interval gap = gap_of(it);
        if (gap.low >= 0 || gap.high <= 0)
            assume_order(it, gap.low >= 0 ? -1 : 1, 1);
        else
            it->solver->scope.is_loose = true;
    }
}

void assume(struct solver *solver, uint32_t truth, bool holds, void (*learnt)(struct solver *))
{
    const struct form *value = value_of(solver, truth);
    const struct interval span = span_of_form(solver, value);
    solver->scope.is_empty |= holds ? span.high < 1 : span.low > 0;
    if (is_single(span) || solver->scope.is_empty)
        return;
    const struct operation it = operation_at(solver, truth);
    const uint32_t *operands = it.term->operands;
    solver->effort++;
    if (value->count == 1 && value->factors[0] == 1 && !value->base &&
        solver->symbols[value->symbols[0]].name.kind == SYMBOL_TERM)
        narrow_symbol(solver, value->symbols[0], (struct interval){holds, holds}, false);
    const enum term_kind kind = is_exhausted(solver) ? TERM_ANY : it.term->operation;
    if (kind == TERM_NOT) {
        assume(solver, operands[0], !holds, learnt);
    } else if (kind == (holds ? TERM_BOTH : TERM_EITHER)) {
        assume(solver, operands[0], holds, learnt);
        assume(solver, operands[1], holds, learnt);
    } else if (kind == TERM_LESS || kind == TERM_EQUAL) {
        assume_comparison(&it, holds);
    } else if ((kind == TERM_BOTH || kind == TERM_EITHER) &&
               (is_single(it.spans[0]) || is_single(it.spans[1]))) {
        const int known = !is_single(it.spans[0]);
        if (it.spans[known].low != holds)
            assume(solver, operands[!known], holds, learnt);
    } else {
        solver->scope.is_loose = true;
    }
    if (learnt)
        learnt(solver);
}
