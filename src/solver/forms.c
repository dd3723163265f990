#include "solver/forms.h"

#include <stdlib.h>

/* Products of two such numbers, and sums of a few of those, fit in a `wide`. */
#define LIMIT ((wide)1 << 48)

static int64_t small(struct form *form, wide number)
{
    form->is_known &= number > -LIMIT && number < LIMIT;
    return form->is_known ? (int64_t)number : 0;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

struct id_box whole_box(const struct range *range)
{
    struct id_box box = {0};
    for (size_t i = 0; i < range->dimensions && i < 3; i++) {
        const int64_t global = (int64_t)least(range->global[i], LIMIT),
                      local = (int64_t)least(range->local[i], LIMIT);
        box.high[ID_GLOBAL + i] = global - 1;
        box.high[ID_LOCAL + i] = (local ? local : global) - 1;
        box.high[ID_GROUP + i] = (global - 1) / (local ? local : 1);
    }
    return box;
}

void add_run(struct form *form, struct run run)
{
    if (!run.stride || !run.steps)
        return;
    int at = 0;
    while (at < form->run_count && form->runs[at].stride != run.stride)
        at++;
    if (at == form->run_count && at < MOST_RUNS) {
        form->runs[form->run_count++] = run;
        return;
    }
    struct run *other = &form->runs[at < MOST_RUNS ? at : 0];
    const int64_t stride = common_divisor(other->stride, run.stride);
    *other = (struct run){
        stride,
        small(form, ((wide)other->stride * other->steps + (wide)run.stride * run.steps) / stride)};
}

static struct form covering(struct interval values)
{
    struct form form = {.is_known = true};
    form.base = small(&form, values.low);
    add_run(&form, (struct run){small(&form, values.step),
                                small(&form, (values.high - values.low) / values.step)});
    return form;
}

/* Gives each function one form: a global id where its local id and group id add up to one. */
static void normalise(struct form *form, const struct range *range)
{
    for (size_t i = 0; i < range->dimensions && i < 3; i++) {
        const wide size = range->local[i];
        const wide local = form->per[ID_LOCAL + i] + form->per[ID_GLOBAL + i];
        const wide group = form->per[ID_GROUP + i] + least(size, LIMIT) * form->per[ID_GLOBAL + i];
        if (!size || (!form->per[ID_LOCAL + i] && !form->per[ID_GROUP + i]))
            continue;
        const bool adds_up =
            size == 1 || size >= range->global[i] || group == least(size, LIMIT) * local;
        form->per[ID_GLOBAL + i] = adds_up ? small(form, size == 1 ? group : local) : 0;
        form->per[ID_LOCAL + i] = adds_up ? 0 : small(form, local);
        form->per[ID_GROUP + i] = adds_up ? 0 : small(form, group);
    }
}

struct form combined(struct form one, const struct form *other, int64_t factor,
                     const struct range *range)
{
    one.is_known &= other->is_known;
    one.base = small(&one, one.base + (wide)factor * other->base);
    for (int i = 0; i < IDS; i++)
        one.per[i] = small(&one, one.per[i] + (wide)factor * other->per[i]);
    for (int i = 0; i < other->run_count; i++) {
        const struct run run = {small(&one, (wide)llabs(factor) * other->runs[i].stride),
                                other->runs[i].steps};
        if (factor < 0)
            one.base = small(&one, one.base - (wide)run.stride * run.steps);
        add_run(&one, run);
    }
    normalise(&one, range);
    return one;
}

struct interval span_in(const struct form *form, const struct id_box *box)
{
    struct interval span = {form->base, form->base, 1, false};
    for (int i = 0; i < IDS; i++) {
        const wide one = (wide)form->per[i] * box->low[i],
                   other = (wide)form->per[i] * box->high[i];
        span.low += least(one, other);
        span.high += most(one, other);
    }
    for (int i = 0; i < form->run_count; i++)
        span.high += (wide)form->runs[i].stride * form->runs[i].steps;
    return span;
}

struct solver {
    const struct range *range;
    const struct interval *values;
    const struct form *forms;
    struct id_box box;
};

static bool is_number(const struct solver *solver, uint32_t term)
{
    const struct interval values = solver->values[term];
    return values.low == values.high && values.low > -LIMIT && values.low < LIMIT;
}

static struct form scaled(const struct solver *solver, uint32_t term, wide factor)
{
    return combined((struct form){.is_known = true}, &solver->forms[term], (int64_t)factor,
                    solver->range);
}

/* Cuts a form's run short, where the form is at most `limit` plus `slack`. */
static struct form at_most(const struct solver *solver, struct form form, const struct form *limit,
                           int64_t slack)
{
    struct form start = form;
    start.run_count = 0;
    const struct form gap = combined(*limit, &start, -1, solver->range);
    const wide room = span_in(&gap, &solver->box).high + slack;
    for (int i = 0; gap.is_known && room >= 0 && i < form.run_count; i++)
        form.runs[i].steps = (int64_t)least(form.runs[i].steps, room / form.runs[i].stride);
    return form;
}

/* A loop's counter inside its body is at most what the loop's condition lets through. */
static struct form rising(const struct solver *solver, const struct term *term)
{
    struct form form = solver->forms[term->operands[0]];
    const struct interval step = solver->values[term->operands[1]];
    const wide room =
        solver->values[term->operands[2]].high - solver->values[term->operands[0]].low;
    const int64_t stride = is_number(solver, term->operands[1]) ? (int64_t)step.low : 1;
    if (stride > 0 && room > 0)
        add_run(&form, (struct run){stride, small(&form, room / stride)});
    return form;
}

static struct form of_id(const struct solver *solver, const struct term *term,
                         struct interval values)
{
    struct form form = {.is_known =
                            term->operation == TERM_GLOBAL_ID || solver->range->local[term->value]};
    const int id = term->operation == TERM_GLOBAL_ID  ? ID_GLOBAL
                   : term->operation == TERM_LOCAL_ID ? ID_LOCAL
                                                      : ID_GROUP;
    form.base = small(&form, values.low);
    form.per[id + term->value] = 1;
    small(&form, values.high);
    normalise(&form, solver->range);
    return form;
}

/* The operand that a minimum, a maximum or a clamp always gives; or term 0. */
static uint32_t chosen_by(const struct solver *solver, const struct term *term)
{
    const struct interval a = solver->values[term->operands[0]],
                          b = solver->values[term->operands[1]];
    if (term->operation == TERM_CLAMP)
        return a.low >= b.high && a.high <= solver->values[term->operands[2]].low
                   ? term->operands[0]
                   : 0;
    if (term->operation == TERM_EITHER)
        return term->operands[0] == term->operands[1] ? term->operands[0] : 0;
    const bool is_max = term->operation == TERM_MAX;
    if (a.high <= b.low)
        return term->operands[is_max];
    return b.high <= a.low ? term->operands[!is_max] : 0;
}

static struct form form_of(const struct solver *solver, const struct term *term,
                           struct interval values)
{
    const uint32_t a = term->operands[0], b = term->operands[1];
    const struct form *forms = solver->forms;
    switch (term->operation) {
    case TERM_GLOBAL_ID:
    case TERM_LOCAL_ID:
    case TERM_GROUP_ID:
        return of_id(solver, term, values);
    case TERM_CONVERT:
    case TERM_AT_LEAST:
        return forms[a];
    case TERM_AT_MOST:
        return solver->values[a].low >= 0 && solver->values[b].low >= 0
                   ? at_most(solver, forms[a], &forms[b], term->value)
                   : forms[a];
    case TERM_ADD:
    case TERM_SUBTRACT:
        return combined(forms[a], &forms[b], term->operation == TERM_ADD ? 1 : -1, solver->range);
    case TERM_MULTIPLY:
    case TERM_MULTIPLY_24:
        if (is_number(solver, a))
            return scaled(solver, b, solver->values[a].low);
        return is_number(solver, b) ? scaled(solver, a, solver->values[b].low) : forms[0];
    case TERM_SHIFT_LEFT:
        return is_number(solver, b) && solver->values[b].low < 48
                   ? scaled(solver, a, (wide)1 << solver->values[b].low)
                   : forms[0];
    case TERM_MIN:
    case TERM_MAX:
    case TERM_CLAMP:
    case TERM_EITHER:
        return forms[chosen_by(solver, term)];
    case TERM_RISING:
        return rising(solver, term);
    default:
        return forms[0];
    }
}

/* A form knows that `global_id - local_id` is never negative, where intervals do not. */
static struct interval tightened(struct interval values, struct interval span)
{
    const wide step = values.step;
    const wide low = values.low + (most(span.low - values.low, 0) + step - 1) / step * step;
    const wide high = least(values.high, span.high);
    return low > high ? values : (struct interval){low, high - (high - low) % step, step, false};
}

static struct form solved(const struct solver *solver, const struct term *term,
                          struct interval *values)
{
    const bool is_compared = term->operation == TERM_AT_MOST || term->operation == TERM_AT_LEAST;
    const bool is_linear = term->operation >= TERM_CONVERT && term->operation <= TERM_MULTIPLY;
    if (values->may_wrap ? !is_linear : values->low == values->high && !is_compared)
        return covering(*values);
    const struct form form = form_of(solver, term, *values);
    const struct interval span = span_in(&form, &solver->box);
    if (!form.is_known ||
        (values->may_wrap && (span.low < values->low || span.high > values->high)))
        return covering(*values);
    *values = tightened(*values, span);
    return form;
}

struct solution solve_terms(const struct problem *problem, const struct range *range,
                            struct id_box box, const struct given *arguments)
{
    const struct solution solution = {calloc(problem->term_count + 1, sizeof *solution.values),
                                      calloc(problem->term_count + 1, sizeof *solution.forms)};
    const struct solver solver = {range, solution.values, solution.forms, box};
    if (!solution.values || !solution.forms) {
        free_solution(solution);
        return (struct solution){0};
    }
    for (size_t i = 0; i < problem->term_count; i++) {
        solution.values[i] = evaluate_term(&problem->terms[i], solution.values, range, arguments);
        solution.forms[i] = solved(&solver, &problem->terms[i], &solution.values[i]);
    }
    return solution;
}

void free_solution(struct solution solution)
{
    free(solution.values);
    free(solution.forms);
}
