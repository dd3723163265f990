#include "solver/digits.h"

#include "solver/facts.h"

static const struct form lost = {.is_lost = true};

static struct form plus(struct form form, wide number)
{
    form.base += number;
    return form;
}

struct form digit_of(struct solver *solver, uint32_t source, wide divisor, wide modulus)
{
    const struct interval whole = solver->symbols[source].range;
    struct interval range = {floor_of(whole.low, divisor), floor_of(whole.high, divisor)};
    if (divisor == 1 && !modulus)
        return symbol_form(solver, source);
    if (modulus && floor_of(range.low, modulus) == floor_of(range.high, modulus))
        return plus(digit_of(solver, source, divisor, 0), -floor_of(range.low, modulus) * modulus);
    range = modulus ? (struct interval){0, modulus - 1} : range;
    if (range.low == range.high)
        return constant_form(range.low);
    if (!lies_in(range, (struct interval){-FAR, FAR}) || divisor > FAR / most(modulus, 1))
        return lost;
    const uint32_t digit =
        symbol_named(solver, &(struct symbol_name){divisor, modulus, SYMBOL_DIGIT, .of = source});
    narrow_symbol(solver, digit, range, false);
    return symbol_form(solver, digit);
}

/* A digit of a digit is one of the same number, where their limits fall together. */
static struct form digit_of_form(struct solver *solver, const struct form *form, wide divisor,
                                 wide modulus)
{
    uint32_t source = form->symbols[0];
    if (form->count != 1 || form->factors[0] != 1 || form->base) {
        source = symbol_named(solver, &(struct symbol_name){.kind = SYMBOL_SUM, .form = *form});
        narrow_symbol(solver, source, span_of_form(solver, form), false);
    }
    const struct symbol_name *name = &solver->symbols[source].name;
    if (name->kind != SYMBOL_DIGIT || name->second % (divisor * most(modulus, 1)) ||
        name->first > FAR / divisor)
        return digit_of(solver, source, divisor, modulus);
    return digit_of(solver, (uint32_t)name->of, name->first * divisor,
                    modulus ? modulus : name->second / divisor);
}

/* A form is `divisor` times `whole`, plus `unit` times `rest`, plus `spare`, which is below
 * `unit`. */
struct division {
    struct form whole, rest;
    wide unit, spare;
    bool is_settled; /* `rest` is what remains */
};

static struct division divide(struct solver *solver, const struct form *form, wide divisor)
{
    struct division parts = {.whole.base = floor_of(form->base + divisor / 2, divisor), .unit = 1};
    struct form *rest = &parts.rest;
    rest->base = form->base - parts.whole.base * divisor;
    for (uint32_t i = 0; i < form->count; i++) {
        struct form *to = form->factors[i] % divisor ? rest : &parts.whole;
        to->symbols[to->count] = form->symbols[i];
        to->factors[to->count++] = (int64_t)(form->factors[i] / (to == rest ? 1 : divisor));
    }
    struct interval span = span_of_form(solver, rest);
    if (floor_of(span.low, divisor) != floor_of(span.high, divisor))
        span = bounds_of(solver, rest);
    const wide carry = floor_of(span.low, divisor);
    parts.is_settled = carry == floor_of(span.high, divisor);
    if (parts.is_settled) {
        parts.whole.base += carry;
        rest->base -= carry * divisor;
        return parts;
    }
    parts.unit = common_divisor(step_of(rest), divisor);
    parts.spare = modulo(rest->base, parts.unit);
    rest->base = floor_of(rest->base, parts.unit);
    for (uint32_t i = 0; i < rest->count; i++)
        rest->factors[i] /= (int64_t)parts.unit;
    return parts;
}

struct form quotient_of(struct solver *solver, const struct form *form, wide divisor)
{
    if (form->is_lost)
        return lost;
    const struct division parts = divide(solver, form, divisor);
    if (parts.is_settled)
        return parts.whole;
    const struct form digit = digit_of_form(solver, &parts.rest, divisor / parts.unit, 0);
    return combined(&parts.whole, &digit, 1);
}

struct form remainder_of(struct solver *solver, const struct form *form, wide divisor)
{
    if (form->is_lost)
        return lost;
    const struct division parts = divide(solver, form, divisor);
    if (parts.is_settled)
        return parts.rest;
    const struct form digit = digit_of_form(solver, &parts.rest, 1, divisor / parts.unit);
    return plus(scaled(&digit, parts.unit), parts.spare);
}

struct form unwrapped_form(const struct solver *solver, const struct form *form,
                           struct number_type type)
{
    const wide count = (wide)1 << type.bits;
    struct form plain = *form;
    for (uint32_t i = 0; i < form->count; i++) {
        const struct symbol_name *name = &solver->symbols[form->symbols[i]].name;
        if (name->kind != SYMBOL_DIGIT || name->first != 1 ||
            name->second * form->factors[i] % count)
            continue;
        const struct form digit = symbol_form(solver, form->symbols[i]),
                          source = symbol_form(solver, (uint32_t)name->of),
                          change = combined(&source, &digit, -1);
        plain = combined(&plain, &change, form->factors[i]);
    }
    type.is_signed = true;
    plain.base = wrapped(plain.base, type);
    return plain;
}

/* An operand that has wrapped is put back as it was, so `x - 1 + n` is right where `x` is 0. */
struct form wrapped_form(struct solver *solver, const struct form *form, struct number_type type)
{
    const struct interval range = range_of_type(type);
    if (form->is_lost || lies_in(span_of_form(solver, form), range))
        return *form;
    const struct form plain = unwrapped_form(solver, form, type);
    if (lies_in(bounds_for(solver, &plain, range), range))
        return plain;
    const struct form raised = plus(plain, -range.low);
    return plus(remainder_of(solver, &raised, range.high - range.low + 1), range.low);
}

struct form masked(struct solver *solver, const struct form *form, wide mask)
{
    struct form sum = {0};
    while (mask && !sum.is_lost) {
        /* Adding its lowest one clears a run of ones, and sets the bit above. */
        const wide start = mask & -mask, end = (mask + start) & ~mask;
        struct form digit = start == 1 ? *form : quotient_of(solver, form, start);
        digit = end ? remainder_of(solver, &digit, end / start) : digit;
        sum = combined(&sum, &digit, start);
        mask &= mask + start;
    }
    return sum;
}

static wide ones_up_to(wide high, wide step)
{
    wide ones = 0;
    while (ones < high)
        ones = ones * 2 + 1;
    return ones & -(step & -step);
}

wide possible_ones(const struct solver *solver, const struct form *form)
{
    const struct interval span = span_of_form(solver, form);
    if (span.low < 0)
        return -1;
    wide ones = form->base;
    for (uint32_t i = 0; i < form->count; i++) {
        const struct interval range = solver->symbols[form->symbols[i]].range;
        const wide own = ones_up_to(range.high * form->factors[i], form->factors[i]);
        if (form->base < 0 || form->factors[i] < 0 || range.low < 0 || own & ones)
            return ones_up_to(span.high, common_divisor(form->base, step_of(form)));
        ones |= own;
    }
    return ones;
}

static const struct symbol_name *digit_at(const struct solver *solver, const struct form *form,
                                          uint32_t part)
{
    const struct symbol_name *name = &solver->symbols[form->symbols[part]].name;
    return name->kind == SYMBOL_DIGIT ? name : NULL;
}

static uint32_t digits_in(const struct solver *solver, const struct form *form, uint64_t source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < form->count; i++)
        count += digit_at(solver, form, i) && digit_at(solver, form, i)->of == source;
    return count;
}

/* The same form, with one digit told by the others of its number. */
static struct form restated(struct solver *solver, const struct form *form, uint32_t part)
{
    const struct symbol_name name = *digit_at(solver, form, part);
    const uint32_t source = (uint32_t)name.of;
    const struct form rest = without_part(form, part);
    if (!name.second && form->factors[part] % name.first)
        return lost;
    const struct form whole = digit_of(solver, source, name.second ? name.first : 1, 0),
                      other = name.second ? digit_of(solver, source, name.first * name.second, 0)
                                          : digit_of(solver, source, 1, name.first),
                      digit = combined(&whole, &other, name.second ? -name.second : -1);
    return combined(&rest, &digit, form->factors[part] / (name.second ? 1 : name.first));
}

struct form recombined(struct solver *solver, struct form form)
{
    for (uint32_t i = 0; i < form.count && form.count > 1; i++) {
        const struct symbol_name *digit = digit_at(solver, &form, i);
        if (!digit)
            continue;
        const struct form source = symbol_form(solver, (uint32_t)digit->of);
        if (digits_in(solver, &form, digit->of) == 1 && !factor_of(&form, source.symbols[0]))
            continue;
        const struct form other = restated(solver, &form, i);
        const struct interval before = span_of_form(solver, &form),
                              after = span_of_form(solver, &other);
        if (after.high - after.low > before.high - before.low)
            continue;
        if (other.count < form.count)
            return recombined(solver, other);
        if (!digits_in(solver, &other, digit->of))
            return other;
    }
    return form;
}

struct form cut_at(struct solver *solver, struct form form, uint32_t symbol)
{
    const struct symbol_name *digit = &solver->symbols[symbol].name;
    const uint32_t source = (uint32_t)digit->of;
    const int64_t factor = digit->kind == SYMBOL_DIGIT ? factor_of(&form, source) : 0;
    if (!factor)
        return form;
    const wide end = digit->first * digit->second;
    const struct form parts[] = {
        symbol_form(solver, source), digit_of(solver, source, 1, digit->first),
        symbol_form(solver, symbol), end ? digit_of(solver, source, end, 0) : constant_form(0)};
    const wide weights[] = {-1, 1, digit->first, end};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        form = combined(&form, &parts[i], factor * weights[i]);
    return form;
}

struct form difference_of_forms(struct solver *solver, const struct form *one,
                                const struct form *other)
{
    const struct form plain = combined(one, other, -1);
    struct form best = plain;
    for (uint32_t i = 0; i < plain.count && plain.count > 1; i++) {
        if (!digit_at(solver, &plain, i))
            continue;
        const struct form cut = cut_at(solver, plain, plain.symbols[i]);
        if (!cut.is_lost && cut.count < best.count)
            best = cut;
    }
    return best;
}
