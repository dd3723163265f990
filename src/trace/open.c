/* Turns a log into a trace: it puts the events in order, and gives each its frame and its object.
 */
#include "device/records.h"
#include "device/trace.h"
#include "trace/index.h"

struct reader {
    struct trace *trace;
    struct trace_index *index;
    const struct manifest *manifest;
    uint32_t *frames; /* the latest of each function, plus 1 */
    uint32_t frame;   /* of the last event */
};

static size_t event_count(const struct trace_index *index)
{
    return index->events.length / sizeof(struct trace_event);
}

/* OpenCL C has no recursion, so a function's latest frame is the one that runs. */
static uint32_t frame_in(const struct reader *reader, uint32_t function)
{
    return function < reader->manifest->functions.count && reader->frames[function]
               ? reader->frames[function] - 1
               : reader->frame;
}

static void enter(struct reader *reader, uint32_t function, uint64_t call)
{
    const struct manifest *manifest = reader->manifest;
    struct text *frames = &reader->index->frames;
    struct trace_frame frame = {function, NO_INDEX, NO_INDEX, 0};
    if (call < manifest->points.count && frames->length && !frames->failed) {
        frame.call = (uint32_t)call;
        frame.parent = frame_in(reader, manifest->points.rows[call].function);
        frame.depth = ((const struct trace_frame *)frames->bytes)[frame.parent].depth + 1;
    }
    text_add_bytes(frames, &frame, sizeof frame);
    reader->frames[function] = (uint32_t)(frames->length / sizeof frame);
}

static void place(struct reader *reader, uint32_t object, bool is_generic,
                  const struct clsan_event *raw)
{
    const struct placement placement = {object, is_generic, event_count(reader->index), raw->where,
                                        raw->bytes};
    struct placement *latest =
        (struct placement *)reader->index->latest.bytes + 2 * (size_t)object + is_generic;
    const bool is_as_before =
        latest->address == placement.address && latest->size == placement.size &&
        (reader->manifest->objects.rows[object].space != SPACE_PRIVATE ||
         nearest_placement(reader->manifest, (struct placement *)reader->index->latest.bytes,
                           is_generic ? SPACE_GENERIC : SPACE_PRIVATE, raw->where, 0) == latest);
    if (!is_as_before) {
        *latest = placement;
        text_add_bytes(&reader->index->placements, &placement, sizeof placement);
    }
}

/* The pointer's provenance tells arguments apart that share their bytes. */
static void find_object(const struct reader *reader, enum space space,
                        const struct clsan_event *raw, struct trace_event *event)
{
    const struct manifest *manifest = reader->manifest;
    const struct placement *latest = (const struct placement *)reader->index->latest.bytes;
    const uint32_t argument = (raw->tag >> CLSAN_EVENT_OBJECT_SHIFT) - CLSAN_FIRST_ARGUMENT;
    const struct placement *found =
        argument < manifest->objects.count && is_argument(manifest, argument)
            ? &latest[2 * (size_t)argument + (space == SPACE_GENERIC)]
            : NULL;
    if (!found || raw->where - found->address >= found->size)
        found = nearest_placement(manifest, latest, space, raw->where, 0);
    if (found) {
        event->object = found->object;
        event->offset = (int64_t)(raw->where - found->address);
    }
}

static void add_event(struct reader *reader, struct trace_event event)
{
    struct trace_index *index = reader->index;
    const bool has_bytes =
        event.kind == TRACE_STORE || event.kind == TRACE_LOAD || event.kind == TRACE_SEEN;
    if (event.object != NO_INDEX && (has_bytes || event.kind == TRACE_DECLARE)) {
        struct touch_entry touch = has_bytes ? key_of(reader->trace, event.object, event.offset)
                                             : (struct touch_entry){event.object, 0, DECLARATIONS};
        touch.event = (uint32_t)event_count(index);
        text_add_bytes(&index->touches, &touch, sizeof touch);
    }
    text_add_bytes(&index->events, &event, sizeof event);
}

static bool take_fault(struct reader *reader, const struct clsan_event *raw)
{
    const struct manifest *manifest = reader->manifest;
    if (raw->point >= manifest->sites.count ||
        raw->bytes >= manifest->sites.rows[raw->point].message_count)
        return false;
    const struct site *site = &manifest->sites.rows[raw->point];
    add_event(reader, (struct trace_event){raw->point, frame_in(reader, site->function), NO_INDEX,
                                           TRACE_FAULT, (uint8_t)raw->bytes, false,
                                           (int64_t)raw->where, 0});
    reader->trace->was_stopped |=
        strcmp(manifest->messages.rows[site->messages + raw->bytes].kind, "kernel-hang") == 0;
    return !reader->trace->was_stopped;
}

/* False where the trace ends: at damage, or at a loop that was stopped. */
static bool take(struct reader *reader, const struct clsan_event *raw)
{
    static const uint8_t kinds[] = {
        [CLSAN_EVENT_STEP] = TRACE_STEP,       [CLSAN_EVENT_ENTER] = TRACE_ENTER,
        [CLSAN_EVENT_DECLARE] = TRACE_DECLARE, [CLSAN_EVENT_STORE] = TRACE_STORE,
        [CLSAN_EVENT_LOAD] = TRACE_LOAD,       [CLSAN_EVENT_SEEN] = TRACE_SEEN,
        [CLSAN_EVENT_RESULT] = TRACE_RESULT,   [CLSAN_EVENT_COMPARE] = TRACE_COMPARE,
        [CLSAN_EVENT_FAULT] = TRACE_FAULT,     [CLSAN_EVENT_ADDRESS] = TRACE_OTHER,
        [CLSAN_EVENT_GENERIC] = TRACE_OTHER};
    const unsigned kind = raw->tag & CLSAN_EVENT_KIND,
                   size = raw->tag >> CLSAN_EVENT_SIZE_SHIFT & 15;
    if (kind == CLSAN_EVENT_FAULT)
        return take_fault(reader, raw);
    if (kind >= COUNT_OF(kinds) || raw->point >= reader->manifest->points.count ||
        size > sizeof raw->bytes)
        return false;
    const struct debug_point *point = &reader->manifest->points.rows[raw->point];
    if (kind == CLSAN_EVENT_ENTER && point->function < reader->manifest->functions.count)
        enter(reader, point->function, raw->where);
    if (!reader->index->frames.length)
        return false;
    reader->frame = frame_in(reader, point->function);
    struct trace_event event = {raw->point,          reader->frame,
                                point->object,       kinds[kind],
                                (uint8_t)size,       raw->tag & CLSAN_EVENT_CONTINUES,
                                (int64_t)raw->where, raw->bytes};
    if (kind == CLSAN_EVENT_STEP)
        text_add_bytes(
            &reader->index->steps,
            &(struct trace_step){raw->point, event.frame, event_count(reader->index), raw->where},
            sizeof(struct trace_step));
    else if (kinds[kind] == TRACE_OTHER && point->object != NO_INDEX)
        place(reader, point->object, kind == CLSAN_EVENT_GENERIC, raw);
    else if (size && kind != CLSAN_EVENT_RESULT && point->object == NO_INDEX)
        find_object(reader, point->space, raw, &event);
    if (kinds[kind] != TRACE_OTHER)
        add_event(reader, event);
    return true;
}

static int by_number(const void *left, const void *right)
{
    const struct clsan_saved_event *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* A full table may lack the latest of a place, so none of its bytes count. */
static void take_saved(struct reader *reader, const struct clsan_saved_event *tables, size_t each)
{
    struct trace_index *index = reader->index;
    SCOPED struct text saved = {0};
    index->gap = event_count(index);
    add_event(reader, (struct trace_event){NO_INDEX, reader->frame, NO_INDEX, .kind = TRACE_GAP});
    for (size_t i = 0; i < CLSAN_TABLES * each; i++)
        if (tables[i].number)
            text_add_bytes(&saved, &tables[i], sizeof *tables);
    text_sort(&saved, sizeof *tables, by_number);
    EACH_IN (const struct clsan_saved_event, one, saved)
        take(reader, &one->event);
    index->resumption = event_count(index);
    index->events.failed |= saved.failed;
}

static void take_all(struct reader *reader, const struct clsan_trace *header,
                     const struct clsan_log *log)
{
    const struct clsan_event *events = (const void *)(log + 1);
    const uint64_t head = header->head, ring = header->ring;
    for (uint64_t number = 0; number < log->events; number++) {
        if (number == head && log->events > head + ring) {
            const bool has_lost = log->events - ring > head + log->saved;
            reader->index->full_tables = has_lost ? CLSAN_ALL_TABLES : log->full_tables;
            take_saved(reader, (const void *)(events + head + ring), header->saved);
            number = has_lost || log->saved >= log->events - head ? log->events - ring
                                                                  : head + log->saved;
        }
        if (!take(reader, &events[number < head ? number : head + (number - head) % ring]))
            return;
    }
}

struct trace *trace_open(const struct manifest *manifest, const struct clsan_trace *header,
                         size_t item)
{
    const struct clsan_log *log =
        (const void *)((const char *)(header + 1) + item * header->log_bytes);
    struct trace *trace = calloc(1, sizeof *trace + sizeof(struct trace_index));
    if (!trace)
        return NULL;
    struct trace_index *index = trace->index = (struct trace_index *)(trace + 1);
    SCOPED struct text frames = {0};
    struct reader reader = {trace, index, trace->manifest = manifest,
                            text_grow(&frames, manifest->functions.count * sizeof(uint32_t)), 0};
    if (text_grow(&index->latest, 2 * manifest->objects.count * sizeof(struct placement)) &&
        reader.frames)
        take_all(&reader, header, log);
    text_sort(&index->touches, sizeof(struct touch_entry), compare_touches);
    trace->events = (const void *)index->events.bytes;
    trace->steps = (const void *)index->steps.bytes;
    trace->frames = (const void *)index->frames.bytes;
    trace->event_count = event_count(index);
    trace->step_count = index->steps.length / sizeof *trace->steps;
    trace->frame_count = index->frames.length / sizeof *trace->frames;
    const uint64_t reached = trace->step_count ? trace->steps[trace->step_count - 1].number + 1 : 0;
    trace->was_stopped |= log->was_stopped;
    /* A work-item counts a few more steps before it notices that the launch is stopped. */
    trace->steps_in_all =
        trace->was_stopped && log->steps - reached <= CLSAN_STEPS_PER_LOOK ? reached : log->steps;
    trace->lacks_end = reached < trace->steps_in_all;
    if (frames.failed || index->events.failed || index->steps.failed || index->frames.failed ||
        index->touches.failed || index->placements.failed || index->latest.failed) {
        trace_free(trace);
        return NULL;
    }
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    struct trace_index *index = trace->index;
    text_free(&index->events);
    text_free(&index->steps);
    text_free(&index->frames);
    text_free(&index->touches);
    text_free(&index->placements);
    text_free(&index->latest);
    free(trace);
}

size_t trace_step_at(const struct trace *trace, size_t moment)
{
    size_t low = 0, high = trace->step_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (trace->steps[middle].moment <= moment)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? low - 1 : trace->step_count;
}
