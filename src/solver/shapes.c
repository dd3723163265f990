#include "solver/shapes.h"

#include "solver/digits.h"
#include "solver/facts.h"

#include <string.h>

struct interval range_in(const struct solver *solver, const struct shape *shape, uint32_t symbol)
{
    struct interval range = solver->symbols[symbol].range;
    EACH_IN (const struct narrowing, entry, shape->trail)
        range = entry->symbol == symbol ? entry->after : range;
    return range;
}

enum { MOST_INVOLVED = 2 * MOST_PARTS };

/* The symbols of a form, and those that the guard has narrowed. */
static size_t list_involved(const struct solver *solver, const struct form *form,
                            uint32_t symbols[MOST_INVOLVED], bool *are_all)
{
    size_t count = 0;
    for (; count < form->count; count++)
        symbols[count] = form->symbols[count];
    *are_all = true;
    EACH_IN (const struct narrowing, entry, solver->trail) {
        *are_all &= !entry->is_assumed || count < MOST_INVOLVED;
        if (entry->is_assumed && count < MOST_INVOLVED)
            symbols[count++] = entry->symbol;
    }
    return count;
}

/* The ids are independent, and so are digits of one that do not overlap and that its range fills.
 */
static bool are_independent(const struct solver *solver, const uint32_t *symbols, size_t count)
{
    const struct range *range = solver->instance.range;
    for (size_t i = 0; i < count; i++) {
        const struct symbol_name *digit = &solver->symbols[symbols[i]].name;
        if (symbols[i] < IDS)
            continue;
        const wide end = digit->first * most(digit->second, 1);
        if (digit->kind != SYMBOL_DIGIT || digit->of >= IDS || range->global[digit->of] % end)
            return false;
        for (size_t j = 0; j < count; j++) {
            const struct symbol_name *other = &solver->symbols[symbols[j]].name;
            const bool is_above = symbols[j] != symbols[i] && other->kind == SYMBOL_DIGIT &&
                                  other->of == digit->of && other->first >= digit->first;
            if (symbols[j] == digit->of || (is_above && (!digit->second || other->first % end)))
                return false;
        }
    }
    return true;
}

struct shape shape_of(struct solver *solver, const struct touch_claim *touch)
{
    const struct given *given = &solver->instance.arguments[touch->argument];
    struct shape shape = {touch, .length = touch->flags & TOUCH_IS_TEXEL ? given->image.texel_size
                                                                         : (wide)touch->length};
    enter_guard(solver, touch->guard);
    shape.form = *value_of(solver, touch->term);
    uint32_t involved[MOST_INVOLVED];
    const size_t count = list_involved(solver, &shape.form, involved, &shape.is_certain);
    shape.is_certain &= touch->flags & TOUCH_IS_WHOLE && !solver->scope.is_loose &&
                        are_independent(solver, involved, count);
    shape.in_digits = shape.form;
    for (size_t i = 0; i < count; i++)
        shape.in_digits = cut_at(solver, shape.in_digits, involved[i]);
    const struct interval now = bounds_of(solver, &shape.form),
                          before = bounds_of(solver, plain_value_of(solver, touch->term));
    const wide low = most(now.low, before.low), high = least(now.high, before.high) + shape.length;
    const wide size = given->size;
    shape.start = most(low, 0);
    shape.end = solver->scope.is_empty ? 0 : least(high, size);
    shape.is_inside = solver->scope.is_empty || (low >= 0 && high <= size);
    shape.is_certain &= !solver->scope.is_empty;
    text_add_bytes(&shape.trail, solver->trail.bytes, solver->trail.length);
    solver->has_failed |= shape.trail.failed;
    return shape;
}

static void take_in_symbols(const struct solver *solver, struct shape *shape)
{
    for (uint32_t i = 0; i < shape->form.count; i++) {
        const struct interval range = range_in(solver, shape, shape->form.symbols[i]);
        const wide factor = shape->form.factors[i];
        if (magnitude(factor) > shape->length && range.low < range.high)
            continue;
        shape->length += magnitude(factor) * (range.high - range.low);
        shape->form = without_part(&shape->form, i);
        shape->form.base += factor * (factor > 0 ? range.low : range.high);
        take_in_symbols(solver, shape);
    }
}

/* Stores such as those to `out[2 * i]` and `out[2 * i + 1]` fill a buffer only together. */
static bool continues(const struct solver *solver, const struct shape *shape,
                      const struct shape *next)
{
    if (!next->is_certain || next->form.base != shape->form.base + shape->length ||
        next->touch->argument != shape->touch->argument || next->touch->mode != shape->touch->mode)
        return false;
    struct form moved = shape->form;
    moved.base = next->form.base;
    for (uint32_t i = 0; i < moved.count; i++) {
        const struct interval one = range_in(solver, shape, moved.symbols[i]),
                              other = range_in(solver, next, moved.symbols[i]);
        if (one.low != other.low || one.high != other.high)
            return false;
    }
    return memcmp(&moved, &next->form, sizeof moved) == 0;
}

void join_shapes(const struct solver *solver, struct shape *shapes, size_t count)
{
    struct shape *end = shapes + count;
    for (bool has_joined = true; has_joined;) {
        has_joined = false;
        for (struct shape *shape = shapes; shape < end; shape++)
            if (shape->is_certain)
                take_in_symbols(solver, shape);
        for (struct shape *shape = shapes; shape < end && count <= MOST_COMPARED; shape++) {
            for (struct shape *next = shapes; next < end && shape->is_certain; next++) {
                if (!continues(solver, shape, next))
                    continue;
                shape->length += next->length;
                shape->end = most(shape->end, next->end);
                next->is_certain = false;
                next->end = 0;
                has_joined = true;
            }
        }
    }
}
