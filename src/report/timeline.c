/* The spans of times.h on one clock, in rows where none overlaps another. */
#include "report/times.h"

#include <stdlib.h>

enum { MOST_ON_A_PAGE = 20000 };

struct row {
    unsigned track;
    json_int_t end;
};

struct layout {
    struct timed_span *spans; /* in order, from time 0 */
    size_t count;
    json_t *rows; /* [{name, process}] */
};

static int by_start(const void *left, const void *right)
{
    const struct timed_span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static json_t *new_row(const struct times *times, unsigned number)
{
    const struct track *tracks = (const struct track *)times->tracks.bytes, *own = tracks + number;
    unsigned ordinal = 1;
    for (const struct track *track = tracks; track < own; track++)
        ordinal += track->process == own->process && track->is_host == own->is_host;
    return json_pack("{so sI}", "name",
                     json_textf("%s %u", own->is_host ? "host thread" : "queue", ordinal),
                     "process", own->process);
}

/* An out-of-order queue runs several commands at once, and takes as many rows. */
static struct layout lay_out(const struct times *times)
{
    const size_t count = times->spans.length / sizeof(struct timed_span);
    struct layout layout = {calloc(count + 1, sizeof *layout.spans), 0, json_array()};
    struct row *rows = calloc(count + 1, sizeof *rows);
    for (; rows && layout.spans && layout.count < count; layout.count++) {
        struct timed_span span = ((const struct timed_span *)times->spans.bytes)[layout.count];
        span.start += ((const struct track *)times->tracks.bytes)[span.track].shift;
        layout.spans[layout.count] = span;
    }
    if (layout.count)
        qsort(layout.spans, layout.count, sizeof *layout.spans, by_start);
    for (size_t i = layout.count; i-- > 0;)
        layout.spans[i].start -= layout.spans[0].start;
    unsigned used = 0;
    for (size_t i = 0; i < layout.count; i++) {
        struct timed_span *span = &layout.spans[i];
        while (span->row < used &&
               (rows[span->row].track != span->track || rows[span->row].end > span->start))
            span->row++;
        if (span->row == used) {
            json_array_append_new(layout.rows, new_row(times, span->track));
            used++;
        }
        rows[span->row] = (struct row){span->track, capped_sum(span->start, span->length)};
    }
    free(rows);
    return layout;
}

static const struct activity *activity_of(const struct times *times, const struct timed_span *span)
{
    return (const struct activity *)times->activities.bytes + span->activity;
}

json_t *times_timeline(const struct times *times)
{
    struct layout layout = lay_out(times);
    json_t *spans = json_array(), *names = json_array();
    const size_t shown = layout.count < MOST_ON_A_PAGE ? layout.count : MOST_ON_A_PAGE;
    EACH_ACTIVITY (activity, times)
        json_array_append_new(names,
                              json_pack("[ss]", activity->name, class_name(activity->class)));
    for (const struct timed_span *span = layout.spans; span && span < layout.spans + shown; span++)
        json_array_append_new(
            spans, json_pack("[iiII]", span->row, span->activity, span->start, span->length));
    free(layout.spans);
    return json_pack("{so so so sI}", "tracks", layout.rows, "names", names, "spans", spans,
                     "omitted", (json_int_t)(layout.count - shown) + times->unkept);
}

static void add_event(struct text *out, const struct times *times, const struct layout *layout,
                      const struct timed_span *span)
{
    const struct activity *activity = activity_of(times, span);
    json_t *details =
        json_pack("{sO* sO*}", "global", json_object_get(activity->description, "global"), "local",
                  json_object_get(activity->description, "local"));
    if (span->bytes)
        json_object_set_new(details, "bytes", json_integer(span->bytes));
    if (span->flags & SPAN_WITH_CHECKS)
        json_object_set_new(details, "with_checks", json_true());
    json_t *name = json_string(activity->name);
    text_format(out,
                ",\n{\"ph\":\"X\",\"pid\":%lld,\"tid\":%u,\"ts\":%.3f,\"dur\":%.3f,"
                "\"cat\":\"%s\",\"name\":",
                integer_at(json_array_get(layout->rows, span->row), "process"), span->row + 1,
                (double)span->start / 1e3, (double)span->length / 1e3, class_name(activity->class));
    text_add_json(out, name, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    text_add(out, ",\"args\":");
    text_add_json(out, details, JSON_COMPACT);
    text_add(out, "}");
    json_decref(name);
    json_decref(details);
}

void add_trace(struct text *out, const struct times *times)
{
    struct layout layout = lay_out(times);
    const json_t *row;
    size_t index;
    text_add(out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    json_array_foreach (layout.rows, index, row)
        text_format(out,
                    "%s\n{\"ph\":\"M\",\"pid\":%lld,\"tid\":%zu,\"name\":\"thread_name\","
                    "\"args\":{\"name\":\"%s\"}}",
                    index ? "," : "", integer_at(row, "process"), index + 1,
                    string_at(row, "name"));
    for (size_t i = 0; i < layout.count; i++)
        add_event(out, times, &layout, &layout.spans[i]);
    text_add(out, "\n]}\n");
    free(layout.spans);
    json_decref(layout.rows);
}
