#include "report/report.h"

#include "report/folding.h"
#include "report/paths.h"
#include "report/python/places.h"
#include "report/suppressions.h"
#include "report/symbols.h"

struct report report_new(void)
{
    return (struct report){.findings = json_object(),
                           .suppressed = json_object(),
                           .causes = json_object(),
                           .devices = json_object(),
                           .ranks = json_array(),
                           .texts = json_object(),
                           .times.stored_rows = json_array()};
}

void report_free(struct report *report)
{
    json_decref(report->findings);
    json_decref(report->suppressed);
    json_decref(report->causes);
    json_decref(report->devices);
    json_decref(report->ranks);
    json_decref(report->texts);
    times_free(&report->times);
}

bool has_own_line(const json_t *frame)
{
    const char *file = string_at(frame, "file");
    return integer_at(frame, "line") > 0 && !json_object_get(frame, "package") &&
           !strstr(file, "/usr/include/") && !strstr(file, "/CL/") &&
           !strstr(file, "/include/c++/") && !strstr(file, "/VC/Tools/");
}

const json_t *own_frame(const json_t *frames)
{
    EACH_ITEM (frame, frames)
        if (has_own_line(frame))
            return frame;
    return NULL;
}

/* The place is in the kernel if the finding has one there, and else the host's call. Addresses
 * serve within a run; between runs, only lines do. */
static void add_identity(struct text *out, const json_t *finding)
{
    const json_t *places = json_object_get(finding, "source");
    const json_t *stack = json_object_get(finding, "stack");
    text_format(out, "%s\n%s\n%s\n%s\n", string_at(finding, "kind"), string_at(finding, "severity"),
                string_at(finding, "kernel"), string_at(finding, "key"));
    text_add(out, string_at(finding, "package"));
    EACH_ITEM (place, places)
        text_format(out, "%s:%lld:%lld %s\n", string_at(place, "file"), integer_at(place, "line"),
                    integer_at(place, "column"), string_at(place, "marked"));
    if (json_array_size(places) || json_object_get(finding, "verb"))
        return;
    if (stack)
        text_add_json(out, stack, JSON_COMPACT);
    const json_t *frames = stack ? NULL : json_object_get(finding, "host");
    EACH_ITEM (place, frames)
        text_format(out, "%s:%lld %s %s\n", string_at(place, "file"), integer_at(place, "line"),
                    string_at(place, "function"), string_at(place, "module"));
    /* An interpreter makes all of its calls from one stack, so a stack does not tell them apart. */
    if (!*string_at(finding, "key") && !own_frame(frames))
        add_shape(out, string_at(finding, "message"));
}

static void symbolise_in(json_t *holder)
{
    json_object_set_new(holder, "host", symbolise(json_object_get(holder, "stack")));
}

void symbolise_finding(json_t *finding)
{
    symbolise_in(finding);
    EACH_AT (note, finding, "notes")
        if (json_object_get(note, "stack"))
            symbolise_in(note);
}

/* A launch that is still running has reported only its first faults, and sends a fuller sample at
 * its end. The message's numbers must hold for the map that is kept. */
static void keep_fuller_map(json_t *earlier, const json_t *finding)
{
    json_t *old = json_object_get(earlier, "map"), *map = json_object_get(finding, "map");
    const size_t count = items_at(map, "items");
    if (count > 1 && count >= items_at(old, "items") &&
        json_equal(json_object_get(old, "range"), json_object_get(map, "range")) &&
        integer_at(old, "size") == integer_at(map, "size") &&
        strcmp(string_at(old, "object"), string_at(map, "object")) == 0)
        json_object_set(earlier, "map", map);
}

/* Gives the finding that has this identity, with the new one's count added; or NULL. */
static json_t *add_to_earlier(struct report *report, const char *identity, const json_t *finding)
{
    json_t *earlier = json_object_get(report->findings, identity);
    earlier = earlier ? earlier : json_object_get(report->suppressed, identity);
    if (!earlier)
        return NULL;
    set_integer(earlier, "count",
                capped_sum(integer_at(earlier, "count"), integer_at(finding, "count")));
    keep_fuller_map(earlier, finding);
    fold_alike(report, finding, earlier);
    return earlier;
}

static bool add_first(struct report *report, const char *identity, json_t *finding,
                      bool is_suppressed)
{
    if (report->suppressions)
        is_suppressed = suppress(report->suppressions, finding);
    if (json_object_set(is_suppressed ? report->suppressed : report->findings, identity, finding))
        return false;
    if (is_suppressed || fold(report, finding))
        return false;
    report->counts[severity_named(string_at(finding, "severity"))]++;
    return true;
}

void find_own_files(json_t *finding)
{
    rebase_sources(finding);
    place_in_python(finding);
}

const json_t *report_add(struct report *report, json_t *finding)
{
    json_auto_t *taken = finding;
    SCOPED struct text identity = {0};
    if (!taken)
        return NULL;
    find_own_files(finding);
    add_identity(&identity, finding);
    if (add_to_earlier(report, text_string(&identity), finding))
        return NULL;
    symbolise_finding(finding);
    json_object_set(finding, "ranks", report->merged ? NULL : report->ranks);
    return add_first(report, text_string(&identity), finding, false) ? finding : NULL;
}

void add_to_set(json_t *set, struct span text)
{
    json_auto_t *clean = json_text(without_byte_order_mark(text));
    set_flag(set, json_string_value(clean));
}

void report_merge(struct report *report, json_t *finding, bool is_suppressed)
{
    SCOPED struct text identity = {0};
    /* It is folded afresh, among this report's. */
    json_object_del(finding, "folded");
    json_object_del(finding, "is_folded");
    add_identity(&identity, finding);
    json_t *earlier = add_to_earlier(report, text_string(&identity), finding);
    if (!earlier)
        add_first(report, text_string(&identity), finding, is_suppressed);
    else
        json_array_extend(json_object_get(earlier, "ranks"), json_object_get(finding, "ranks"));
    /* What one run reported stands, though another had it suppressed. */
    if (earlier && !is_suppressed && !report->suppressions &&
        json_object_get(report->suppressed, text_string(&identity))) {
        add_first(report, text_string(&identity), earlier, false);
        json_object_del(report->suppressed, text_string(&identity));
    }
}

static int ascending(const void *left, const void *right)
{
    const json_int_t a = *(const json_int_t *)left, b = *(const json_int_t *)right;
    return (a > b) - (a < b);
}

json_t *sorted_ranks(const json_t *ranks)
{
    SCOPED struct text numbers = {0};
    json_t *sorted = json_array();
    EACH_ITEM (rank, ranks)
        text_add_bytes(&numbers, &(json_int_t){json_integer_value(rank)}, sizeof(json_int_t));
    text_sort(&numbers, sizeof(json_int_t), ascending);
    EACH_IN (json_int_t, rank, numbers)
        if (*rank >= 0 && ((char *)rank == numbers.bytes || *rank != rank[-1]))
            json_array_append_new(sorted, json_integer(*rank));
    return sorted;
}

void add_ranks(struct text *out, const json_t *ranks)
{
    enum { MOST_RUNS = 12 };
    json_auto_t *sorted = sorted_ranks(ranks);
    const size_t count = json_array_size(sorted);
    size_t first = 0;
    text_format(out, "rank%s", plural(count));
    for (size_t runs = 0, last; first < count && runs < MOST_RUNS; first = last + 1, runs++) {
        const json_int_t start = json_integer_value(json_array_get(sorted, first));
        for (last = first; last + 1 < count; last++)
            if (json_integer_value(json_array_get(sorted, last + 1)) - start !=
                (json_int_t)(last + 1 - first))
                break;
        text_format(out, "%s %lld", first ? "," : "", start);
        if (last > first)
            text_format(out, "-%lld", start + (json_int_t)(last - first));
    }
    if (first < count)
        text_format(out, " and %zu more", count - first);
}
