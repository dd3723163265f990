/* Barriers that only some reach, and loops that do not end. */
#include "layer/wording/wording.h"

json_t *describe_divergence(const struct fault *fault)
{
    json_t *missed = twin_site(fault->launch->plan.twin, (unsigned)fault->record->where);
    const json_t *branch = fault->site;
    const char *call = string_at(missed, "what"), *way = string_at(branch, "what");
    json_t *finding = kernel_error(
        fault, "barrier-divergence",
        "reaches `%s` with only some work-items of a group; the others left by the %s at line %lld",
        call, way, integer_at(branch, "line"));
    finding_add_source(finding, branch, "some go another way here");
    finding_add_source(finding, missed, "while the others wait here");
    finding_set(finding, "hint", "all of a group must make each call of `%s`, or none; %s", call,
                strcmp(way, "return") == 0
                    ? "in place of returning, guard the accesses with the test"
                    : "branch on a value that the whole group shares, and guard the accesses with "
                      "the rest");
    json_decref(missed);
    return finding;
}

void add_longest_loop(json_t *finding, const struct launch *launch)
{
    const struct clsan_record *longest = NULL;
    for (unsigned i = 0; launch->faults && i < launch->faults->seen->capacity; i++) {
        const struct clsan_record *record = &fault_records(launch->faults)[i];
        if (record->key && (record->key - 1) % CLSAN_FAULT_KINDS == CLSAN_STOPPED &&
            (!longest || record->where > longest->where))
            longest = record;
    }
    if (!longest)
        return;
    json_t *site = twin_site(launch->plan.twin, (longest->key - 1) / CLSAN_FAULT_KINDS);
    finding_add_source(finding, site, "this loop had gone round %lu times", longest->where);
    name_item(finding, &launch->plan.range, longest->item);
    json_decref(site);
}
