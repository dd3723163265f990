#include "solver/values.h"

#include "solver/facts.h"
#include "solver/operations.h"

#include <stdlib.h>

struct evaluated {
    struct form plain, guarded;
    uint32_t generation; /* of `guarded` */
    bool is_final;       /* no guard can improve on `plain` */
};

static const struct term *term_at(const struct solver *solver, uint32_t term)
{
    return &solver->instance.problem->terms[term];
}

const struct form *plain_value_of(const struct solver *solver, uint32_t term)
{
    return &solver->values[term].plain;
}

const struct form *value_of(struct solver *solver, uint32_t term)
{
    struct evaluated *value = &solver->values[term];
    if (value->is_final || !solver->generation || is_exhausted(solver))
        return &value->plain;
    if (value->generation != solver->generation) {
        const struct term *own = term_at(solver, term);
        /* Going deep here keeps the large frames of the operations off the stack. */
        for (int i = 0; i < operand_count(own->operation); i++)
            value_of(solver, own->operands[i]);
        solver->effort++;
        work_out(solver, term, &value->guarded);
        value->generation = solver->generation;
    }
    return &value->guarded;
}

int facts_of_symbol(const struct solver *solver, uint32_t symbol, bool is_above,
                    struct form facts[2])
{
    const struct symbol_name *name = &solver->symbols[symbol].name;
    if (name->kind != SYMBOL_TERM || name->first != 1)
        return 0;
    const struct term *term = term_at(solver, (uint32_t)name->of);
    const bool counts = is_above && term->operation == TERM_UP_TO &&
                        span_of_form(solver, plain_value_of(solver, term->operands[0])).low >= 0;
    const int count = term->operation == (is_above ? TERM_MIN : TERM_MAX) ? 2 : counts;
    for (int i = 0; i < count; i++) {
        const struct form own = symbol_form(solver, symbol);
        const struct form *limit = plain_value_of(solver, term->operands[i]);
        facts[i] = is_above ? combined(&own, limit, -1) : combined(limit, &own, -1);
    }
    return count;
}

static void next_generation(struct solver *solver)
{
    solver->generation = solver->scope.guard ? ++solver->generations : 0;
}

void enter_guard(struct solver *solver, uint32_t guard)
{
    struct text *outer = &solver->outer_scopes;
    if (solver->scope.guard == guard)
        return;
    EACH_IN (const struct scope, scope, *outer) {
        if (scope->guard == guard) {
            outer->length = (size_t)((const char *)scope - outer->bytes);
            return_to(solver, *scope);
            next_generation(solver);
            return;
        }
    }
    const struct term *term = term_at(solver, guard);
    if (term->operation == TERM_BOTH) {
        enter_guard(solver, term->operands[0]);
    } else {
        enter_guard(solver, 0);
    }
    text_add_bytes(outer, &solver->scope, sizeof solver->scope);
    solver->has_failed |= outer->failed;
    if (outer->failed)
        return;
    solver->scope.guard = guard;
    assume(solver, term->operation == TERM_BOTH ? term->operands[1] : guard, true, next_generation);
}

/* A sum or a multiple that fitted its type has the same form under any guard. */
static bool is_final(const struct solver *solver, const struct term *term, const struct form *form)
{
    const bool is_linear = term->operation == TERM_CONVERT ||
                           (term->operation >= TERM_ADD && term->operation <= TERM_MULTIPLY);
    if (!form->count || term->operation <= TERM_GLOBAL_ID)
        return true;
    for (int i = 0; i < operand_count(term->operation); i++)
        if (!solver->values[term->operands[i]].is_final)
            return false;
    for (uint32_t i = 0; i < form->count; i++) {
        const struct symbol_name *name = &solver->symbols[form->symbols[i]].name;
        if (name->kind == SYMBOL_DIGIT ||
            (name->kind == SYMBOL_TERM && term_at(solver, (uint32_t)name->of) == term))
            return false;
    }
    return is_linear;
}

struct solver *solver_new(const struct instance *instance)
{
    const struct range *range = instance->range;
    const size_t count = instance->problem->term_count;
    struct solver *solver = calloc(1, sizeof *solver);
    if (!solver)
        return NULL;
    solver->instance = *instance;
    solver->slot_count = 8 * count + 512;
    solver->slots = calloc(solver->slot_count, sizeof *solver->slots);
    solver->symbols = malloc(solver->slot_count / 2 * sizeof *solver->symbols);
    solver->values = malloc((count + 1) * sizeof *solver->values);
    solver->has_failed = !solver->slots || !solver->symbols || !solver->values;
    for (uint32_t i = 0; i < IDS && !solver->has_failed; i++) {
        const wide items = i < range->dimensions ? range->global[i] : 1;
        symbol_named(solver, &(struct symbol_name){.kind = SYMBOL_ID, .of = i});
        narrow_symbol(solver, i, (struct interval){0, items - 1}, false);
    }
    for (uint32_t i = 0; i < count && !solver->has_failed && !solver->scope.is_empty; i++) {
        struct evaluated *value = &solver->values[i];
        work_out(solver, i, &value->plain);
        value->generation = 0;
        value->is_final = is_final(solver, term_at(solver, i), &value->plain);
    }
    if (solver->has_failed || solver->scope.is_empty) {
        solver_free(solver);
        return NULL;
    }
    solver->trail.length = solver->scope.trail_length = 0;
    return solver;
}

void solver_free(struct solver *solver)
{
    if (!solver)
        return;
    free(solver->slots);
    free(solver->symbols);
    free(solver->values);
    text_free(&solver->trail);
    text_free(&solver->outer_scopes);
    free(solver);
}
