/* Two accesses with no order between them. */
#include "layer/wording/wording.h"

/* CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, as the rewriter reads them. */
enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2 };

static const char *act_of(const json_t *site)
{
    const json_int_t how = integer_at(site, "how"), mode = integer_at(site, "mode");
    if (how & CLSAN_ASYNC)
        return mode == CLSAN_READ ? "copies from" : "copies to";
    if (!(how & (CLSAN_PLAIN | CLSAN_SEEDS)))
        return mode == CLSAN_READ ? "atomically reads" : "atomically changes";
    return mode == CLSAN_READ ? "reads" : mode == CLSAN_WRITE ? "writes" : "updates";
}

/* The other work-item's number, folded as a record's own is. */
static size_t other_item(const struct fault *fault)
{
    const struct range *range = &fault->launch->plan.range;
    const cl_ulong shape = fault->record->base;
    const size_t size[] = {shape & 0xffff, shape >> 16 & 0xffff, shape >> 32 & 0xffff},
                 items = size[0] * size[1] * size[2];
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

static void name_actor(struct text *out, const struct fault *fault, const json_t *site,
                       bool is_recorder)
{
    const cl_ulong facts = fault->record->extent;
    if (integer_at(site, "how") & CLSAN_ASYNC) {
        text_add(out, "an asynchronous copy");
    } else if (is_recorder || facts & CLSAN_RACE_RANK_KNOWN) {
        text_add(out, "work-item ");
        add_ids(out, &fault->launch->plan.range,
                is_recorder ? fault->record->item : other_item(fault));
    } else {
        text_add(out, facts & CLSAN_RACE_ACROSS_GROUPS ? "a work-item of another group"
                                                       : "another work-item of the group");
    }
}

/* Says why the kernel's barriers did not help, and what would. */
static void advise(json_t *finding, const struct fault *fault, const json_t *other)
{
    const bool in_local = fault->record->extent & CLSAN_RACE_IN_LOCAL;
    const char *fence = in_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    const json_t *barriers = json_object_get(fault->launch->plan.twin->described, "barriers"),
                 *barrier;
    const bool is_update =
        json_equal(fault->site, other) && integer_at(other, "mode") == (CLSAN_READ | CLSAN_WRITE);
    size_t index, lacking = 0;
    if (fault->record->extent & CLSAN_RACE_ACROSS_GROUPS) {
        finding_add_note(
            finding, NULL, "they are in different work-groups%s",
            json_array_size(barriers) ? ", and a barrier orders only the work-items of one" : "");
        finding_set(
            finding, "hint", "%s",
            is_update
                ? "give each element to one work-item, sum in a second kernel, or use an atomic"
                : "give each work-item elements of its own, or split the kernel in two: only a "
                  "launch's end orders all groups");
        return;
    }
    if ((integer_at(fault->site, "how") | integer_at(other, "how")) & CLSAN_ASYNC) {
        finding_set(finding, "hint",
                    "put a barrier before the copy starts, and call wait_group_events before its "
                    "memory is used again");
        return;
    }
    json_array_foreach (barriers, index, barrier) {
        if (integer_at(barrier, "fences") & (in_local ? LOCAL_FENCE : GLOBAL_FENCE) || lacking++)
            continue;
        json_t *site = twin_site(fault->launch->plan.twin, (unsigned)integer_at(barrier, "site"));
        finding_add_note(finding, NULL,
                         "the barrier at line %lld does not order %s memory: it lacks %s",
                         integer_at(site, "line"), in_local ? "local" : "global", fence);
        json_decref(site);
    }
    if (json_array_size(barriers) > lacking)
        finding_add_note(finding, NULL,
                         "no barrier with %s runs between the two; in a loop, the last access of "
                         "one round meets the first of the next",
                         fence);
    if (json_equal(fault->site, other))
        finding_set(finding, "hint", "%s",
                    is_update
                        ? "give each element to one work-item, sum by a reduction, or use an atomic"
                        : "let one work-item write it, or give each an element of its own");
    else
        finding_set(
            finding, "hint",
            "put barrier(%s) between them; work-items need not run in step, even in one warp",
            fence);
}

static void excuse(json_t *finding, unsigned kind)
{
    if (kind == CLSAN_SAME_VALUE)
        finding_set(finding, "hint",
                    "both store the same value, which works on known devices; one writer, or an "
                    "atomic, makes it certain");
    else if (kind == CLSAN_SEEDING)
        finding_set(
            finding, "hint",
            "the loop round the read makes up for a stale value; an atomic read makes it certain");
    else
        finding_set(finding, "hint",
                    "the kernel's atomics and fences may order the two, which clsan cannot follow; "
                    "check that they do");
}

json_t *describe_race(const struct fault *fault, const struct subject *subject)
{
    const cl_ulong facts = fault->record->extent;
    json_t *other = watched_site(fault->launch->plan.twin,
                                 facts >> CLSAN_RACE_SITE_SHIFT & (CLSAN_MOST_WATCHED - 1));
    const struct launch_argument *bound = subject->bound;
    const long long offset = (long long)fault->record->where +
                             (bound ? (long long)race_shadow_start(&fault->launch->shadows, bound) -
                                          (long long)bound->place
                                    : 0);
    const long long stride = integer_at(fault->site, "stride");
    const bool is_other_known = facts & CLSAN_RACE_SITE_KNOWN,
               is_own = facts & CLSAN_RACE_OWN_SITE || !is_other_known;
    struct text first = {0}, second = {0};
    name_actor(&first, fault, fault->site, is_own);
    name_actor(&second, fault, is_other_known ? other : NULL, !is_own);
    json_t *finding = kernel_error(
        fault, "data-race", "races on %s: %s %s %s %lld, and %s %s it%s",
        text_string(&subject->name), text_string(&first), act_of(fault->site),
        stride ? "element" : "byte", stride ? offset / stride : offset, text_string(&second),
        is_other_known ? act_of(other) : "touches",
        fault->kind == CLSAN_SAME_VALUE ? " with the same value" : " with no order between them");
    finding_add_source(finding, fault->site, "%s %s", text_string(&first), act_of(fault->site));
    if (is_other_known)
        finding_add_source(finding, other, "%s %s", text_string(&second), act_of(other));
    if (fault->kind == CLSAN_RACE) {
        advise(finding, fault, other);
    } else {
        finding_set(finding, "severity", "%s", severity_name(SEVERITY_NOTE));
        excuse(finding, fault->kind);
    }
    json_decref(other);
    text_free(&first);
    text_free(&second);
    return finding;
}
