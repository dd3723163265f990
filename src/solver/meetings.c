/* Whether two work-items can reach one byte. They cannot where an offset tells its symbols as a
 * number tells its digits, and those symbols tell the ids. */
#include "solver/shapes.h"

#include <stdlib.h>

enum { MOST_AXES = 2 * MOST_PARTS, MOST_EQUAL = 64, MOST_BRANCHES = 3 };

/* One way in which the difference of two offsets moves: by `stride` times a number in `steps`. */
struct axis {
    wide stride;
    struct interval steps;
    uint32_t symbol; /* that is the same in both work-items where the number is 0; or NO_SYMBOL */
};

#define NO_SYMBOL UINT32_MAX

struct pair {
    struct solver *solver;
    const struct shape *one, *other;
};

/* The symbols that are the same in both work-items. */
struct equals {
    uint32_t symbols[MOST_EQUAL];
    size_t count;
};

static bool is_among(const struct equals *equals, uint32_t symbol)
{
    for (size_t i = 0; i < equals->count; i++)
        if (equals->symbols[i] == symbol)
            return true;
    return false;
}

static void add_equal(struct equals *equals, uint32_t symbol)
{
    if (symbol != NO_SYMBOL && equals->count < MOST_EQUAL && !is_among(equals, symbol))
        equals->symbols[equals->count++] = symbol;
}

/* A symbol's value in the first work-item, less that in the second. */
static struct interval difference_of(const struct pair *pair, uint32_t symbol)
{
    const struct interval a = range_in(pair->solver, pair->one, symbol),
                          b = range_in(pair->solver, pair->other, symbol);
    return (struct interval){a.low - b.high, a.high - b.low};
}

static int by_falling_stride(const void *left, const void *right)
{
    const struct axis *a = left, *b = right;
    return (a->stride < b->stride) - (a->stride > b->stride);
}

static size_t add_axis(struct axis *axes, size_t count, wide factor, struct interval steps,
                       uint32_t symbol)
{
    if (factor < 0)
        steps = (struct interval){-steps.high, -steps.low};
    for (size_t i = 0; i < count && steps.low < steps.high; i++) {
        if (axes[i].stride == magnitude(factor) && axes[i].steps.low < axes[i].steps.high) {
            axes[i].steps.low += steps.low;
            axes[i].steps.high += steps.high;
            axes[i].symbol = NO_SYMBOL;
            return count;
        }
    }
    axes[count] = (struct axis){magnitude(factor), steps, symbol};
    return count + 1;
}

/* Of the first form less the second, without their bases. */
static size_t list_axes(const struct pair *pair, const struct form *one, const struct form *other,
                        const struct equals *equals, struct axis axes[MOST_AXES])
{
    size_t count = 0;
    for (uint32_t i = 0; i < one->count; i++) {
        const uint32_t symbol = one->symbols[i];
        if (factor_of(other, symbol) != one->factors[i])
            count = add_axis(axes, count, one->factors[i],
                             range_in(pair->solver, pair->one, symbol), NO_SYMBOL);
        else if (!is_among(equals, symbol))
            count = add_axis(axes, count, one->factors[i], difference_of(pair, symbol), symbol);
    }
    for (uint32_t i = 0; i < other->count; i++)
        if (factor_of(one, other->symbols[i]) != other->factors[i])
            count = add_axis(axes, count, -other->factors[i],
                             range_in(pair->solver, pair->other, other->symbols[i]), NO_SYMBOL);
    qsort(axes, count, sizeof *axes, by_falling_stride);
    return count;
}

/* The numbers that the first axis can take, if the axes' sum is to be in `target`. */
static struct interval steps_towards(const struct axis *axes, size_t count, struct interval target)
{
    for (size_t i = 1; i < count; i++) {
        target.low -= axes[i].stride * axes[i].steps.high;
        target.high -= axes[i].stride * axes[i].steps.low;
    }
    return (struct interval){most(axes->steps.low, -floor_of(-target.low, axes->stride)),
                             least(axes->steps.high, floor_of(target.high, axes->stride))};
}

static struct interval left_after(const struct axis *axis, struct interval steps,
                                  struct interval target)
{
    return (struct interval){target.low - axis->stride * steps.high,
                             target.high - axis->stride * steps.low};
}

/* A sum is the same in both, so its parts' differences cancel. */
static void add_parts(const struct pair *pair, const struct form *form, struct equals *equals)
{
    struct axis axes[MOST_AXES];
    struct interval target = {0, 0};
    const size_t count = list_axes(pair, form, form, equals, axes);
    for (size_t i = 0; i < count; i++) {
        const struct interval steps = steps_towards(axes + i, count - i, target);
        if (steps.low > steps.high)
            return;
        if (!steps.low && !steps.high)
            add_equal(equals, axes[i].symbol);
        target = left_after(&axes[i], steps, target);
    }
}

/* The equal digits of a number may make up all of it, or more than the two can differ by. */
static bool digits_tell(const struct pair *pair, const struct equals *equals, uint32_t source)
{
    const struct interval difference = difference_of(pair, source);
    wide known = 1; /* it is the same modulo this */
    for (size_t i = 0; i < equals->count; i++) {
        const struct symbol_name *digit = &pair->solver->symbols[equals->symbols[i]].name;
        if (digit->kind != SYMBOL_DIGIT || digit->of != source || known % digit->first)
            continue;
        if (!digit->second)
            return true;
        if (digit->first * digit->second > known) {
            known = digit->first * digit->second;
            i = SIZE_MAX; /* those before it may now follow on */
        }
    }
    return difference.low > -known && difference.high < known;
}

static bool are_one_work_item(const struct pair *pair, struct equals equals)
{
    for (size_t before = 0; before < equals.count;) {
        before = equals.count;
        for (size_t i = 0; i < equals.count; i++) {
            const struct symbol_name *name = &pair->solver->symbols[equals.symbols[i]].name;
            if (name->kind == SYMBOL_SUM)
                add_parts(pair, &name->form, &equals);
            else if (name->kind == SYMBOL_DIGIT && !is_among(&equals, (uint32_t)name->of) &&
                     digits_tell(pair, &equals, (uint32_t)name->of))
                add_equal(&equals, (uint32_t)name->of);
        }
    }
    for (uint32_t id = 0; id < IDS; id++)
        if (!is_among(&equals, id) && !digits_tell(pair, &equals, id))
            return false;
    return true;
}

/* Whether the axes' sum can be in `target` only where the two work-items are one. */
static bool never_meet(const struct pair *pair, const struct axis *axes, size_t count,
                       struct interval target, const struct equals *equals)
{
    wide step = 0;
    for (size_t i = 0; i < count; i++)
        step = common_divisor(axes[i].stride, step);
    if (step ? floor_of(target.high, step) * step < target.low : target.low > 0 || target.high < 0)
        return true;
    if (!count)
        return are_one_work_item(pair, *equals);
    const struct interval steps = steps_towards(axes, count, target);
    if (steps.high - steps.low >= MOST_BRANCHES || is_exhausted(pair->solver))
        return steps.low > steps.high ||
               never_meet(pair, axes + 1, count - 1, left_after(axes, steps, target), equals);
    for (wide one = steps.low; one <= steps.high; one++) {
        struct equals more = *equals;
        add_equal(&more, one ? NO_SYMBOL : axes->symbol);
        pair->solver->effort++;
        if (!never_meet(pair, axes + 1, count - 1,
                        left_after(axes, (struct interval){one, one}, target), &more))
            return false;
    }
    return true;
}

static bool forms_are_apart(const struct pair *pair, const struct form *one,
                            const struct form *other, wide shift, const struct equals *equals)
{
    struct axis axes[MOST_AXES];
    const wide lead = other->base + shift - one->base;
    const struct interval target = {lead - pair->one->length + 1, lead + pair->other->length - 1};
    return !one->is_lost && !other->is_lost &&
           never_meet(pair, axes, list_axes(pair, one, other, equals, axes), target, equals);
}

bool are_apart(struct solver *solver, const struct shape *one, const struct shape *other,
               wide shift)
{
    const struct pair pair = {solver, one, other};
    struct equals fixed = {0};
    if (other->end + shift <= one->start || one->end <= other->start + shift ||
        one->end <= one->start || other->end <= other->start)
        return true;
    if (is_exhausted(solver))
        return false;
    solver->effort++;
    EACH_IN (const struct narrowing, entry, one->trail) {
        const struct interval difference =
            entry->is_assumed ? difference_of(&pair, entry->symbol) : (struct interval){0, 1};
        add_equal(&fixed, difference.low || difference.high ? NO_SYMBOL : entry->symbol);
    }
    return forms_are_apart(&pair, &one->form, &other->form, shift, &fixed) ||
           forms_are_apart(&pair, &one->in_digits, &other->in_digits, shift, &fixed);
}
