#include "debug/memory.h"

#include "capture/capture.h"
#include "os/file.h"
#include "os/memory.h"
#include "report/print.h"
#include "trace/show.h"

enum { READ_ONLY_FLAG = 4 };

/* There is one for each argument. A file that the capture lacks is NULL. */
struct buffer {
    const char *before, *after; /* of the whole memory object */
    size_t size, start;         /* the argument begins at `start` in it */
    bool is_read_only;
};

struct reading {
    const struct debuggee *debuggee;
    size_t moment;
    uint32_t object;
    struct doubt *doubt;
};

static const char *map_state(const struct debuggee *debuggee, const json_t *memory,
                             const char *state)
{
    const json_t *entry = json_object_get(memory, state);
    const int file = entry ? capture_open_file(debuggee->folder, entry) : -1;
    const char *bytes = file < 0 ? NULL : os_map(file, (size_t)integer_at(memory, "size"), false);
    os_close(file);
    return bytes;
}

void map_buffers(struct debuggee *debuggee)
{
    EACH_AT (argument, debuggee->capture, "arguments") {
        struct buffer *buffer = text_grow(&debuggee->buffers, sizeof *buffer);
        const json_t *memory =
            item_at(debuggee->capture, "memory", (size_t)integer_at(argument, "memory"));
        if (buffer && strcmp(string_at(argument, "kind"), "memory") == 0)
            *buffer = (struct buffer){
                map_state(debuggee, memory, "before"), map_state(debuggee, memory, "after"),
                (size_t)integer_at(memory, "size"), (size_t)integer_at(argument, "offset"),
                integer_at(memory, "flags") == READ_ONLY_FLAG};
    }
}

void unmap_buffers(struct debuggee *debuggee)
{
    EACH_IN (struct buffer, buffer, debuggee->buffers) {
        if (buffer->before)
            os_unmap(buffer->before, buffer->size);
        if (buffer->after)
            os_unmap(buffer->after, buffer->size);
    }
    text_free(&debuggee->buffers);
}

static const struct buffer *buffer_of(const struct debuggee *debuggee, uint32_t object)
{
    const struct buffer *buffers = (const struct buffer *)debuggee->buffers.bytes;
    return object < debuggee->buffers.length / sizeof *buffers && buffers[object].before
               ? &buffers[object]
               : NULL;
}

static bool is_read_only(const struct debuggee *debuggee, uint32_t object)
{
    const struct debug_object *row = &debuggee->types.manifest.objects.rows[object];
    return buffer_of(debuggee, object)->is_read_only || row->is_const ||
           row->space == SPACE_CONSTANT;
}

/* Changes the bytes to those that the work-item next reads, if that is what it next does there. */
static void read_ahead(const struct trace *trace, size_t moment, uint32_t object, int64_t offset,
                       size_t size, unsigned char *bytes)
{
    for (size_t i = moment; i < trace->event_count && trace->events[i].kind != TRACE_GAP; i++) {
        const struct trace_event *event = &trace->events[i];
        if (event->object != object || (event->kind != TRACE_LOAD && event->kind != TRACE_STORE) ||
            event->offset >= offset + (int64_t)size || event->offset + event->size <= offset)
            continue;
        while (i + 1 < trace->event_count && trace->events[i + 1].continues)
            i++;
        if (event->kind == TRACE_LOAD)
            trace_read(trace, i + 1, object, offset, size, bytes);
        return;
    }
}

/* Fills in the reason, and the other value. */
static bool is_doubtful(const struct debuggee *debuggee, size_t moment, const void *bytes,
                        struct doubt *doubt)
{
    const struct trace *trace = debuggee->trace;
    const struct buffer *buffer = buffer_of(debuggee, doubt->object);
    const size_t size = doubt->size;
    unsigned char last[LARGEST_VECTOR];
    memcpy(doubt->other, bytes, size);
    read_ahead(trace, moment, doubt->object, doubt->offset, size, doubt->other);
    doubt->reason = DOUBT_READ_LATER;
    if (memcmp(doubt->other, bytes, size) != 0)
        return true;
    if (buffer->after) {
        memcpy(last, bytes, size);
        if (!doubt->is_untouched)
            trace_read(trace, trace->event_count, doubt->object, doubt->offset, size, last);
        memcpy(doubt->other, buffer->after + buffer->start + doubt->offset, size);
        doubt->reason = DOUBT_LEFT;
        if (memcmp(doubt->other, last, size) != 0)
            return true;
    }
    doubt->reason = buffer->after ? DOUBT_BARRIERS : DOUBT_NO_RESULTS;
    return !is_read_only(debuggee, doubt->object) &&
           (buffer->after ? debuggee->sources.has_global_fence : doubt->is_untouched);
}

/* Whether others may rightly change an object at any time: a variable in global memory, or local
 * memory in a kernel that uses atomics there. */
static bool is_shared(const struct debuggee *debuggee, uint32_t object)
{
    const struct manifest *manifest = &debuggee->types.manifest;
    const enum space space = manifest->objects.rows[object].space;
    for (size_t i = 0; space == SPACE_LOCAL && i < manifest->points.count; i++) {
        const struct debug_point *point = &manifest->points.rows[i];
        if ((point->space == SPACE_LOCAL || point->space == SPACE_GENERIC) &&
            point->node != NO_INDEX && starts_with(point->place.marked, "atom"))
            return true;
    }
    return space == SPACE_GLOBAL;
}

static void count_doubt(struct doubt *doubt, const struct doubt *found)
{
    if (doubt->is_wanted && !doubt->count)
        *doubt = *found;
    doubt->count += doubt->is_wanted;
}

enum trace_knowledge read_memory(const struct debuggee *debuggee, size_t moment, uint32_t object,
                                 int64_t offset, size_t size, void *bytes, struct doubt *doubt)
{
    const struct buffer *buffer = buffer_of(debuggee, object);
    const bool is_in_file = buffer && offset >= 0 && size <= LARGEST_VECTOR &&
                            buffer->start + (uint64_t)offset + size <= buffer->size;
    if (is_in_file)
        memcpy(bytes, buffer->before + buffer->start + offset, size);
    const enum trace_knowledge knowledge =
        trace_read(debuggee->trace, moment, object, offset, size, bytes);
    if (!buffer && knowledge == TRACE_KNOWN && doubt->is_wanted && is_shared(debuggee, object))
        count_doubt(doubt, &(struct doubt){true, 0, object, offset, size, .reason = DOUBT_SHARED});
    if (!is_in_file || knowledge == TRACE_OUTSIDE)
        return knowledge;
    const bool is_dropped = knowledge == TRACE_LOST && !is_read_only(debuggee, object);
    if (is_dropped &&
        (!buffer->after || memcmp(bytes, buffer->after + buffer->start + offset, size) != 0))
        return knowledge;
    struct doubt found = {
        true, 0, object, offset, size, knowledge != TRACE_KNOWN, .reason = DOUBT_DROPPED};
    if (doubt->is_wanted && (is_dropped || is_doubtful(debuggee, moment, bytes, &found)))
        count_doubt(doubt, &found);
    return TRACE_KNOWN;
}

static enum trace_knowledge read_source(const void *data, int64_t offset, size_t size, void *bytes)
{
    const struct reading *from = data;
    return read_memory(from->debuggee, from->moment, from->object, offset, size, bytes,
                       from->doubt);
}

enum trace_knowledge add_memory(struct text *out, const struct debuggee *debuggee, size_t moment,
                                uint32_t type, uint32_t object, int64_t offset, char format,
                                size_t most, struct doubt *doubt)
{
    const struct reading reading = {debuggee, moment, object, doubt};
    return show_value(out, debuggee->trace, moment, type,
                      (struct value_source){read_source, &reading, format}, offset, most);
}

void add_lack(struct text *out, const struct debuggee *debuggee, enum trace_knowledge knowledge,
              uint32_t object, int64_t offset, size_t size)
{
    const struct manifest *manifest = &debuggee->types.manifest;
    const struct debug_object *row = &manifest->objects.rows[object];
    text_add(out, "`");
    show_name(out, manifest, object, offset, size);
    if (knowledge == TRACE_OUTSIDE)
        text_format(out, "` is not within the %llu bytes of `%s`.",
                    (unsigned long long)trace_object_size(debuggee->trace, object), row->name);
    else if (knowledge == TRACE_LOST)
        text_add(out, "` may have changed in the steps that were dropped.");
    else if (row->space == SPACE_PRIVATE)
        text_add(out, "` is not set yet.");
    else
        text_add(out, "` is unset, or this work-item has not seen it yet.");
}

void add_doubt(struct text *out, const struct debuggee *debuggee, size_t moment,
               const struct doubt *doubt)
{
    static const char *const reasons[] = {
        [DOUBT_READ_LATER] = "the work-item next reads",
        [DOUBT_LEFT] = "the launch leaves",
        [DOUBT_NO_RESULTS] = "the capture has no results that would show others' writes",
        [DOUBT_BARRIERS] = "its group may have changed it before a barrier",
        [DOUBT_SHARED] = "others may have changed it since",
        [DOUBT_DROPPED] = "the launch leaves the same, but the dropped steps may have changed it"};
    SCOPED struct text name = {0}, other = {0}, more = {0};
    const struct span bytes = {(const char *)doubt->other, doubt->size};
    if (!doubt->count)
        return;
    const uint32_t type =
        show_name(&name, &debuggee->types.manifest, doubt->object, doubt->offset, doubt->size);
    if (doubt->reason == DOUBT_READ_LATER || doubt->reason == DOUBT_LEFT) {
        text_add(&other, type == NO_INDEX ? " other bytes" : " ");
        if (type != NO_INDEX)
            show_value(&other, debuggee->trace, moment, type, source_of_bytes(&bytes, 0), 0, 16);
        text_add(&other, " there");
    }
    if (doubt->count > 1)
        text_format(&more, ", and %zu more may be out of date too", doubt->count - 1);
    add_shown_line(out, "  note: %s is shown as %s; %s%s%s", text_string(&name),
                   doubt->is_untouched ? "it was before the launch" : "this work-item last saw it",
                   reasons[doubt->reason], text_string(&other), text_string(&more));
}
