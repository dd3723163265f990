#include "layer/launch/faults.h"

#include "layer/wording/wording.h"

#include <stdlib.h>

/* Some checks are made for another group's sake. */
static bool is_wanted(const struct launch *launch, unsigned kind)
{
    const struct clsan_fault_buffer *seen = launch->faults->seen;
    if (kind >= CLSAN_RACE)
        return session->settings.checks & GROUP_RACE;
    if (kind == CLSAN_UNSET_USE)
        return !seen->lost_count && !seen->spoiled && !seen->stop;
    return kind > CLSAN_UNSET_USE ? kind != CLSAN_STOPPED : session->settings.checks & GROUP_BOUNDS;
}

static void tell(struct launch *launch, const struct clsan_record *record, unsigned long long count)
{
    const unsigned number = (record->key - 1) / CLSAN_FAULT_KINDS,
                   kind = (record->key - 1) % CLSAN_FAULT_KINDS;
    if (!is_wanted(launch, kind))
        return;
    json_t *site = kind >= CLSAN_RACE ? watched_site(launch->plan.twin, number)
                                      : twin_site(launch->plan.twin, number);
    const struct fault fault = {launch, record, site, kind};
    if (fault.kind == CLSAN_UNKNOWN_TARGET) {
        note_unchecked(launch, site,
                       "follows a pointer into memory whose size clsan does not know");
        launch->is_partial = true;
    } else {
        json_t *finding = describe_fault(&fault);
        json_object_set_new(finding, "count", json_integer((json_int_t)count));
        session_send(finding);
    }
    json_decref(site);
}

static unsigned long long count_of(const struct clsan_record *record)
{
    return record->count | (unsigned long long)record->count_high << 32;
}

static int by_key(const void *left, const void *right)
{
    const struct clsan_record *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Sites are numbered in the order of evaluation, so a cause comes before its symptom. */
void tell_faults(struct launch *launch)
{
    struct text found = {0};
    for (unsigned i = 0; i < launch->faults->seen->capacity; i++) {
        if (!fault_records(launch->faults)[i].key)
            continue;
        struct clsan_record record = fault_records(launch->faults)[i];
        const unsigned long long count =
            count_of(&record) - (launch->told && launch->told[i] ? launch->told[i] - 1 : 0);
        record.count = (unsigned)count;
        record.count_high = count >> 32;
        if (count)
            text_add_bytes(&found, &record, sizeof record);
    }
    struct clsan_record *records = (struct clsan_record *)found.bytes;
    const size_t count = found.length / sizeof *records;
    if (count)
        qsort(records, count, sizeof *records, by_key);
    for (size_t i = 0; i < count; i++)
        tell(launch, &records[i], count_of(&records[i]));
    if (launch->faults->seen->overflowed || found.failed) {
        note_unchecked(launch, NULL,
                       "has faults at more than the %u places that one launch can report",
                       launch->faults->seen->capacity);
        launch->is_partial = true;
    }
    if (launch->faults->seen->lost_count) {
        note_unchecked(launch, NULL,
                       "is not checked for races or unset values to its end: it passes more "
                       "barriers than its shadows can count");
        launch->is_partial = true;
    }
    text_free(&found);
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
            tell(launch, &record, count_of(&record) + 1 - launch->told[i]);
            launch->told[i] = count_of(&record) + 1;
        }
    }
}
