/* The spans of times.h on one clock, in rows where none overlaps another. */
#include "report/times.h"

enum { MOST_ON_A_PAGE = 20000 };

struct row {
    unsigned track;
    json_int_t end;
};

struct layout {
    struct text spans; /* an array, in order, from time 0 */
    json_t *rows;      /* [{name, process}] */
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
    struct layout layout = {.rows = json_array()};
    SCOPED struct text room = {0};
    struct row *rows =
        text_grow(&room, times->spans.length / sizeof(struct timed_span) * sizeof *rows);
    if (!rows)
        return layout;
    text_add_bytes(&layout.spans, times->spans.bytes, times->spans.length);
    EACH_IN (struct timed_span, span, layout.spans)
        span->start += ((const struct track *)times->tracks.bytes)[span->track].shift;
    text_sort(&layout.spans, sizeof(struct timed_span), by_start);
    json_int_t first = 0;
    EACH_IN (struct timed_span, span, layout.spans) {
        const size_t used = json_array_size(layout.rows);
        first = used ? first : span->start;
        span->start -= first;
        while (span->row < used &&
               (rows[span->row].track != span->track || rows[span->row].end > span->start))
            span->row++;
        if (span->row == used)
            json_array_append_new(layout.rows, new_row(times, span->track));
        rows[span->row] = (struct row){span->track, capped_sum(span->start, span->length)};
    }
    return layout;
}

json_t *times_timeline(const struct times *times)
{
    struct layout layout = lay_out(times);
    json_t *spans = json_array(), *names = json_array();
    json_int_t omitted = times->unkept;
    EACH_ACTIVITY (activity, times)
        json_array_append_new(names,
                              json_pack("[ss]", activity->name, class_name(activity->class)));
    EACH_IN (struct timed_span, span, layout.spans)
        if (json_array_size(spans) == MOST_ON_A_PAGE)
            omitted++;
        else
            json_array_append_new(
                spans, json_pack("[iiII]", span->row, span->activity, span->start, span->length));
    text_free(&layout.spans);
    return json_pack("{so so so sI}", "tracks", layout.rows, "names", names, "spans", spans,
                     "omitted", omitted);
}

static void add_event(struct text *out, const struct times *times, const struct layout *layout,
                      const struct timed_span *span)
{
    const struct activity *activity =
        (const struct activity *)times->activities.bytes + span->activity;
    json_auto_t *details =
        json_pack("{sO* sO*}", "global", json_object_get(activity->description, "global"), "local",
                  json_object_get(activity->description, "local"));
    if (span->bytes)
        set_integer(details, "bytes", span->bytes);
    if (span->flags & SPAN_WITH_CHECKS)
        set_flag(details, "with_checks");
    json_auto_t *name = json_string(activity->name);
    text_format(out,
                ",\n{\"ph\":\"X\",\"pid\":%lld,\"tid\":%u,\"ts\":%.3f,\"dur\":%.3f,"
                "\"cat\":\"%s\",\"name\":",
                integer_at(json_array_get(layout->rows, span->row), "process"), span->row + 1,
                (double)span->start / 1e3, (double)span->length / 1e3, class_name(activity->class));
    text_add_json(out, name, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    text_add(out, ",\"args\":");
    text_add_json(out, details, JSON_COMPACT);
    text_add(out, "}");
}

void add_trace(struct text *out, const struct times *times)
{
    struct layout layout = lay_out(times);
    text_add(out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    EACH_ITEM (row, layout.rows)
        text_format(out,
                    "%s\n{\"ph\":\"M\",\"pid\":%lld,\"tid\":%zu,\"name\":\"thread_name\","
                    "\"args\":{\"name\":\"%s\"}}",
                    row_index ? "," : "", integer_at(row, "process"), row_index + 1,
                    string_at(row, "name"));
    EACH_IN (struct timed_span, span, layout.spans)
        add_event(out, times, &layout, span);
    text_add(out, "\n]}\n");
    text_free(&layout.spans);
    json_decref(layout.rows);
}
