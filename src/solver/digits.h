/* Division, remainders, wrapping and masks, as forms over the digits of a number: `i / 8 % 4` and
 * `i >> 3 & 3` are one symbol. A form that is lost gives one that is. */
#pragma once
#include "solver/forms.h"

/* Symbol `source`, divided by `divisor`, and modulo `modulus` unless that is 0. */
struct form digit_of(struct solver *solver, uint32_t source, wide divisor, wide modulus);

/* These two round down, and the divisor is positive. */
struct form quotient_of(struct solver *solver, const struct form *form, wide divisor);
struct form remainder_of(struct solver *solver, const struct form *form, wide divisor);

/* The number of that type which has the same low bits. */
struct form wrapped_form(struct solver *solver, const struct form *form, struct number_type type);

/* Another with the same low bits, in which what has wrapped in that type is as it was before. */
struct form unwrapped_form(const struct solver *solver, const struct form *form,
                           struct number_type type);

/* A negative mask has ones without end, as a negative form has. */
struct form masked(struct solver *solver, const struct form *form, wide mask);

/* The bits that may be set; -1 if it may be negative. */
wide possible_ones(const struct solver *solver, const struct form *form);

/* Puts digits together again: `i / 8 * 8 + i % 8` is `i`, and `i - i / 8 * 8` is `i % 8`. */
struct form recombined(struct solver *solver, struct form form);

/* If the symbol is a digit of a number that the form has, that number is cut into the digit and
 * what lies above and below it. */
struct form cut_at(struct solver *solver, struct form form, uint32_t symbol);

/* `one` less `other`, with digits cancelled: `(i ^ 4) - i` depends only on `i & 4`. */
struct form difference_of_forms(struct solver *solver, const struct form *one,
                                const struct form *other);
