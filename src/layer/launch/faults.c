#include "layer/launch/faults.h"

#include "layer/shadows/init_copies.h"
#include "layer/tracing/marks.h"
#include "layer/wording/causes.h"

static size_t argument_of(const struct clsan_record *record)
{
    return (record->object & CLSAN_OBJECT_MASK) - (size_t)CLSAN_FIRST_ARGUMENT;
}

/* All but the site and the message. */
static struct fault fault_in(const struct launch *launch, const struct clsan_record *record)
{
    const struct plan *plan = &launch->plan;
    const size_t index = argument_of(record);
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
            (int64_t)race_shadow_start(&launch->shadows, given) - (int64_t)given->place,
            bytes_of(given, given->footprint.read)};
    }
    return fault;
}

static unsigned long long count_of(const struct clsan_record *record)
{
    return record->count | (unsigned long long)record->count_high << 32;
}

/* Some checks are made for another group's sake, and are not told. */
static void add_fault(struct text *faults, struct launch *launch, size_t index)
{
    const struct clsan_record record =
        ((volatile struct clsan_record *)fault_records(launch->faults))[index];
    struct fault fault = fault_in(launch, &fault_records(launch->faults)[index]);
    fault.count = count_of(&record);
    if (fault.count && identify_fault(&fault) &&
        (!fault.message->group || fault.message->group & session->settings.checks))
        text_add_bytes(faults, &(struct sorted_fault){.fault = fault}, sizeof(struct sorted_fault));
}

/* How much of a fault's count is new. From here on it is not. */
static unsigned long long take_count(struct launch *launch, const struct fault *fault)
{
    if (!launch->told)
        return fault->count;
    unsigned long long *told = &launch->told[fault->record - fault_records(launch->faults)];
    const unsigned long long before = *told ? *told - 1 : 0;
    if (fault->count <= before)
        return 0;
    *told = fault->count + 1;
    return fault->count - before;
}

static void note_copy(const struct launch *launch, const struct fault *fault)
{
    const size_t index = argument_of(fault->record);
    if (!fault->argument.parameter || !launch->shadows.arguments[index].copied_into)
        return;
    const struct launch_argument *argument = &launch->plan.arguments[index];
    json_t *copy = places_of_unset_copy(fault);
    set_integer(copy, "origin", launch->stack.origin);
    note_unset_copy(launch->shadows.arguments[index].copied_into,
                    bytes_of(argument, argument->footprint.written), copy);
}

static void tell(struct launch *launch, struct text *faults)
{
    find_causes(faults);
    EACH_IN (const struct sorted_fault, one, *faults) {
        const struct fault *fault = &one->fault;
        const unsigned long long count = take_count(launch, fault);
        json_t *finding = NULL;
        if (count && strcmp(fault->message->kind, "unchecked") == 0) {
            json_auto_t *place = place_json(&fault->site->place);
            note_unchecked(launch, place, "%s", fault->message->text);
        } else if (count && strcmp(fault->message->kind, "unset-copy") == 0) {
            note_copy(launch, fault);
        } else if (count && (finding = describe_fault(fault))) {
            set_integer(finding, "count", count);
            name_cause(finding, one, faults);
            if (count_if_repeat(finding, &launch->stack)) {
                json_decref(finding);
                continue;
            }
            mark_occurrence(finding, fault);
            hold_finding(launch, finding);
        }
    }
}

void tell_faults(struct launch *launch)
{
    const struct clsan_fault_buffer *seen = launch->faults->seen;
    SCOPED struct text found = {0};
    for (unsigned i = 0; i < seen->capacity; i++)
        if (fault_records(launch->faults)[i].key)
            add_fault(&found, launch, i);
    tell(launch, &found);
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
    SCOPED struct text found = {0};
    for (unsigned i = 0; i < capacity; i++) {
        if (!((volatile struct clsan_record *)fault_records(launch->faults))[i].key ||
            (!launch->told && !(launch->told = calloc(capacity, sizeof *launch->told))))
            continue;
        if (launch->told[i])
            add_fault(&found, launch, i);
        else
            launch->told[i] = 1;
    }
    tell(launch, &found);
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
