#include "report/sarif.h"

#include "report/pages.h"
#include "report/paths.h"
#include "report/print.h"

#include <ctype.h>
#include <string.h>

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* In a message, square brackets make a link and braces a placeholder: sections 3.11.5 and 6. */
static json_t *message_of(const char *plain)
{
    struct text text = {0};
    for (const char *at = plain; *at; at++) {
        const bool is_link = *at == ']' && at[1] == '(';
        if (is_link || strchr("{}", *at))
            text_add_bytes(&text, is_link ? "\\" : at, 1);
        text_add_bytes(&text, at, 1);
    }
    json_t *message = json_pack("{so}", "text", json_text(span_of(&text)));
    text_free(&text);
    return message;
}

static json_t *uri_of(const char *file)
{
    json_t *shown = *file == '/' ? shown_path(NULL, file) : NULL;
    const char *path = shown ? json_string_value(shown) : file;
    struct text uri = {0};
    text_add(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *string = json_text(span_of(&uri));
    text_free(&uri);
    json_decref(shown);
    return string;
}

static json_int_t characters_in(const char *text)
{
    json_int_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

/* Of a place in a kernel or of a frame. NULL if that is in no file. */
static json_t *physical(const json_t *place)
{
    const char *file = string_at(place, "file"), *marked = string_at(place, "marked");
    const json_int_t column = integer_at(place, "column");
    if (!*file || strcmp(file, "<source>") == 0 || integer_at(place, "line") < 1)
        return NULL;
    json_t *region = json_pack("{sI}", "startLine", integer_at(place, "line"));
    if (column > 0)
        json_object_set_new(region, "startColumn", json_integer(column));
    if (column > 0 && *marked) {
        json_object_set_new(region, "endColumn",
                            json_integer(capped_sum(column, characters_in(marked))));
        json_object_set_new(region, "snippet", json_pack("{ss}", "text", marked));
    }
    return json_pack("{s{so} so}", "artifactLocation", "uri", uri_of(file), "region", region);
}

static json_t *location_of(const json_t *place, const char *function, const char *remark)
{
    json_t *location = json_pack("{so*}", "physicalLocation", physical(place));
    if (*function)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{ss ss}]", "name", function, "kind", "function"));
    if (*remark)
        json_object_set_new(location, "message", message_of(remark));
    return location;
}

static bool is_in_a_file(const json_t *place)
{
    json_t *found = physical(place);
    json_decref(found);
    return found != NULL;
}

/* Services show only results that lie in a file. So a kernel that is a string in its host is placed
 * at its launch, and a finding with neither at the first call that its notes name. */
static const json_t *main_place(const json_t *finding)
{
    const json_t *place = json_array_get(json_object_get(finding, "source"), 0), *note;
    size_t index;
    if (!is_in_a_file(place))
        place = own_frame(json_object_get(finding, "host"));
    json_array_foreach (json_object_get(finding, "notes"), index, note)
        place = place ? place : own_frame(json_object_get(note, "host"));
    return place;
}

static void relate(json_t *related, const json_t *place, const char *remark)
{
    if (!is_in_a_file(place))
        return;
    json_t *location = location_of(place, string_at(place, "function"), remark);
    json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
    json_array_append_new(related, location);
}

static json_t *related_to(const json_t *finding)
{
    json_t *related = json_array();
    const json_t *item;
    size_t index;
    json_array_foreach (json_object_get(finding, "source"), index, item)
        if (index)
            relate(related, item, string_at(item, "label"));
    json_array_foreach (json_object_get(finding, "notes"), index, item)
        relate(related, own_frame(json_object_get(item, "host")), string_at(item, "text"));
    return related;
}

static json_t *stacks_of(const json_t *finding)
{
    json_t *frames = json_array();
    const json_t *frame;
    size_t index;
    json_array_foreach (json_object_get(finding, "host"), index, frame)
        json_array_append_new(frames,
                              json_pack("{so ss}", "location",
                                        location_of(frame, string_at(frame, "function"), ""),
                                        "module", string_at(frame, "module")));
    json_t *stacks = json_array_size(frames) ? json_pack("[{sO}]", "frames", frames) : json_array();
    json_decref(frames);
    return stacks;
}

static json_t *words_of(const json_t *finding)
{
    struct text text = {0};
    const json_t *place;
    size_t index;
    text_add(&text, string_at(finding, "message"));
    json_array_foreach (json_object_get(finding, "source"), index, place)
        if (!is_in_a_file(place))
            text_format(&text, "\nLine %lld of the kernel's source: `%s`",
                        integer_at(place, "line"), string_at(place, "marked"));
    if (*string_at(finding, "hint"))
        text_format(&text, "\nHint: %s", string_at(finding, "hint"));
    json_t *message = message_of(text_string(&text));
    text_free(&text);
    return message;
}

static json_t *result_of(const json_t *finding, const json_t *last_resort)
{
    const json_t *place = main_place(finding), *ranks = json_object_get(finding, "ranks");
    const char *kernel = string_at(finding, "kernel");
    json_t *locations = json_pack("[o]", location_of(is_in_a_file(place) ? place : last_resort,
                                                     kernel, string_at(place, "label")));
    return json_pack("{ss ss so so so so sI s{so*}}", "ruleId", string_at(finding, "kind"), "level",
                     string_at(finding, "severity"), "message", words_of(finding), "locations",
                     locations, "relatedLocations", related_to(finding), "stacks",
                     stacks_of(finding), "occurrenceCount", integer_at(finding, "count"),
                     "properties", "ranks", json_array_size(ranks) ? sorted_ranks(ranks) : NULL);
}

static json_t *rules_of(json_t *kinds)
{
    json_t *rules = json_array();
    const json_t *unused;
    const char *kind;
    json_object_foreach (kinds, kind, unused) {
        struct text summary = {0};
        add_kind_summary(&summary, kind);
        json_t *rule = json_pack("{ss}", "id", kind), *page = json_text(page_of(kind));
        if (summary.length) {
            json_object_set_new(rule, "shortDescription", message_of(summary.bytes));
            json_object_set_new(rule, "help", json_pack("{sO sO}", "text", page, "markdown", page));
        }
        json_array_append_new(rules, rule);
        json_decref(page);
        text_free(&summary);
    }
    return rules;
}

json_t *report_sarif(const struct report *report, const char *origin)
{
    json_t *last_resort = json_pack("{so si}", "file", shown_path(NULL, origin), "line", 1);
    json_t *results = json_array(), *kinds = json_object();
    struct text summary = {0};
    const json_t *finding;
    const char *identity;
    json_object_foreach (report->findings, identity, finding) {
        json_array_append_new(results, result_of(finding, last_resort));
        json_object_set_new(kinds, string_at(finding, "kind"), json_true());
    }
    add_summary(&summary, report);
    json_t *run = json_pack("{s{s{ss ss so}} ss so s{ss sI sI}}", "tool", "driver", "name", "clsan",
                            "version", CLSAN_VERSION, "rules", rules_of(kinds), "columnKind",
                            "unicodeCodePoints", "results", results, "properties", "summary",
                            text_string(&summary), "launches", (json_int_t)report->launches,
                            "launchesChecked", (json_int_t)report->checked);
    text_free(&summary);
    json_decref(kinds);
    json_decref(last_resort);
    return json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
}
