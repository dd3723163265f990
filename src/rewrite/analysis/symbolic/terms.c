#include "rewrite/analysis/symbolic/terms.h"

const struct number_type truth_type = {.bits = 1}, exact_type = {0};

/* Conversion to `bool` does not wrap, and what an enum's type is may be the driver's choice. */
bool is_number(const struct type *type)
{
    return type->kind == TYPE_INTEGER && type->size <= 8 && !type->is_bool && !type->is_enum;
}

struct number_type number_type_of(const struct type *type)
{
    return type->is_bool
               ? truth_type
               : (struct number_type){(uint8_t)(type->size * 8), type->is_signed, !type->is_signed};
}

struct number_type wrapping(struct number_type type)
{
    type.wraps = true;
    return type;
}

const struct term_row *row_at(const struct terms *terms, unsigned number)
{
    return terms->rows.items[number - 1];
}

static unsigned listed(struct terms *terms, struct term term, unsigned newest)
{
    void **slot = newest ? &(void *){NULL} : map_slot(&terms->numbers, &term, sizeof term);
    if (!*slot) {
        for (int i = 0; i < operand_count(term.operation); i++)
            newest = (unsigned)most(newest, row_at(terms, term.operands[i])->newest);
        *slot = NEW_WITH(struct term_row, term, (unsigned)terms->rows.count + 1, newest);
        list_add(&terms->rows, *slot);
    }
    return ((const struct term_row *)*slot)->number;
}

unsigned constant_term(struct terms *terms, wide value)
{
    const struct number_type type =
        value == 0 || value == 1 ? truth_type : (struct number_type){64, value <= INT64_MAX, false};
    return listed(terms, (struct term){TERM_CONSTANT, type, .value = (int64_t)value}, 0);
}

bool is_constant_term(const struct terms *terms, unsigned number, wide *value)
{
    const struct term *term = term_at(terms, number);
    *value = wrapped(term->value, term->type);
    return term->operation == TERM_CONSTANT;
}

unsigned any_term(struct terms *terms, struct number_type type)
{
    return listed(terms, (struct term){TERM_ANY, .type = type}, ++terms->unknowns);
}

unsigned up_to(struct terms *terms, unsigned limit)
{
    return listed(terms, (struct term){TERM_UP_TO, exact_type, .operands = {limit}},
                  ++terms->unknowns);
}

void define_unknown(struct terms *terms, unsigned unknown, unsigned value)
{
    struct term *term = &((struct term_row *)terms->rows.items[unknown - 1])->term;
    *term = (struct term){TERM_CONVERT, wrapping(term->type), .operands = {value}};
}

unsigned converted(struct terms *terms, unsigned term, struct number_type type)
{
    if (type.bits == 1)
        return truth_of(terms, term);
    return lies_in(range_of_type(term_at(terms, term)->type), range_of_type(type))
               ? term
               : make_term(terms, TERM_CONVERT, wrapping(type), term);
}

unsigned truth_of(struct terms *terms, unsigned term)
{
    return term_at(terms, term)->type.bits == 1
               ? term
               : negation(terms, equal(terms, term, constant_term(terms, 0)));
}

unsigned is_within(struct terms *terms, unsigned term, struct interval range)
{
    return both(terms, at_most(terms, constant_term(terms, range.low), term),
                at_most(terms, term, constant_term(terms, range.high)));
}

static bool is_the_constant(const struct terms *terms, unsigned number, wide wanted)
{
    wide value;
    return is_constant_term(terms, number, &value) && value == wanted;
}

static bool is_negation_of(const struct terms *terms, unsigned one, unsigned other)
{
    return term_at(terms, one)->operation == TERM_NOT && term_at(terms, one)->operands[0] == other;
}

/* Each of these gives a simpler term of the same value, or 0. */
static unsigned simpler_junction(struct terms *terms, struct term term)
{
    const unsigned a = term.operands[0], b = term.operands[1];
    const bool decides = term.operation == TERM_EITHER;
    if (is_the_constant(terms, a, decides) || is_the_constant(terms, b, decides) ||
        is_negation_of(terms, a, b) || is_negation_of(terms, b, a))
        return constant_term(terms, decides);
    if (is_the_constant(terms, a, !decides) || a == b)
        return b;
    return is_the_constant(terms, b, !decides) ? a : 0;
}

static unsigned simpler_selection(struct terms *terms, struct term term)
{
    const unsigned condition = term.operands[0], a = term.operands[1], b = term.operands[2];
    wide value;
    if (is_constant_term(terms, condition, &value) || a == b)
        return value ? a : b;
    if (term_at(terms, a)->type.bits != 1 || term_at(terms, b)->type.bits != 1)
        return 0;
    if (is_constant_term(terms, a, &value))
        return value ? either(terms, condition, b) : both(terms, negation(terms, condition), b);
    if (is_constant_term(terms, b, &value))
        return value ? either(terms, negation(terms, condition), a) : both(terms, condition, a);
    return 0;
}

/* A comparison of vectors gives `c ? -1 : 0` in each lane, of which a test is `c` again. */
static unsigned simpler_test(struct terms *terms, struct term term)
{
    const struct term left = *term_at(terms, term.operands[0]);
    wide value;
    if (term.operation == TERM_EQUAL && left.type.bits == 1 &&
        is_the_constant(terms, term.operands[1], 0))
        return negation(terms, term.operands[0]);
    if (left.operation != TERM_SELECT || !is_constant_term(terms, term.operands[1], &value) ||
        !is_constant_term(terms, left.operands[1], &value) ||
        !is_constant_term(terms, left.operands[2], &value))
        return 0;
    return make_term(
        terms, TERM_SELECT, truth_type, left.operands[0],
        make_term(terms, term.operation, truth_type, left.operands[1], term.operands[1]),
        make_term(terms, term.operation, truth_type, left.operands[2], term.operands[1]));
}

/* A pointer that is stepped again and again has one sum for its offset, and no chain of them. */
static unsigned simpler_sum(struct terms *terms, struct term term)
{
    const struct term left = *term_at(terms, term.operands[0]);
    wide first, second;
    if (is_the_constant(terms, term.operands[0], 0))
        return term.operands[1];
    if (!is_constant_term(terms, term.operands[1], &second))
        return 0;
    if (left.operation != TERM_ADD || !term.type.wraps ||
        memcmp(&left.type, &term.type, sizeof term.type) != 0 ||
        !is_constant_term(terms, left.operands[1], &first))
        return second ? 0 : term.operands[0];
    return make_term(terms, TERM_ADD, term.type, left.operands[0],
                     constant_term(terms, wrapped(first + second, term.type)));
}

static unsigned simpler(struct terms *terms, struct term term)
{
    const unsigned a = term.operands[0], b = term.operands[1];
    const bool are_truths =
        b && term_at(terms, a)->type.bits == 1 && term_at(terms, b)->type.bits == 1;
    switch (term.operation) {
    case TERM_NOT:
        return term_at(terms, a)->operation == TERM_NOT ? term_at(terms, a)->operands[0] : 0;
    case TERM_AND:
        return are_truths ? both(terms, a, b) : 0;
    case TERM_OR:
        return are_truths ? either(terms, a, b) : 0;
    case TERM_ADD:
        return simpler_sum(terms, term);
    case TERM_MULTIPLY:
        return is_the_constant(terms, b, 1) ? a : 0;
    case TERM_LESS:
    case TERM_EQUAL:
        return simpler_test(terms, term);
    case TERM_BOTH:
    case TERM_EITHER:
        return simpler_junction(terms, term);
    case TERM_SELECT:
        return simpler_selection(terms, term);
    default:
        return 0;
    }
}

unsigned add_term(struct terms *terms, struct term term)
{
    wide operands[3] = {0}, result;
    bool is_constant = operand_count(term.operation);
    for (int i = 0; i < operand_count(term.operation); i++)
        is_constant &= is_constant_term(terms, term.operands[i], &operands[i]);
    if (is_constant && fold_term(&term, operands, &result) && result >= INT64_MIN &&
        result <= UINT64_MAX)
        return constant_term(terms, result);
    const unsigned other = simpler(terms, term);
    return other ? other : listed(terms, term, 0);
}
