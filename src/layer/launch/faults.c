#include "layer/launch/faults.h"

#include "layer/tracing/marks.h"
#include "layer/wording/wording.h"

/* All but the site and the message. */
static struct fault fault_in(const struct launch *launch, const struct clsan_record *record)
{
    const struct plan *plan = &launch->plan;
    const size_t index = (record->object & CLSAN_OBJECT_MASK) - (size_t)CLSAN_FIRST_ARGUMENT;
    struct fault fault = {.manifest = &plan->twin->manifest,
                          .kernel = launch_name(launch),
                          .range = &plan->range,
                          .buffer = launch->faults->seen,
                          .record = record};
    const struct parameter *parameter = manifest_parameter(fault.manifest, plan->signature, index);
    if (parameter && index < plan->kernel->count) {
        const struct launch_argument *given = &plan->arguments[index];
        fault.argument = (struct faulty_argument){
            parameter,
            given->memory,
            given->allocation,
            given->facts,
            given->word,
            (int64_t)race_shadow_start(&launch->shadows, given) - (int64_t)given->place};
    }
    return fault;
}

/* Some checks are made for another group's sake, and are not told. */
static void tell(struct launch *launch, const struct clsan_record *record, unsigned long long count)
{
    struct fault fault = fault_in(launch, record);
    if (!count || !identify_fault(&fault) ||
        (fault.message->group && !(fault.message->group & session->settings.checks)))
        return;
    if (strcmp(fault.message->kind, "unchecked") == 0) {
        json_auto_t *place = place_json(&fault.site->place);
        note_unchecked(launch, place, "%s", fault.message->text);
        return;
    }
    json_t *finding = describe_fault(&fault);
    if (finding) {
        set_integer(finding, "count", count);
        mark_occurrence(finding, &fault);
        hold_finding(launch, finding);
    }
}

static unsigned long long count_of(const struct clsan_record *record)
{
    return record->count | (unsigned long long)record->count_high << 32;
}

struct sorted {
    uint64_t order;
    unsigned index;
};

static int by_order(const void *left, const void *right)
{
    const struct sorted *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

/* In the order of evaluation, so that a cause comes before its symptom. */
void tell_faults(struct launch *launch)
{
    const struct clsan_fault_buffer *seen = launch->faults->seen;
    const struct clsan_record *records = fault_records(launch->faults);
    SCOPED struct text found = {0};
    for (unsigned i = 0; i < seen->capacity; i++) {
        if (!records[i].key)
            continue;
        struct fault fault = fault_in(launch, &records[i]);
        const uint64_t order = identify_fault(&fault) ? fault.site->order : 0;
        text_add_bytes(&found, &(struct sorted){order << 32 | records[i].key, i},
                       sizeof(struct sorted));
    }
    text_sort(&found, sizeof(struct sorted), by_order);
    EACH_IN (const struct sorted, one, found) {
        const unsigned long long told = launch->told ? launch->told[one->index] : 0;
        tell(launch, &records[one->index], count_of(&records[one->index]) - (told ? told - 1 : 0));
    }
    send_held_findings(launch, true);
    if (seen->overflowed || found.failed)
        note_unchecked(launch, NULL,
                       "has faults at more than the %u places that one launch can report",
                       seen->capacity);
    if (seen->lost_count)
        note_unchecked(launch, NULL,
                       "is not checked for races or unset values to its end: it passes more "
                       "barriers than its shadows can count");
}

void tell_faults_so_far(struct launch *launch)
{
    const unsigned capacity = launch->faults->seen->capacity;
    for (unsigned i = 0; i < capacity; i++) {
        const struct clsan_record record =
            ((volatile struct clsan_record *)fault_records(launch->faults))[i];
        if (!record.key ||
            (!launch->told && !(launch->told = calloc(capacity, sizeof *launch->told))))
            continue;
        if (!launch->told[i]) {
            launch->told[i] = 1;
        } else if (count_of(&record) >= launch->told[i]) {
            tell(launch, &fault_records(launch->faults)[i],
                 count_of(&record) + 1 - launch->told[i]);
            launch->told[i] = count_of(&record) + 1;
        }
    }
    send_held_findings(launch, false);
}

void add_longest_loop(json_t *finding, const struct launch *launch)
{
    struct fault longest = {0};
    for (unsigned i = 0; launch->faults && i < launch->faults->seen->capacity; i++) {
        struct fault fault = fault_in(launch, &fault_records(launch->faults)[i]);
        if (fault.record->key && identify_fault(&fault) &&
            strcmp(fault.message->kind, "kernel-hang") == 0 &&
            (!longest.record || fault.record->where > longest.record->where))
            longest = fault;
    }
    if (!longest.record)
        return;
    add_site_source(finding, longest.site, "this loop had gone round %llu times",
                    (unsigned long long)longest.record->where);
    name_item(finding, longest.range, longest.record->item);
    mark_occurrence(finding, &longest);
}
