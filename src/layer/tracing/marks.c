#include "layer/tracing/marks.h"

#include "layer/wording/checks.h"
#include "protocol/stacks.h"

static void mark_index(json_t *mark, const struct fault *fault)
{
    const struct clsan_record *record = fault->record;
    const char *wording = fault->message->wording;
    const int64_t where = (int64_t)record->where,
                  stride = strcmp(wording, "index") == 0 ? 1 : fault->site->stride;
    const uint32_t bits = record->where >> 32;
    float coordinate;
    memcpy(&coordinate, &bits, sizeof coordinate);
    if (word_in(wording, "outside index") && stride > 0 && record->extent) {
        set_integer(mark, "index", where / stride - (where % stride < 0));
        set_integer(mark, "length", (int64_t)(record->extent & CLSAN_LARGEST_SIZE) / stride);
    } else if (strcmp(wording, "coordinate") == 0 && coordinate > INT32_MIN &&
               coordinate < (float)INT32_MAX) {
        set_integer(mark, "index", coordinate);
        set_integer(mark, "length", record->extent);
    }
}

/* Of a race's two sites, the one that the record's work-item was at. */
static const struct site *own_site(const struct fault *fault)
{
    const uint64_t facts = fault->record->extent;
    return is_race(fault) && facts & CLSAN_RACE_SITE_KNOWN && !(facts & CLSAN_RACE_OWN_SITE)
               ? second_race_site(fault)
               : fault->site;
}

void mark_occurrence(json_t *finding, const struct fault *fault)
{
    const struct site *site = own_site(fault);
    const char *wording = fault->message->wording;
    const unsigned object = fault->record->object & CLSAN_OBJECT_MASK;
    size_t ids[3];
    if (site->function >= fault->manifest->functions.count)
        return;
    unfold_item(fault->range, fault->record->item, ids);
    json_t *frames = json_array();
    add_frames(frames, fault->manifest, site->function, &site->place);
    json_t *mark = json_pack("{s[III] ss si si sI so}", "item", (json_int_t)ids[0],
                             (json_int_t)ids[1], (json_int_t)ids[2], "kind", fault->message->kind,
                             "line", site->place.line, "node", site->node, "nodes",
                             (json_int_t)fault->manifest->facts.node_count, "frames", frames);
    if (is_race(fault) || strcmp(fault->message->kind, "uninitialized-read") == 0)
        set_flag(mark, "is_any_visit");
    else if (*wording ? object != CLSAN_LOST : site->value_types[0] != VALUE_NONE)
        set_integer(mark, "where", fault->record->where);
    if (is_race(fault))
        set_flag(mark, "is_race");
    if (is_race(fault) && object != CLSAN_SVM)
        set_integer(mark, "offset",
                    (int64_t)fault->record->where + fault->argument.race_shadow_start);
    mark_index(mark, fault);
    json_object_set_new(finding, "occurrence", mark);
    json_object_set_new(finding, "kernel_stack",
                        only_stack_of(fault->manifest, fault->kernel, site));
}
