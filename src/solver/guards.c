/* Which work-items may get past the comparisons in front of a site. */
#include "solver/forms.h"

static wide floor_of(wide above, wide below)
{
    return above / below - (above % below != 0 && (above < 0) != (below < 0));
}

/* Narrows the box to where `factor` times an id is at most `limit`. */
static void narrow(struct id_box *box, int id, wide factor, wide limit)
{
    if (factor > 0)
        box->high[id] = (int64_t)most(-1, least(box->high[id], floor_of(limit, factor)));
    else
        box->low[id] =
            (int64_t)least(box->high[id] + 1, most(box->low[id], -floor_of(limit, -factor)));
}

static unsigned orders_in(const struct form *gap, const struct id_box *box)
{
    const struct interval span = span_in(gap, box);
    return (span.low < 0 ? ORDER_BELOW : 0) | (span.high > 0 ? ORDER_ABOVE : 0) |
           (span.low <= 0 && span.high >= 0 ? ORDER_EQUAL : 0);
}

/* Each id is limited by what the rest of the difference can be at best. */
static bool apply_guard(const struct form *forms, const struct range *range,
                        const struct guard *guard, struct id_box *box)
{
    const struct form gap = combined(forms[guard->left], &forms[guard->right], -1, range);
    const int strictness = !(guard->orders & ORDER_EQUAL);
    if (!gap.is_known)
        return false;
    if (!(orders_in(&gap, box) & guard->orders))
        box->high[0] = -1;
    for (int id = 0; id < IDS && !is_empty_box(box); id++) {
        struct form others = gap;
        others.per[id] = 0;
        const struct interval rest = gap.per[id] ? span_in(&others, box) : (struct interval){0};
        if (gap.per[id] && !(guard->orders & ORDER_ABOVE))
            narrow(box, id, gap.per[id], -rest.low - strictness);
        if (gap.per[id] && !(guard->orders & ORDER_BELOW))
            narrow(box, id, -gap.per[id], rest.high - strictness);
    }
    return !is_empty_box(box) && !(orders_in(&gap, box) & ~guard->orders);
}

bool apply_guards(const struct problem *problem, const struct form *forms,
                  const struct range *range, struct guard_list guards, struct id_box *box)
{
    bool is_exact = true;
    for (uint32_t i = 0; i < guards.count; i++)
        is_exact &= apply_guard(forms, range, &problem->guards[guards.first + i], box);
    return is_exact;
}

bool is_empty_box(const struct id_box *box)
{
    for (int i = 0; i < IDS; i++)
        if (box->low[i] > box->high[i])
            return true;
    return false;
}
