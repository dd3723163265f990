#include "layer/wording/hints.h"

#include "layer/call/sizes.h"
#include "layer/plan/plan.h"

/* Indices and ids above this are left alone, so that no product of two can overflow. */
#define LARGEST_INDEX ((long long)INT32_MAX)

/* A 32-bit number that is this near its greatest was more likely meant to be below zero. */
enum { NEAR_WRAP = 1 << 20 };

/* Whether a side of the range is that length, or that rounded up to whole work-groups. */
static bool covers(const struct range *range, int axis, size_t length)
{
    const size_t size = range->global[axis];
    return size >= length && size - length < (range->local[axis] ? range->local[axis] : 1);
}

bool hint_at_swap(json_t *finding, const struct range *range, const char *name, size_t width,
                  size_t height)
{
    if (range->dimensions < 2 || !covers(range, 0, height) || !covers(range, 1, width) ||
        (covers(range, 0, width) && covers(range, 1, height)))
        return false;
    finding_set(finding, "hint",
                "the range is %zux%zu, and %s is %zu wide and %zu high: width and height look "
                "swapped",
                range->global[0], range->global[1], name, width, height);
    return true;
}

/* The length of rows for which the access is that work-item's own element, y * length + x; or 0. */
static size_t pitch_for(const struct range *range, size_t item, const struct indexing *access)
{
    size_t ids[3];
    unfold_item(range, item, ids);
    const size_t rest = (size_t)access->first - ids[0];
    const bool fits = range->dimensions == 2 && ids[1] && access->first >= 0 &&
                      (size_t)access->first > ids[0] && rest % ids[1] == 0;
    return fits && rest / ids[1] > 1 ? rest / ids[1] : 0;
}

static bool hint_at_swapped_rows(json_t *finding, const struct range *range,
                                 const struct indexing *access, size_t pitch)
{
    SCOPED struct text name = text_new("%s, as it is indexed,", access->name);
    return pitch && (size_t)access->length % pitch == 0 &&
           hint_at_swap(finding, range, text_string(&name), pitch, (size_t)access->length / pitch);
}

static bool hint_at_absurd_range(json_t *finding, const struct range *range)
{
    SCOPED struct text hint = {0};
    if (explain_range(&hint, range))
        finding_set(finding, "hint", "%s", text_string(&hint));
    return hint.length;
}

static bool hint_at_wrap(json_t *finding, const struct indexing *access)
{
    if (access->first > UINT32_MAX || access->first <= UINT32_MAX - NEAR_WRAP)
        return false;
    const long long below = access->first - UINT32_MAX - 1;
    finding_set(
        finding, "hint",
        "index %lld is %lld as a signed number, so an unsigned subtraction has wrapped round",
        access->first, below);
    return true;
}

/* The work-items that share an object, in a line: a group's or the whole range's. */
struct sharers {
    const char *whole;
    long long count, own; /* `own` is the place of the record's work-item among them */
    long long copies;     /* how many such lines the launch has */
};

static long long local_rank(const struct range *range, const size_t group[3], size_t item)
{
    size_t ids[3], rank = 0;
    unfold_item(range, item, ids);
    for (int i = 2; i >= 0; i--)
        rank = group[i] ? rank * group[i] + (ids[i] - range->offset[i]) % group[i] : rank;
    return (long long)rank;
}

/* Their count is 0 where the range has offsets, or the driver has chosen the size of a group. */
static struct sharers sharers_of(const struct range *range, const size_t group[3], size_t item,
                                 bool is_group)
{
    const long long all = (long long)items_in(range);
    long long count = 1;
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        count *= is_group ? (long long)group[i] : !range->offset[i];
    if (!count || all <= 0 || all > LARGEST_INDEX)
        return (struct sharers){0};
    if (is_group)
        return (struct sharers){"a work-group", count, local_rank(range, group, item), all / count};
    return (struct sharers){"the range", all, (long long)item, 1};
}

/* Supposes that work-item i starts at element i * step + shift. That is believed only if it gives
 * the very count of faults that the launch had. Where the index has several variables, a longer
 * step may still fit by chance, and is not told. */
static bool hint_at_length(json_t *finding, const struct fault *fault,
                           const struct indexing *access, struct sharers items, long long step)
{
    const long long shift = access->first - items.own * step;
    const long long room = access->length - access->count - shift;
    const long long outside = items.count - (room < 0 ? 0 : room / step + 1);
    const long long needed = (items.count - 1) * step + shift + access->count;
    if (outside <= 0 || outside >= items.count ||
        fault->count != (unsigned long long)(outside * items.copies))
        return false;
    if (step == 1 && !shift && access->count == 1)
        finding_set(finding, "hint",
                    "%s has %lld work-items, and %s has %lld element%s: %lld too few", items.whole,
                    items.count, access->name, access->length, plural(access->length), outside);
    else if (outside == 1)
        finding_set(finding, "hint",
                    "only the last work-item of %s is outside; it needs %lld elements, and %s has "
                    "%lld",
                    items.whole, needed, access->name, access->length);
    else if (step > access->count && names_in_subscript(fault->site) > 1)
        finding_set(finding, "hint",
                    "%s has %lld work-items, and the last %lld seem to be too many", items.whole,
                    items.count, outside);
    else
        finding_set(finding, "hint",
                    "the last %lld work-items of %s are outside; at %lld element%s for each, all "
                    "%lld need %lld, and %s has %lld",
                    outside, items.whole, step, plural(step), items.count, needed, access->name,
                    access->length);
    return true;
}

/* The same before the start, for a step of one. */
static bool hint_at_start(json_t *finding, const struct fault *fault, const struct indexing *access,
                          struct sharers items)
{
    const long long outside = items.own - access->first;
    if (outside >= items.count || fault->count != (unsigned long long)(outside * items.copies))
        return false;
    if (outside == 1)
        finding_set(finding, "hint", "only the first work-item of %s is outside, by one element",
                    items.whole);
    else
        finding_set(finding, "hint",
                    "the first %lld work-items of %s are outside, as if the index were the id less "
                    "%lld",
                    outside, items.whole, outside);
    return true;
}

bool hint_at_index(json_t *finding, const struct fault *fault, const struct indexing *access)
{
    const struct range *range = fault->range;
    const size_t item = fault->record->item;
    const struct sharers items = sharers_of(range, range->local, item, access->is_shared_by_group);
    if (hint_at_absurd_range(finding, range) || hint_at_wrap(finding, access) ||
        hint_at_swapped_rows(finding, range, access, pitch_for(range, item, access)))
        return true;
    if (items.count < 2 || items.own < 0 || items.own >= items.count ||
        access->first > LARGEST_INDEX || access->first < -LARGEST_INDEX)
        return false;
    if (access->first < 0)
        return hint_at_start(finding, fault, access, items);
    const long long step = items.own ? access->first / items.own : access->count;
    return (step > 0 && hint_at_length(finding, fault, access, items, step)) ||
           hint_at_length(finding, fault, access, items, 1);
}

/* Work-items (x, y) of two rows of the range have the same y * pitch + x. */
static bool hint_at_pitch(json_t *finding, const struct range *range, const struct indexing *access,
                          const size_t items[2])
{
    size_t upper[3], lower[3];
    const bool is_first_upper = items[0] < items[1];
    unfold_item(range, items[!is_first_upper], upper);
    unfold_item(range, items[is_first_upper], lower);
    const size_t pitch = pitch_for(range, items[is_first_upper], access);
    if (!pitch || upper[1] == lower[1] || upper[1] * pitch + upper[0] != (size_t)access->first)
        return false;
    if (!hint_at_swapped_rows(finding, range, access, pitch))
        finding_set(
            finding, "hint",
            "%s is indexed in rows of %zu elements, and the range is %zu wide: x = %zu runs "
            "over its row into a later one",
            access->name, pitch, range->global[0], upper[0]);
    return true;
}

/* Each work-item has a row, and the element is in that of the later of two neighbours. */
static bool hint_at_own_rows(json_t *finding, const struct range *range,
                             const struct indexing *access, const size_t items[2],
                             const size_t group[3], long long row)
{
    const size_t earlier = items[items[1] < items[0]], later = items[items[1] > items[0]];
    const struct sharers guest = sharers_of(range, group, earlier, access->is_shared_by_group),
                         owner = sharers_of(range, group, later, access->is_shared_by_group);
    const bool is_declared = row;
    if (!is_declared && owner.count && access->length % owner.count == 0)
        row = access->length / owner.count;
    if (row < 2 || !owner.count || guest.own + 1 != owner.own || access->first / row != owner.own)
        return false;
    SCOPED struct text one = {0}, other = {0};
    add_ids(&one, range, earlier);
    add_ids(&other, range, later);
    finding_set(finding, "hint",
                "%s has %s%lld elements%s; work-item %s seems to run over its row, at index %lld, "
                "into that of work-item %s",
                access->name, is_declared ? "rows of " : "", row,
                is_declared ? "" : " for each work-item", text_string(&one),
                access->first - guest.own * row, text_string(&other));
    return true;
}

/* Element 0 is as likely a constant, unless just the work-items of the later groups have raced. */
static bool hint_at_local_id(json_t *finding, const struct fault *fault,
                             const struct indexing *access, const size_t items[2],
                             const size_t group[3])
{
    const struct range *range = fault->range;
    if (access->is_shared_by_group || range->dimensions != 1 || group[0] < 2 ||
        (!access->first && fault->count != range->global[0] - group[0]) ||
        local_rank(range, group, items[0]) != access->first ||
        local_rank(range, group, items[1]) != access->first)
        return false;
    finding_set(finding, "hint",
                "%lld is the local id of both, and each group has one such; the index may be meant "
                "to be the global id",
                access->first);
    return true;
}

bool hint_at_collision(json_t *finding, const struct fault *fault, const struct indexing *access,
                       const size_t items[2], const size_t group[3], long long row)
{
    return hint_at_pitch(finding, fault->range, access, items) ||
           hint_at_local_id(finding, fault, access, items, group) ||
           hint_at_own_rows(finding, fault->range, access, items, group, row);
}
