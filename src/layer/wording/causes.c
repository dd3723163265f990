#include "layer/wording/causes.h"

#include "layer/wording/checks.h"

/* Two accesses that are at most this many elements apart overrun an object at the same place. */
enum { NEAR_ELEMENTS = 4 };

static bool is_worded(const struct fault *fault, const char *wordings)
{
    return *fault->message->wording && word_in(fault->message->wording, wordings);
}

static bool is_same_text(const char *one, const char *other)
{
    return strcmp(one, other) == 0;
}

/* A pointer that leads to no object says nothing of another that does not. */
static bool is_same_object(const struct fault *one, const struct fault *other)
{
    if (is_worded(one, "index"))
        return is_same_text(one->site->operand, other->site->operand) &&
               one->record->extent == other->record->extent;
    return one->record->object == other->record->object &&
           ((one->record->object & CLSAN_OBJECT_MASK) >= CLSAN_FIRST_ARGUMENT ||
            (one->record->object == CLSAN_SVM && is_worded(one, "outside misaligned forbidden") &&
             one->record->base == other->record->base));
}

static bool is_one_expression(const struct site *one, const struct site *other)
{
    return one->expression == other->expression;
}

/* How far an access lies outside, in bytes, elements or texels; below zero if before the start. */
static double excess_of(const struct fault *fault)
{
    const double where = is_worded(fault, "coordinate") ? coordinate_of(fault)
                                                        : (double)(int64_t)fault->record->where;
    const double past = where - (double)fault->record->extent;
    return where < 0 ? where : past > 0 ? past : 0;
}

static bool is_same_side(const struct fault *one, const struct fault *other)
{
    return (excess_of(one) < 0) == (excess_of(other) < 0) &&
           (!is_worded(one, "coordinate") || axis_of(one) == axis_of(other));
}

static bool is_same_overrun(const struct fault *one, const struct fault *other)
{
    if (is_one_expression(one->site, other->site))
        return is_same_object(one, other) ||
               (is_same_side(one, other) &&
                (one->count == other->count || one->record->item == other->record->item ||
                 is_same_subscript(one->site, other->site)));
    if (!is_same_object(one, other) || !is_same_side(one, other))
        return false;
    const double gap = excess_of(one) - excess_of(other), apart = gap < 0 ? -gap : gap;
    if (apart <= NEAR_ELEMENTS * (is_worded(one, "outside") ? (double)one->site->stride : 1))
        return true;
    /* A record has whichever work-item came first, so two may be far apart by chance. */
    return is_indexed_alike(one->site, other->site) && one->count / 2 < other->count &&
           other->count / 2 < one->count &&
           (one->record->item != other->record->item || apart < (double)one->record->extent);
}

/* How many barriers come before a site. */
static size_t phase_of(const struct manifest *manifest, const struct site *site)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->barriers.count; i++)
        count += manifest->sites.rows[manifest->barriers.rows[i].site].order < site->order;
    return count;
}

/* A barrier that is missing in two places is two mistakes. */
static bool is_same_race(const struct fault *one, const struct fault *other)
{
    const struct site *own[] = {one->site, second_race_site(one)},
                      *others[] = {other->site, second_race_site(other)};
    if (!is_same_object(one, other) ||
        phase_of(one->manifest, own[0]) != phase_of(one->manifest, others[0]) ||
        phase_of(one->manifest, own[1]) != phase_of(one->manifest, others[1]))
        return false;
    for (size_t i = 0; i < 4; i++)
        if (is_one_expression(own[i / 2], others[i % 2]))
            return true;
    return is_same_text(own[0]->place.marked, others[0]->place.marked) ||
           is_indexed_alike(own[0], others[0]);
}

static bool have_one_cause(const struct fault *one, const struct fault *other)
{
    const struct fault_message *message = one->message;
    if (!is_same_text(message->kind, other->message->kind) ||
        !is_same_text(message->key, other->message->key) ||
        !is_same_text(message->wording, other->message->wording))
        return false;
    if (is_worded(one, "outside") && is_on_null_argument(one))
        return is_same_object(one, other);
    if (is_worded(one, "outside index coordinate"))
        return is_same_overrun(one, other);
    if (is_race(one))
        return is_same_race(one, other);
    if (is_worded(one, "unset forbidden pixels"))
        return is_same_object(one, other);
    if (is_worded(one, "misaligned"))
        return is_same_object(one, other) && (is_one_expression(one->site, other->site) ||
                                              is_indexed_alike(one->site, other->site));
    /* As in `a / n + b / n`. */
    return (is_one_expression(one->site, other->site) || one->count == other->count) &&
           *one->site->operand && is_same_text(one->site->operand, other->site->operand);
}

/* A race happens at the later of its accesses, and so after a barrier between them has failed. */
static uint64_t order_of(const struct fault *fault)
{
    const struct site *second = is_race(fault) ? second_race_site(fault) : fault->site;
    return second->order > fault->site->order ? second->order : fault->site->order;
}

/* What is read too early may well be unset. */
static void put_after_races(struct sorted_fault *unset, const struct text *faults)
{
    EACH_IN (const struct sorted_fault, race, *faults)
        if (is_race(&race->fault) && is_same_object(&race->fault, &unset->fault) &&
            race->order >= unset->order)
            unset->order = race->order + 1;
}

static int by_order(const void *left, const void *right)
{
    const struct sorted_fault *a = left, *b = right;
    const uint64_t one = a->order << 32 | a->fault.record->key,
                   other = b->order << 32 | b->fault.record->key;
    return (one > other) - (one < other);
}

void find_causes(struct text *faults)
{
    EACH_IN (struct sorted_fault, one, *faults)
        one->order = order_of(&one->fault);
    EACH_IN (struct sorted_fault, one, *faults)
        if (is_worded(&one->fault, "unset"))
            put_after_races(one, faults);
    text_sort(faults, sizeof(struct sorted_fault), by_order);
    EACH_IN (struct sorted_fault, one, *faults) {
        const struct sorted_fault *earlier = (const void *)faults->bytes;
        while (earlier < one && !have_one_cause(&earlier->fault, &one->fault))
            earlier++;
        one->first = earlier < one ? earlier->first : &one->fault;
    }
}

void name_cause(json_t *finding, const struct sorted_fault *one, const struct text *faults)
{
    const struct source_place *place = &one->first->site->place;
    json_auto_t *also = json_array();
    size_t count = 0;
    finding_set(finding, "fold_key", "%s %s at %s:%u:%u: %s", one->first->message->key,
                verb_of(one->first), place->file, place->line, place->column, place->marked);
    EACH_IN (const struct sorted_fault, later, *faults)
        if (later > one && later->first == one->first && count++ < MOST_ALSO)
            json_array_append_new(also, place_json(&later->fault.site->place));
    json_object_set(finding, "also", also);
    set_integer(finding, "also_count", count);
}
