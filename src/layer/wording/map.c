#include "layer/wording/checks.h"

void add_map(json_t *finding, const struct fault *fault, const struct subject *subject)
{
    const struct clsan_fault_buffer *buffer = fault->buffer;
    const struct clsan_record *records = (const void *)(buffer + 1), *record = fault->record;
    const struct clsan_range *ranges = (const void *)(records + buffer->capacity);
    const struct clsan_sample *samples = (const void *)(ranges + buffer->ranges);
    const size_t count = record->count < buffer->samples ? record->count : buffer->samples;
    const size_t *global = fault->range->global, *offset = fault->range->offset;
    const size_t first = offset[0] + global[0] * (offset[1] + global[1] * offset[2]);
    const char *array = subject->array;
    json_t *sizes = json_array(), *items = json_array(), *offsets = json_array();
    for (size_t i = 0; i < fault->range->dimensions && i < 3; i++)
        json_array_append_new(sizes, json_integer((json_int_t)global[i]));
    /* Without any samples, the record is one itself. */
    for (size_t i = 0; i < count + !count; i++) {
        const struct clsan_sample sample =
            count ? samples[(size_t)(record - records) * buffer->samples + i]
                  : (struct clsan_sample){record->item, record->where};
        json_array_append_new(items, json_integer((json_int_t)(sample.item - first)));
        json_array_append_new(offsets, json_integer((json_int_t)sample.where + subject->start));
    }
    json_t *map = json_pack("{so so}", "range", sizes, "items", items);
    json_t *object = array ? json_textf("`%s`", array) : json_text(span_of(&subject->name));
    json_auto_t *inside =
        json_pack("{so sI ss so}", "object", object, "size", (json_int_t)subject->size, "unit",
                  array ? "element" : "byte", "offsets", offsets);
    if (subject->size)
        json_object_update(map, inside);
    json_object_set_new(finding, "map", map);
}
