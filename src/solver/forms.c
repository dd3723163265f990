#include "solver/forms.h"

#include <string.h>
#include <xxhash.h>

/* With symbols within FAR, the sum of a form's parts fits in a `wide`. */
#define LARGEST_FACTOR ((wide)1 << 47)
#define LARGEST_BASE ((wide)1 << 120)
#define BEYOND ((wide)1 << 124)

struct form symbol_form(const struct solver *solver, uint32_t symbol)
{
    const struct symbol_name *name = &solver->symbols[symbol].name;
    return name->kind == SYMBOL_SUM
               ? name->form
               : (struct form){.factors = {1}, .symbols = {symbol}, .count = 1};
}

struct form combined(const struct form *one, const struct form *other, wide factor)
{
    static const struct form lost = {.is_lost = true};
    struct form sum = {0};
    if (one->is_lost || other->is_lost || __builtin_mul_overflow(factor, other->base, &sum.base) ||
        sum.base > LARGEST_BASE || sum.base < -LARGEST_BASE ||
        magnitude(sum.base += one->base) > LARGEST_BASE ||
        (other->count && magnitude(factor) > LARGEST_FACTOR))
        return lost;
    for (uint32_t i = 0, j = 0; i < one->count || j < other->count;) {
        const uint32_t left = i < one->count ? one->symbols[i] : UINT32_MAX,
                       right = j < other->count ? other->symbols[j] : UINT32_MAX;
        const wide part = (left <= right ? one->factors[i++] : 0) +
                          (right <= left ? factor * other->factors[j++] : 0);
        if (!part)
            continue;
        if (sum.count == MOST_PARTS || magnitude(part) > LARGEST_FACTOR)
            return lost;
        sum.symbols[sum.count] = left < right ? left : right;
        sum.factors[sum.count++] = (int64_t)part;
    }
    return sum;
}

struct form scaled(const struct form *form, wide factor)
{
    return combined(&(struct form){0}, form, factor);
}

struct form without_part(const struct form *form, uint32_t part)
{
    return combined(form, &(struct form){.factors = {1}, .symbols = {form->symbols[part]}, 1},
                    -form->factors[part]);
}

int64_t factor_of(const struct form *form, uint32_t symbol)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (form->symbols[i] == symbol)
            return form->factors[i];
    return 0;
}

wide step_of(const struct form *form)
{
    wide step = 0;
    for (uint32_t i = 0; i < form->count && step != 1; i++)
        step = common_divisor(form->factors[i], step);
    return step;
}

struct interval span_of_form(const struct solver *solver, const struct form *form)
{
    struct interval span = {form->base, form->base};
    for (uint32_t i = 0; i < form->count; i++) {
        const struct interval range = solver->symbols[form->symbols[i]].range;
        span.low += form->factors[i] * (form->factors[i] > 0 ? range.low : range.high);
        span.high += form->factors[i] * (form->factors[i] > 0 ? range.high : range.low);
    }
    return form->is_lost ? (struct interval){-BEYOND, BEYOND} : span;
}

uint32_t symbol_named(struct solver *solver, const struct symbol_name *name)
{
    const bool is_sum = name->kind == SYMBOL_SUM;
    const size_t length = is_sum ? sizeof *name : offsetof(struct symbol_name, form);
    size_t at = XXH3_64bits(name, length) % solver->slot_count;
    for (; solver->slots[at]; at = (at + 1) % solver->slot_count)
        if (memcmp(&solver->symbols[solver->slots[at] - 1].name, name, length) == 0)
            return solver->slots[at] - 1;
    if (solver->symbol_count == solver->slot_count / 2) {
        solver->has_failed = true;
        return 0;
    }
    const wide reach = is_sum ? BEYOND : FAR;
    solver->symbols[solver->symbol_count++] = (struct symbol){*name, {-reach, reach}};
    solver->slots[at] = (uint32_t)solver->symbol_count;
    return solver->slots[at] - 1;
}

void narrow_symbol(struct solver *solver, uint32_t symbol, struct interval range, bool is_assumed)
{
    struct interval *own = &solver->symbols[symbol].range;
    const struct narrowing entry = {
        *own, {most(own->low, range.low), least(own->high, range.high)}, symbol, is_assumed};
    if (lies_in(*own, range))
        return;
    if (entry.after.low > entry.after.high) {
        solver->scope.is_empty = true;
        return;
    }
    *own = entry.after;
    text_add_bytes(&solver->trail, &entry, sizeof entry);
    solver->has_failed |= solver->trail.failed;
    solver->scope.trail_length = solver->trail.length;
}

void return_to(struct solver *solver, struct scope scope)
{
    while (solver->trail.length > scope.trail_length) {
        solver->trail.length -= sizeof(struct narrowing);
        const struct narrowing *entry = (const void *)(solver->trail.bytes + solver->trail.length);
        solver->symbols[entry->symbol].range = entry->before;
    }
    solver->scope = scope;
}
