#include "solver/facts.h"

#include "solver/values.h"

/* How many facts one bound may rest on. */
enum { LONGEST_ARGUMENT = 3 };

static void add_limits(struct solver *solver, struct form form, struct interval range)
{
    struct form below = scaled(&form, -1);
    below.base += range.low;
    form.base -= range.high;
    add_fact(solver, &below);
    add_fact(solver, &form);
}

/* `(uint)x < n` says that `x` is not negative either, as no other `x` has such low bits. */
static void narrow_source(struct solver *solver, const struct symbol *digit)
{
    const wide modulus = digit->name.second;
    if (digit->name.kind != SYMBOL_DIGIT || digit->name.first != 1)
        return;
    const struct form source = symbol_form(solver, (uint32_t)digit->name.of);
    const struct interval span = span_of_form(solver, &source);
    const wide first = -floor_of(digit->range.high - span.low, modulus),
               last = floor_of(span.high - digit->range.low, modulus);
    if (first == last)
        add_limits(solver, source,
                   (struct interval){digit->range.low + first * modulus,
                                     digit->range.high + first * modulus});
}

static bool is_id_or_its_digit(const struct solver *solver, uint32_t symbol)
{
    const struct symbol_name *name = &solver->symbols[symbol].name;
    return symbol < IDS || (name->kind == SYMBOL_DIGIT && name->of < IDS);
}

/* Each symbol is limited by what the rest of the form can be at best. */
void add_fact(struct solver *solver, const struct form *form)
{
    const struct interval span = span_of_form(solver, form);
    solver->scope.is_empty |= span.low > 0;
    if (span.high <= 0 || solver->scope.is_empty)
        return;
    for (uint32_t i = 0; i < form->count; i++) {
        struct symbol *symbol = &solver->symbols[form->symbols[i]];
        const struct form rest = without_part(form, i);
        const wide limit = floor_of(-span_of_form(solver, &rest).low, magnitude(form->factors[i]));
        const struct interval range =
            form->factors[i] > 0 ? (struct interval){-FAR, limit} : (struct interval){-limit, FAR};
        if (lies_in(symbol->range, range))
            continue;
        solver->scope.is_loose |= !is_id_or_its_digit(solver, form->symbols[i]);
        narrow_symbol(solver, form->symbols[i], range, true);
        narrow_source(solver, symbol);
    }
    if (span_of_form(solver, form).high <= 0)
        return;
    solver->scope.is_loose = true;
    if (!form->is_lost && solver->scope.fact_count < MOST_FACTS)
        solver->facts[solver->scope.fact_count++] = *form;
}

static wide upper_bound(struct solver *solver, const struct form *form, uint32_t facts, int depth);

/* Takes away the multiple of a fact that cancels one part of the form. */
static wide bound_by(struct solver *solver, const struct form *form, uint32_t part,
                     const struct form *fact, uint32_t facts, int depth)
{
    const wide own = form->factors[part], other = factor_of(fact, form->symbols[part]);
    const wide common = common_divisor(own, other), scale = magnitude(other) / common;
    const struct form larger = scaled(form, scale),
                      rest = combined(&larger, fact, -magnitude(own) / common);
    solver->effort++;
    return rest.is_lost ? span_of_form(solver, form).high
                        : floor_of(upper_bound(solver, &rest, facts, depth + 1), scale);
}

/* A later fact mostly speaks of the symbols of earlier ones, so they are tried from the last. */
static wide upper_bound(struct solver *solver, const struct form *form, uint32_t facts, int depth)
{
    wide best = span_of_form(solver, form).high;
    for (uint32_t part = 0; part < form->count && depth < LONGEST_ARGUMENT; part++) {
        const uint32_t symbol = form->symbols[part];
        const bool is_rising = form->factors[part] > 0;
        struct form limits[2];
        for (uint32_t i = facts; i-- > 0 && !is_exhausted(solver);) {
            const int64_t factor = factor_of(&solver->facts[i], symbol);
            if (factor && (factor > 0) == is_rising)
                best = least(best, bound_by(solver, form, part, &solver->facts[i], i, depth));
        }
        for (int i = facts_of_symbol(solver, symbol, is_rising, limits);
             i-- > 0 && !is_exhausted(solver);)
            if (factor_of(&limits[i], symbol) == (is_rising ? 1 : -1))
                best = least(best, bound_by(solver, form, part, &limits[i], facts, depth));
    }
    const wide step = best < span_of_form(solver, form).high ? step_of(form) : 0;
    return step ? best - modulo(best - form->base, step) : best;
}

struct interval bounds_of(struct solver *solver, const struct form *form)
{
    const struct form opposite = scaled(form, -1);
    const struct interval bounds = {-upper_bound(solver, &opposite, solver->scope.fact_count, 0),
                                    upper_bound(solver, form, solver->scope.fact_count, 0)};
    solver->scope.is_empty |= bounds.low > bounds.high;
    return solver->scope.is_empty ? span_of_form(solver, form) : bounds;
}

struct interval bounds_for(struct solver *solver, const struct form *form, struct interval wanted)
{
    const struct interval span = span_of_form(solver, form);
    return lies_in(span, wanted) ? span : bounds_of(solver, form);
}
