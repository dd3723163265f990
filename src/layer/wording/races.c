/* Two accesses with no order between them. */
#include "layer/wording/hints.h"

static const char *act_of(const struct site *site)
{
    const unsigned how = site->detail, mode = site->mode;
    if (how & CLSAN_ASYNC)
        return mode == CLSAN_READ ? "copies from" : "copies to";
    if (!(how & (CLSAN_PLAIN | CLSAN_SEEDS)))
        return mode == CLSAN_READ ? "atomically reads" : "atomically changes";
    return mode == CLSAN_READ ? "reads" : mode == CLSAN_WRITE ? "writes" : "updates";
}

/* The record has the size of the work-group, which the driver may have chosen. */
static void take_group_size(const struct fault *fault, size_t size[3])
{
    for (int i = 0; i < 3; i++)
        size[i] = fault->record->base >> 16 * i & 0xffff;
}

/* The other work-item's number, folded as a record's own is. */
static size_t other_item(const struct fault *fault)
{
    const struct range *range = fault->range;
    size_t size[3];
    take_group_size(fault, size);
    const size_t items = size[0] * size[1] * size[2];
    const size_t rank = (uint32_t)fault->record->extent;
    size_t own[3], ids[3], local = items ? rank % items : 0, group = items ? rank / items : 0;
    unfold_item(range, fault->record->item, own);
    for (int i = 0; i < 3; i++) {
        const size_t length = size[i] ? size[i] : 1,
                     groups = (range->global[i] + length - 1) / length;
        const size_t start = fault->record->extent & CLSAN_RACE_IN_LOCAL
                                 ? (own[i] - range->offset[i]) / length
                                 : group % groups;
        ids[i] = range->offset[i] + start * length + local % length;
        local /= length;
        group /= groups;
    }
    return ids[0] + range->global[0] * (ids[1] + range->global[1] * ids[2]);
}

static void name_actor(struct text *out, const struct fault *fault, const struct site *site,
                       bool is_recorder)
{
    const cl_ulong facts = fault->record->extent;
    if (site && site->detail & CLSAN_ASYNC) {
        text_add(out, "an asynchronous copy");
    } else if (is_recorder || facts & CLSAN_RACE_RANK_KNOWN) {
        text_add(out, "work-item ");
        add_ids(out, fault->range, is_recorder ? fault->record->item : other_item(fault));
    } else {
        text_add(out, facts & CLSAN_RACE_IN_ANY_GROUP    ? "another work-item"
                      : facts & CLSAN_RACE_ACROSS_GROUPS ? "a work-item of another group"
                                                         : "another work-item of the group");
    }
}

/* One place may have several sites, as in a macro. */
static bool is_same(const struct site *one, const struct site *other)
{
    return one->place.line == other->place.line && one->place.column == other->place.column &&
           one->detail == other->detail && strcmp(one->place.file, other->place.file) == 0 &&
           strcmp(one->place.marked, other->place.marked) == 0;
}

/* Says why the kernel's barriers did not help, and what would. */
static void advise(json_t *finding, const struct fault *fault, const struct site *other)
{
    static const char lost_updates[] = "both read the element, change it and write it back, so one "
                                       "change can be lost; use an atomic, or a reduction";
    const bool in_local = fault->record->extent & CLSAN_RACE_IN_LOCAL;
    const char *fence = in_local                     ? "CLK_LOCAL_MEM_FENCE"
                        : fault->argument.facts.axes ? "CLK_IMAGE_MEM_FENCE"
                                                     : "CLK_GLOBAL_MEM_FENCE";
    const struct manifest *manifest = fault->manifest;
    const bool is_update = is_same(fault->site, other) && other->mode == (CLSAN_READ | CLSAN_WRITE);
    size_t lacking = 0;
    if (fault->record->extent & CLSAN_RACE_ACROSS_GROUPS &&
        (fault->site->detail | other->detail) & CLSAN_NARROW) {
        finding_set(
            finding, "hint",
            "they are in different work-groups, and an atomic is one only within its scope; "
            "give it memory_scope_device");
        return;
    }
    if (fault->record->extent & CLSAN_RACE_ACROSS_GROUPS) {
        finding_add_note(
            finding, NULL, "they are in different work-groups%s",
            manifest->barriers.count ? ", and a barrier orders only the work-items of one" : "");
        if (is_update)
            finding_set(finding, "hint", "%s", lost_updates);
        return;
    }
    if ((fault->site->detail | other->detail) & CLSAN_ASYNC) {
        finding_set(finding, "hint",
                    "put a barrier before the copy starts, and call wait_group_events before its "
                    "memory is used again");
        return;
    }
    for (size_t i = 0; i < manifest->barriers.count; i++) {
        const struct barrier *barrier = &manifest->barriers.rows[i];
        if (!(barrier->fences & (in_local ? FENCE_LOCAL : FENCE_GLOBAL)) && !lacking++)
            finding_add_note(finding, NULL,
                             "the barrier at line %u does not order %s memory: it lacks %s",
                             manifest->sites.rows[barrier->site].place.line,
                             in_local ? "local" : "global", fence);
    }
    if (manifest->barriers.count > lacking)
        finding_add_note(finding, NULL,
                         "no barrier with %s runs between the two; in a loop, the last access of "
                         "one round meets the first of the next",
                         fence);
    if (is_update)
        finding_set(finding, "hint", "%s", lost_updates);
    else if (!is_same(fault->site, other))
        finding_set(
            finding, "hint",
            "put barrier(%s) between them; work-items need not run in step, even in one warp",
            fence);
}

static void name_place(struct text *out, const struct fault *fault, long long offset)
{
    const struct memory_facts *facts = &fault->argument.facts;
    const long long stride = fault->site->stride;
    if (!facts->axes) {
        text_format(out, "%s %lld", stride ? "element" : "byte", stride ? offset / stride : offset);
        return;
    }
    size_t rest = (size_t)offset / facts->pixel_size;
    for (unsigned i = 0; i < facts->axes; rest /= facts->lengths[i++])
        text_format(out, "%s%zu", i ? ", " : "texel (", rest % facts->lengths[i]);
    text_add(out, ")");
}

const struct site *second_race_site(const struct fault *fault)
{
    const struct twin_facts *twin = &fault->manifest->facts;
    const uint64_t number =
        fault->record->extent >> CLSAN_RACE_SITE_SHIFT & (CLSAN_MOST_RACE_SITES - 1);
    return number < twin->race_site_count
               ? &fault->manifest->sites.rows[twin->first_race_site + number]
               : fault->site;
}

void judge_hand_off(struct fault *fault)
{
    const cl_ulong facts = fault->record->extent;
    const struct site *earlier =
        facts & CLSAN_RACE_OWN_SITE ? second_race_site(fault) : fault->site;
    const struct fault_message *messages = &fault->manifest->messages.rows[fault->site->messages];
    if (fault->message == &messages[CLSAN_AFTER_ACQUIRE] && facts & CLSAN_RACE_SITE_KNOWN &&
        !(earlier->detail & CLSAN_AWAITED))
        fault->message = &messages[CLSAN_RACE];
}

/* Two writes with such indices would not meet if the indices were right. Between a write and a
 * read it is more likely a barrier that is missing. */
static bool blame_index(json_t *finding, const struct fault *fault, const struct subject *subject,
                        long long offset)
{
    const uint64_t known = CLSAN_RACE_SITE_KNOWN | CLSAN_RACE_RANK_KNOWN;
    const struct site *site = fault->site, *other = second_race_site(fault);
    const struct named_object *variable = subject->variable;
    if ((fault->record->extent & known) != known || !(site->mode & other->mode & CLSAN_WRITE) ||
        (site->detail | other->detail) & (CLSAN_ASYNC | CLSAN_NARROW) ||
        !is_indexed_alike(site, other) || site->stride <= 0 || fault->argument.facts.axes)
        return false;
    const uint64_t size = variable ? variable->size : fault->argument.word & CLSAN_LARGEST_SIZE;
    const struct indexing access = {
        text_string(&subject->name), offset / site->stride, 1, (long long)size / site->stride,
        .is_shared_by_group = fault->record->extent & CLSAN_RACE_IN_LOCAL};
    size_t group[3];
    take_group_size(fault, group);
    return hint_at_collision(finding, fault, &access,
                             (size_t[]){fault->record->item, other_item(fault)}, group,
                             variable ? (long long)variable->row / site->stride : 0);
}

json_t *describe_race(const struct fault *fault, struct subject *subject)
{
    const cl_ulong facts = fault->record->extent;
    const struct site *other = second_race_site(fault);
    subject->size = fault->argument.facts.axes ? 0 : (int64_t)fault->argument.facts.size;
    subject->start = fault->argument.race_shadow_start;
    /* The record has no address by which to find an SVM allocation. */
    subject->is_named = (fault->record->object & CLSAN_OBJECT_MASK) != CLSAN_SVM;
    const long long offset = (long long)fault->record->where + subject->start;
    const bool is_other_known = facts & CLSAN_RACE_SITE_KNOWN,
               is_own = facts & CLSAN_RACE_OWN_SITE || !is_other_known;
    SCOPED struct text first = {0}, second = {0}, place = {0};
    name_actor(&first, fault, fault->site, is_own);
    name_actor(&second, fault, is_other_known ? other : NULL, !is_own);
    name_place(&place, fault, offset);
    json_t *finding = kernel_finding(
        fault, "races on %s: %s %s %s, and %s %s it %s", text_string(&subject->name),
        text_string(&first), act_of(fault->site), text_string(&place), text_string(&second),
        is_other_known ? act_of(other) : "touches", fault->message->text);
    add_site_source(finding, fault->site, "%s %s", text_string(&first), act_of(fault->site));
    if (is_other_known)
        add_site_source(finding, other, "%s %s", text_string(&second), act_of(other));
    if (blame_index(finding, fault, subject, offset))
        return finding;
    if (*fault->message->hint)
        finding_set(finding, "hint", "%s", fault->message->hint);
    else if (!(facts & CLSAN_RACE_IN_ANY_GROUP))
        advise(finding, fault, other);
    return finding;
}
