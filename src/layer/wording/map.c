/* Which work-items had a fault, and where in its object: the "map" of docs/reports.md. */
#include "layer/wording/wording.h"

/* The record is a copy, so its key finds its samples. Without any, it is one itself. */
static struct text samples_of(const struct fault *fault)
{
    const struct fault_buffer *report = fault->launch->faults;
    const struct clsan_record *records = fault_records(report);
    const struct clsan_range *ranges = (const void *)(records + report->seen->capacity);
    const struct clsan_sample *all = (const void *)(ranges + report->seen->ranges);
    const size_t room = report->seen->samples;
    struct text samples = {0};
    for (size_t i = 0; i < report->seen->capacity; i++)
        if (records[i].key == fault->record->key)
            text_add_bytes(&samples, all + i * room,
                           sizeof *all * (records[i].count < room ? records[i].count : room));
    if (!samples.length)
        text_add_bytes(&samples, &(struct clsan_sample){fault->record->item, fault->record->where},
                       sizeof *all);
    return samples;
}

/* 0 where a record's `where` is no place in an object. */
static json_int_t size_of_object(const struct fault *fault, const struct subject *subject)
{
    if (fault->kind == CLSAN_OUTSIDE || fault->kind == CLSAN_MISALIGNED)
        return (json_int_t)(fault->record->extent & CLSAN_LARGEST_SIZE);
    return (fault->kind == CLSAN_FORBIDDEN || fault->kind >= CLSAN_RACE) && subject->bound
               ? (json_int_t)subject->bound->facts.size
               : 0;
}

void add_map(json_t *finding, const struct fault *fault, const struct subject *subject)
{
    const struct range *range = &fault->launch->plan.range;
    const size_t *global = range->global, *offset = range->offset;
    const size_t first = offset[0] + global[0] * (offset[1] + global[1] * offset[2]);
    const json_int_t size = size_of_object(fault, subject);
    const size_t skipped =
        fault->kind >= CLSAN_RACE && size
            ? race_shadow_start(&fault->launch->shadows, subject->bound) - subject->bound->place
            : 0;
    const char *array = fault->kind == CLSAN_OUTSIDE ? string_at(fault->site, "array") : "";
    json_t *sizes = json_array(), *items = json_array(), *offsets = json_array();
    struct text samples = samples_of(fault);
    for (size_t i = 0; i < range->dimensions && i < COUNT_OF(range->global); i++)
        json_array_append_new(sizes, json_integer((json_int_t)global[i]));
    for (size_t i = 0; i < samples.length / sizeof(struct clsan_sample); i++) {
        const struct clsan_sample *sample = (const struct clsan_sample *)samples.bytes + i;
        json_array_append_new(items, json_integer((json_int_t)(sample->item - first)));
        json_array_append_new(offsets,
                              json_integer((json_int_t)sample->where + (json_int_t)skipped));
    }
    json_t *map = json_pack("{so so}", "range", sizes, "items", items);
    if (size)
        json_object_update_new(
            map, json_pack("{so sI ss sO}", "object",
                           json_textf(*array ? "`%s`" : "%s",
                                      *array ? array : text_string(&subject->name)),
                           "size", size, "unit", *array ? "element" : "byte", "offsets", offsets));
    json_object_set_new(finding, "map", map);
    json_decref(offsets);
    text_free(&samples);
}
