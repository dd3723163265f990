#include "layer/wording/checks.h"

/* The record is a copy, so its key finds its samples. Without any, it is one itself. */
static struct text samples_of(const struct fault *fault)
{
    const struct clsan_fault_buffer *buffer = fault->buffer;
    const struct clsan_record *records = (const void *)(buffer + 1);
    const struct clsan_range *ranges = (const void *)(records + buffer->capacity);
    const struct clsan_sample *all = (const void *)(ranges + buffer->ranges);
    const size_t room = buffer->samples;
    struct text samples = {0};
    for (size_t i = 0; i < buffer->capacity; i++)
        if (records[i].key == fault->record->key)
            text_add_bytes(&samples, all + i * room,
                           sizeof *all * (records[i].count < room ? records[i].count : room));
    if (!samples.length)
        text_add_bytes(&samples, &(struct clsan_sample){fault->record->item, fault->record->where},
                       sizeof *all);
    return samples;
}

void add_map(json_t *finding, const struct fault *fault, const struct subject *subject)
{
    const struct range *range = fault->range;
    const size_t *global = range->global, *offset = range->offset;
    const size_t first = offset[0] + global[0] * (offset[1] + global[1] * offset[2]);
    const char *array = subject->array;
    json_t *sizes = json_array(), *items = json_array(), *offsets = json_array();
    SCOPED struct text samples = samples_of(fault);
    for (size_t i = 0; i < range->dimensions && i < COUNT_OF(range->global); i++)
        json_array_append_new(sizes, json_integer((json_int_t)global[i]));
    for (size_t i = 0; i < samples.length / sizeof(struct clsan_sample); i++) {
        const struct clsan_sample *sample = (const struct clsan_sample *)samples.bytes + i;
        json_array_append_new(items, json_integer((json_int_t)(sample->item - first)));
        json_array_append_new(offsets, json_integer((json_int_t)sample->where + subject->start));
    }
    json_t *map = json_pack("{so so}", "range", sizes, "items", items);
    if (subject->size)
        json_object_update_new(map,
                               json_pack("{so sI ss sO}", "object",
                                         json_textf(array ? "`%s`" : "%s",
                                                    array ? array : text_string(&subject->name)),
                                         "size", (json_int_t)subject->size, "unit",
                                         array ? "element" : "byte", "offsets", offsets));
    json_object_set_new(finding, "map", map);
    json_decref(offsets);
}
