/* The value of a term in one launch, as a *form*: a constant plus multiples of a few *symbols*.
 *
 * A symbol is an id, an unknown, or a digit of another symbol, and has a range. A guard narrows
 * those ranges, and adds *facts* that relate symbols. A form is true under the guard that the
 * solver had entered when it was made, and under those that say more. */
#pragma once
#include "base/text.h"
#include "solver/numbers.h"

enum { MOST_PARTS = 12, MOST_FACTS = 24 };

/* Its symbols rise, and all that is unused is zero. */
struct form {
    wide base;
    int64_t factors[MOST_PARTS];
    uint32_t symbols[MOST_PARTS];
    uint32_t count;
    uint32_t is_lost; /* it would have too many parts, or too large numbers */
    uint64_t padding;
};

enum symbol_kind {
    SYMBOL_ID,    /* the global id in dimension `of`, counted from 0 whatever the launch's offset */
    SYMBOL_TERM,  /* term `of` is `second` plus `first` times the symbol */
    SYMBOL_DIGIT, /* symbol `of`, divided by `first`, and modulo `second` unless that is 0 */
    SYMBOL_SUM    /* its `form`. Only digits name it, and no form does */
};

struct symbol {
    struct symbol_name {
        wide first, second;
        uint64_t kind, of;
        struct form form;
    } name;
    struct interval range;
};

/* An entry of the trail, by which leaving a guard undoes what it brought. */
struct narrowing {
    struct interval before, after;
    uint32_t symbol;
    bool is_assumed; /* a guard asked for it; else it follows from others */
};

struct scope {
    uint32_t guard;
    uint32_t fact_count;
    size_t trail_length;
    bool is_empty; /* no work-item passes the guard */
    bool is_loose; /* the ranges of ids and their digits also hold some that do not pass it */
};

struct solver {
    struct instance instance;
    struct symbol *symbols;
    uint32_t *slots; /* a hash table of those */
    size_t symbol_count, slot_count;
    struct evaluated *values;         /* see values.c */
    uint32_t generation, generations; /* the first is new whenever a guard says more; else 0 */
    struct form facts[MOST_FACTS];    /* each is at most 0 */
    struct text trail, outer_scopes;
    struct scope scope;
    size_t effort;
    bool has_failed; /* for lack of room, and then nothing that it says is true */
};

/* The three ids are the first symbols. */
enum { IDS = 3 };

static inline struct form constant_form(wide number)
{
    return (struct form){.base = number};
}

struct form symbol_form(const struct solver *solver, uint32_t symbol);

/* `one` plus `factor` times `other`. */
struct form combined(const struct form *one, const struct form *other, wide factor);
struct form scaled(const struct form *form, wide factor);

/* The same form without one of its parts. */
struct form without_part(const struct form *form, uint32_t part);

/* 0 where the form lacks the symbol. */
int64_t factor_of(const struct form *form, uint32_t symbol);

/* The greatest common divisor of its factors; 0 for a constant. */
wide step_of(const struct form *form);

/* By the ranges of its symbols alone. */
struct interval span_of_form(const struct solver *solver, const struct form *form);

/* The symbol of that name, which is added unless it is there. */
uint32_t symbol_named(struct solver *solver, const struct symbol_name *name);

void narrow_symbol(struct solver *solver, uint32_t symbol, struct interval range, bool is_assumed);

/* Undoes the narrowing and the facts since the solver had that scope. */
void return_to(struct solver *solver, struct scope scope);
