/* Makes the terms of solver/claims.h. Equal terms have one number, and constants are folded. */
#pragma once
#include "rewrite/tree/tree.h"
#include "solver/numbers.h"

/* Zero-initialise one to begin. No term has the number 0. */
struct terms {
    struct list rows; /* of struct term_row */
    struct map numbers;
    unsigned unknowns; /* so far */
};

struct term_row {
    struct term term;
    unsigned number;
    unsigned newest; /* the latest unknown that it rests on, counted from 1; or 0 */
};

extern const struct number_type truth_type, exact_type;

/* Whether a type is an integer that terms can describe. */
bool is_number(const struct type *type);

/* Of such a type, or of `bool`. */
struct number_type number_type_of(const struct type *type);
struct number_type wrapping(struct number_type type);

const struct term_row *row_at(const struct terms *terms, unsigned number);
#define term_at(terms, number) (&row_at(terms, number)->term)

unsigned add_term(struct terms *terms, struct term term);

#define make_term(terms, kind, type, ...) \
    add_term(terms, (struct term){kind, type, .operands = {__VA_ARGS__}})

unsigned constant_term(struct terms *terms, wide value);
bool is_constant_term(const struct terms *terms, unsigned number, wide *value);

/* Each is another unknown. */
unsigned any_term(struct terms *terms, struct number_type type);
unsigned up_to(struct terms *terms, unsigned limit);

/* Says, once more is known, that an unknown is `value` as its own type reads that. */
void define_unknown(struct terms *terms, unsigned unknown, unsigned value);

unsigned converted(struct terms *terms, unsigned term, struct number_type type);

/* These give truths. `truth_of` holds where its term is not 0. */
unsigned truth_of(struct terms *terms, unsigned term);
unsigned is_within(struct terms *terms, unsigned term, struct interval range);
#define negation(terms, truth) make_term(terms, TERM_NOT, truth_type, truth)
#define both(terms, one, other) make_term(terms, TERM_BOTH, truth_type, one, other)
#define either(terms, one, other) make_term(terms, TERM_EITHER, truth_type, one, other)
#define less(terms, one, other) make_term(terms, TERM_LESS, truth_type, one, other)
#define at_most(terms, one, other) negation(terms, less(terms, other, one))
#define equal(terms, one, other) make_term(terms, TERM_EQUAL, truth_type, one, other)
