/* Closed forms for what a loop changes. `for (i = a; i < n; i += s)` has some number of rounds `k`
 * behind it, at most `(n - a + s - 1) / s` if `i` cannot wrap, and `i` is `a + k * s`. So is any
 * other variable with a fixed step. */
#include "rewrite/analysis/symbolic/executor.h"

struct analysis {
    struct terms *terms;
    unsigned outside;
    struct list conditions; /* of struct condition: they all hold when a round goes on */
};

struct condition {
    const struct term *comparison;
    bool holds;
};

#define EXACT(kind, ...) make_term(terms, kind, exact_type, __VA_ARGS__)

/* Of rounds, where nothing says how many there are. */
#define ENDLESS INT64_MAX

static bool is_invariant(const struct analysis *loop, unsigned term)
{
    return row_at(loop->terms, term)->newest <= loop->outside;
}

static void add_conditions(struct analysis *loop, unsigned truth, bool holds)
{
    const struct term *term = term_at(loop->terms, truth);
    if (term->operation == TERM_NOT)
        add_conditions(loop, term->operands[0], !holds);
    for (int i = 0; i < 2 && term->operation == (holds ? TERM_BOTH : TERM_EITHER); i++)
        add_conditions(loop, term->operands[i], holds);
    if (term->operation == TERM_LESS || (term->operation == TERM_EQUAL && !holds))
        list_add(&loop->conditions, NEW_WITH(struct condition, term, holds));
}

/* How much a term adds to the counter, in the counter's low bits; 0 if it is no such sum. */
static unsigned step_in(const struct analysis *loop, const struct counter *counter, unsigned number)
{
    struct terms *terms = loop->terms;
    const struct term *term = term_at(terms, number);
    const unsigned *operands = term->operands;
    if (number == counter->unknown)
        return constant_term(terms, 0);
    if (is_invariant(loop, number) || term->type.bits < counter->type.bits)
        return 0;
    if (term->operation == TERM_CONVERT)
        return step_in(loop, counter, operands[0]);
    if (term->operation != TERM_ADD && term->operation != TERM_SUBTRACT)
        return 0;
    const int fixed = term->operation == TERM_SUBTRACT || is_invariant(loop, operands[1]);
    const unsigned step =
        is_invariant(loop, operands[fixed]) ? step_in(loop, counter, operands[!fixed]) : 0;
    const struct number_type type = {counter->type.bits, true, true};
    return step ? make_term(terms, term->operation, type, step,
                            converted(terms, operands[fixed], type))
                : 0;
}

/* Takes off conversions, and narrows `range` to where they change nothing. */
static unsigned unconverted(const struct analysis *loop, const struct counter *counter,
                            unsigned number, struct interval *range)
{
    for (;; number = term_at(loop->terms, number)->operands[0]) {
        const struct term *term = term_at(loop->terms, number);
        const struct interval own = range_of_type(term->type);
        *range = (struct interval){most(range->low, own.low), least(range->high, own.high)};
        if (number == counter->unknown || term->operation != TERM_CONVERT ||
            is_invariant(loop, number))
            return number;
    }
}

/* A term that is one operation on the counter and an invariant, as long as all is in `range`. */
struct change {
    enum term_kind operation; /* TERM_ANY if it is none */
    unsigned operand;
    struct interval range;
};

static struct change change_in(const struct analysis *loop, const struct counter *counter,
                               unsigned number)
{
    struct change change = {TERM_ADD, constant_term(loop->terms, 0), range_of_type(counter->type)};
    number = unconverted(loop, counter, number, &change.range);
    const struct term *term = term_at(loop->terms, number);
    if (number == counter->unknown)
        return change;
    const bool commutes = term->operation == TERM_ADD || term->operation == TERM_MULTIPLY;
    for (int i = 1; operand_count(term->operation) == 2 && i >= !commutes; i--)
        if (is_invariant(loop, term->operands[i]) &&
            unconverted(loop, counter, term->operands[!i], &change.range) == counter->unknown)
            return (struct change){term->operation, term->operands[i], change.range};
    return (struct change){.operation = TERM_ANY};
}

/* That the counter plus `lead` has not got to `limit`, on its way up or down. */
struct test {
    int direction; /* 1 or -1; 0 if the condition is no such test */
    unsigned lead, limit;
    struct interval range;
    bool is_inequality;
};

static struct test test_in(const struct analysis *loop, const struct counter *counter,
                           const struct condition *condition, int direction_of_step)
{
    struct terms *terms = loop->terms;
    const unsigned *sides = condition->comparison->operands;
    const int side = is_invariant(loop, sides[0]);
    const struct change change = change_in(loop, counter, sides[side]);
    if (!is_invariant(loop, sides[!side]) ||
        (change.operation != TERM_ADD && change.operation != TERM_SUBTRACT))
        return (struct test){0};
    struct test test = {direction_of_step,
                        EXACT(change.operation, constant_term(terms, 0), change.operand),
                        sides[!side], change.range, condition->comparison->operation == TERM_EQUAL};
    if (!test.is_inequality)
        test.direction = condition->holds == !side ? 1 : -1;
    if (!test.is_inequality && !condition->holds)
        test.limit = EXACT(TERM_ADD, test.limit, constant_term(terms, test.direction));
    return test;
}

/* By induction: while the test holds, neither the counter nor what is tested leaves the range. */
static unsigned rounds_by(struct terms *terms, const struct counter *counter, unsigned step,
                          const struct test *test)
{
    const unsigned sign = constant_term(terms, test->direction), zero = constant_term(terms, 0);
    const unsigned first = EXACT(TERM_ADD, counter->start, test->lead),
                   last = EXACT(TERM_ADD, EXACT(TERM_SUBTRACT, test->limit, sign), step);
    const unsigned distance = EXACT(TERM_MULTIPLY, EXACT(TERM_SUBTRACT, test->limit, first), sign),
                   stride = EXACT(TERM_MULTIPLY, step, sign);
    const unsigned end =
        constant_term(terms, test->direction > 0 ? test->range.high : test->range.low);
    unsigned holds = both(terms, less(terms, zero, stride),
                          both(terms, is_within(terms, counter->start, test->range),
                               is_within(terms, first, test->range)));
    for (int i = 0; i < 2; i++) {
        const unsigned far = i ? EXACT(TERM_SUBTRACT, last, test->lead) : last;
        holds = both(terms, holds,
                     test->direction > 0 ? at_most(terms, far, end) : at_most(terms, end, far));
    }
    if (test->is_inequality)
        holds = both(terms, holds, at_most(terms, zero, distance));
    const unsigned room = EXACT(TERM_ADD, EXACT(TERM_MAX, distance, zero),
                                EXACT(TERM_SUBTRACT, stride, constant_term(terms, 1)));
    return EXACT(TERM_SELECT, holds, EXACT(TERM_DIVIDE, room, stride),
                 constant_term(terms, ENDLESS));
}

static unsigned count_rounds(const struct analysis *loop, struct list counters)
{
    struct terms *terms = loop->terms;
    unsigned limit = 0;
    LIST_EACH (const struct counter, counter, counters) {
        const unsigned step = counter->next ? step_in(loop, counter, counter->next) : 0;
        wide unit;
        if (!step)
            continue;
        const bool is_unit = is_constant_term(terms, step, &unit) && magnitude(unit) == 1;
        LIST_EACH (const struct condition, condition, loop->conditions) {
            const struct test test = test_in(loop, counter, condition, is_unit ? (int)unit : 0);
            const unsigned rounds = test.direction ? rounds_by(terms, counter, step, &test) : 0;
            limit = limit && rounds ? EXACT(TERM_MIN, limit, rounds) : limit | rounds;
        }
    }
    return up_to(terms, limit ? limit : constant_term(terms, ENDLESS));
}

/* One that is divided stays between 0 and its start. One that is multiplied stays above its start,
 * if a test stops it before it wraps. Gives 0 for any other. */
static unsigned scaled_counter(const struct analysis *loop, const struct counter *counter)
{
    struct terms *terms = loop->terms;
    const struct change change = change_in(loop, counter, counter->next);
    const bool shifts = change.operation == TERM_SHIFT_LEFT || change.operation == TERM_SHIFT_RIGHT,
               grows = change.operation == TERM_SHIFT_LEFT || change.operation == TERM_MULTIPLY;
    if (!shifts && !grows && change.operation != TERM_DIVIDE)
        return 0;
    const unsigned zero = constant_term(terms, 0), one = constant_term(terms, 1);
    const unsigned factor =
        shifts ? make_term(terms, TERM_SHIFT_LEFT, ((struct number_type){64, false, true}), one,
                           change.operand)
               : change.operand;
    struct interval range = {0, change.range.high};
    unsigned is_stopped = grows ? zero : one;
    LIST_EACH (const struct condition, condition, loop->conditions) {
        const struct test test = test_in(loop, counter, condition, 0);
        if (!grows || test.direction != 1 || test.lead != zero)
            continue;
        range.high = least(range.high, test.range.high);
        is_stopped = at_most(terms, EXACT(TERM_SUBTRACT, test.limit, one),
                             EXACT(TERM_DIVIDE, constant_term(terms, range.high), factor));
        break;
    }
    const unsigned holds = both(terms, both(terms, less(terms, zero, factor), is_stopped),
                                is_within(terms, counter->start, range));
    const unsigned room = EXACT(TERM_SUBTRACT, constant_term(terms, range.high), counter->start);
    const unsigned value =
        grows ? EXACT(TERM_ADD, counter->start, up_to(terms, room)) : up_to(terms, counter->start);
    return EXACT(TERM_SELECT, holds, value, any_term(terms, counter->type));
}

void define_counters(struct terms *terms, struct list counters, const struct path *path,
                     const struct path *entry, unsigned outside)
{
    struct analysis loop = {terms, .outside = outside};
    for (; path && path != entry; path = path->before)
        add_conditions(&loop, path->condition, true);
    const unsigned rounds = count_rounds(&loop, counters);
    unsigned *values = arena_array(counters.count, sizeof *values);
    LIST_EACH (const struct counter, counter, counters) {
        if (!counter->next || counter->type.bits == 1)
            continue;
        const struct number_type type = wrapping(counter->type);
        const unsigned step = step_in(&loop, counter, counter->next);
        values[counter_index] =
            !step ? scaled_counter(&loop, counter)
                  : make_term(terms, TERM_ADD, type, counter->start,
                              make_term(terms, TERM_MULTIPLY, type, converted(terms, rounds, type),
                                        converted(terms, step, type)));
    }
    LIST_EACH (const struct counter, counter, counters)
        if (values[counter_index])
            define_unknown(terms, counter->unknown, values[counter_index]);
}
