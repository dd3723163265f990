/* The solver against brute force: seeded terms, worked out for every work-item of small launches.
 * CLSAN_PROOF_SEEDS sets how many thousands of problems are tried. */
#include "support/kernels.h"

#include "solver/facts.h"
#include "solver/verdicts.h"

#include <stdlib.h>

enum { TERMS = 40, TOUCHES = 2, SIZE = 160, MOST_ITEMS = 24 * 3 };

struct sample {
    uint64_t random;
    struct term terms[TERMS];
    uint32_t count;
    struct touch_claim touches[TOUCHES];
    struct range range;
    struct given buffer;
    wide values[MOST_ITEMS][TERMS];
    size_t items;
};

static const struct number_type truth = {.bits = 1}, offset = {64, true, true};

static uint32_t below(struct sample *sample, size_t limit)
{
    sample->random = sample->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((sample->random >> 33) % limit);
}

#define PICK(sample, ...) \
    (const int64_t[]){__VA_ARGS__}[below(sample, COUNT_OF(((const int64_t[]){__VA_ARGS__})))]

static uint32_t add(struct sample *sample, struct term term)
{
    sample->terms[sample->count] = term;
    return sample->count++;
}

#define ADD(sample, kind, type, ...) \
    add(sample, (struct term){kind, type, .operands = {__VA_ARGS__}})

static uint32_t constant(struct sample *sample, struct number_type type, int64_t value)
{
    return add(sample, (struct term){TERM_CONSTANT, type, .value = value});
}

/* Mostly one of the last few. */
static uint32_t earlier(struct sample *sample)
{
    for (;;) {
        const uint32_t term =
            sample->count - 1 - below(sample, below(sample, 3) ? 3 : sample->count);
        if (sample->terms[term].operation != TERM_CONSTANT || !below(sample, 8))
            return term;
    }
}

static uint32_t operand(struct sample *sample, struct number_type type)
{
    const uint32_t term = earlier(sample);
    if (lies_in(range_of_type(sample->terms[term].type), range_of_type(type)))
        return term;
    type.wraps = true;
    return ADD(sample, TERM_CONVERT, type, term);
}

static uint32_t small_number(struct sample *sample, struct number_type type)
{
    return constant(sample, type,
                    PICK(sample, 0, 1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 12, 127, -1, -2, -4));
}

static uint32_t comparison(struct sample *sample)
{
    uint32_t sides[2] = {earlier(sample)};
    sides[1] = below(sample, 3) ? small_number(sample, offset) : earlier(sample);
    const uint32_t first = below(sample, 2);
    const uint32_t term =
        ADD(sample, below(sample, 3) ? TERM_LESS : TERM_EQUAL, truth, sides[first], sides[!first]);
    return below(sample, 2) ? term : ADD(sample, TERM_NOT, truth, term);
}

static void add_operation(struct sample *sample, struct number_type type)
{
    const uint8_t kind = (uint8_t)PICK(
        sample, TERM_ADD, TERM_ADD, TERM_ADD, TERM_SUBTRACT, TERM_SUBTRACT, TERM_MULTIPLY,
        TERM_MULTIPLY, TERM_DIVIDE, TERM_REMAINDER, TERM_SHIFT_LEFT, TERM_SHIFT_RIGHT, TERM_AND,
        TERM_OR, TERM_XOR, TERM_MIN, TERM_MAX, TERM_SELECT, TERM_UP_TO, TERM_LEADING_ZEROS);
    const uint32_t a = operand(sample, type);
    const bool is_sum = kind == TERM_ADD || kind == TERM_SUBTRACT;
    const uint32_t b =
        below(sample, 4) < (is_sum ? 1 : 3) ? small_number(sample, type) : operand(sample, type);
    type.wraps |= kind == TERM_SHIFT_LEFT;
    if (kind == TERM_SELECT) {
        const uint32_t condition = comparison(sample);
        ADD(sample, kind, type, condition, a, b);
    } else {
        ADD(sample, kind, type, a, operand_count(kind) > 1 ? b : 0);
    }
}

static void add_touch_of(struct sample *sample, struct touch_claim *touch, uint32_t index)
{
    uint32_t guard = below(sample, 2) ? comparison(sample) : 0;
    if (guard && below(sample, 2)) {
        const uint32_t other = comparison(sample);
        guard = ADD(sample, below(sample, 4) ? TERM_BOTH : TERM_EITHER, truth, guard, other);
    }
    *touch = (struct touch_claim){ADD(sample, TERM_CONVERT, offset, index), guard,
                                  .length = (uint32_t)PICK(sample, 1, 1, 1, 2),
                                  .mode = touch == sample->touches ? CLSAN_WRITE : CLSAN_READ,
                                  .flags = TOUCH_IS_WHOLE};
}

static void make_sample(struct sample *sample)
{
    const struct number_type size = {64, false, true};
    sample->range = (struct range){
        2,
        {below(sample, 4) ? 0 : 3},
        {(size_t)PICK(sample, 4, 6, 8, 12, 16, 24), (size_t)PICK(sample, 1, 1, 3), 1},
        {(size_t)PICK(sample, 1, 2, 4, 4), 1, 1}};
    sample->buffer = (struct given){(uint64_t)PICK(sample, 8, 16, 24, SIZE), .memory = 1};
    constant(sample, truth, 1);
    add(sample, (struct term){TERM_GLOBAL_ID, size, .value = 1});
    add(sample, (struct term){(uint8_t)PICK(sample, TERM_GROUP_ID, TERM_ANY), size, .value = 0});
    add(sample, (struct term){TERM_LOCAL_ID, size, .value = 0});
    add(sample, (struct term){TERM_GLOBAL_ID, size, .value = 0});
    struct number_type type = size;
    for (const uint32_t end = 6 + below(sample, 13); sample->count < end;) {
        if (!below(sample, 3)) {
            type =
                (struct number_type){(uint8_t)PICK(sample, 8, 32, 32, 64), below(sample, 2), false};
            type.wraps = !type.is_signed;
        }
        add_operation(sample, type);
    }
    const uint32_t index = sample->count - 1, other = earlier(sample);
    add_touch_of(sample, &sample->touches[0], index);
    add_touch_of(sample, &sample->touches[1], below(sample, 2) ? index : other);
}

/* What is unknown or undefined takes a value near an edge. */
static wide value_in(struct sample *sample, const struct term *term, size_t item)
{
    const struct range *range = &sample->range;
    const wide *known = sample->values[item];
    const wide operands[] = {known[term->operands[0]], known[term->operands[1]],
                             known[term->operands[2]]};
    const size_t x = item % range->global[0];
    wide result;
    switch (term->operation) {
    case TERM_GLOBAL_ID:
        return term->value ? item / range->global[0] : x + range->offset[0];
    case TERM_LOCAL_ID:
        return x % range->local[0];
    case TERM_GROUP_ID:
        return x / range->local[0];
    case TERM_UP_TO:
        return most(0, operands[0] / PICK(sample, 1, 2, 1000));
    default:
        return fold_term(term, operands, &result)
                   ? result
                   : wrapped(PICK(sample, 0, 1, 7, -1, INT64_MIN, INT32_MAX), term->type);
    }
}

static void check_values(const struct sample *sample, struct solver *solver, uint32_t guard)
{
    enter_guard(solver, guard);
    for (uint32_t term = 0; term < sample->count; term++) {
        const struct form *form = value_of(solver, term);
        const struct interval bounds = bounds_of(solver, form);
        const wide step = step_of(form);
        for (size_t item = 0; item < sample->items; item++) {
            const wide value = sample->values[item][term];
            if (!sample->values[item][guard])
                continue;
            assert_false(solver->scope.is_empty);
            assert_true(value >= bounds.low && value <= bounds.high);
            assert_true(!step || (value - form->base) % step == 0);
        }
    }
}

/* For each byte: the work-item that touches it, counted from 1; or -1 for several. */
static void find_touchers(const struct sample *sample, const struct touch_claim *touch,
                          int touchers[SIZE])
{
    for (size_t item = 0; item < sample->items; item++) {
        for (uint32_t i = 0; i < touch->length && sample->values[item][touch->guard]; i++) {
            const wide at = sample->values[item][touch->term] + i;
            if (at >= 0 && at < sample->buffer.size)
                touchers[at] = touchers[at] ? -1 : (int)item + 1;
        }
    }
}

static void check_footprint(const struct sample *sample, struct footprint footprint)
{
    int touchers[TOUCHES][SIZE] = {0};
    for (int i = 0; i < TOUCHES; i++) {
        const struct extent extent = i ? footprint.read : footprint.written;
        find_touchers(sample, &sample->touches[i], touchers[i]);
        for (size_t at = 0; at < SIZE; at++)
            assert_true(at >= extent.start && at < extent.end ? touchers[i][at] || !extent.is_dense
                                                              : !touchers[i][at]);
    }
    for (size_t at = 0; at < SIZE && !footprint.may_race; at++) {
        const int writer = touchers[0][at], reader = touchers[1][at];
        assert_true(writer >= 0 && (!writer || !reader || reader == writer));
    }
}

TEST(what_the_solver_says_holds_for_every_work_item)
{
    const char *seeds = getenv("CLSAN_PROOF_SEEDS");
    const uint64_t count = 1000 * (seeds ? strtoull(seeds, NULL, 10) : 10);
    uint64_t apart = 0, dense = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        static struct sample sample;
        sample = (struct sample){.random = seed * 0x9e3779b97f4a7c15U};
        make_sample(&sample);
        sample.items = sample.range.global[0] * sample.range.global[1];
        for (size_t item = 0; item < sample.items; item++)
            for (uint32_t i = 0; i < sample.count; i++)
                sample.values[item][i] = value_in(&sample, &sample.terms[i], item);
        const struct problem problem = {sample.terms, .touches = sample.touches,
                                        .term_count = sample.count, .touch_count = TOUCHES};
        const struct instance instance = {&problem, &sample.range, &sample.buffer, 1};
        struct solver *solver = solver_new(&instance);
        struct footprint footprint;
        assert_non_null(solver);
        find_footprints(&instance, solver, &footprint);
        check_footprint(&sample, footprint);
        for (int i = 0; i < TOUCHES; i++)
            check_values(&sample, solver, sample.touches[i].guard);
        solver_free(solver);
        const bool is_wide = footprint.written.end > footprint.written.start + 2;
        apart += is_wide && !footprint.may_race;
        dense += is_wide && footprint.written.is_dense;
    }
    assert_true(apart > count / 100 && dense > count / 100);
}
