/* A report as SARIF 2.1.0, which code-scanning services and editors read. */
#include "os/file.h"
#include "report/folding.h"
#include "report/kernel_state.h"
#include "report/pages.h"
#include "report/paths.h"
#include "report/print.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* In a message, square brackets make a link and braces a placeholder: sections 3.11.5 and 6. */
static json_t *message_of(const char *plain)
{
    SCOPED struct text text = {0};
    for (const char *at = plain; *at; at++) {
        const bool is_link = *at == ']' && at[1] == '(';
        if (is_link || strchr("{}", *at))
            text_add_bytes(&text, is_link ? "\\" : at, 1);
        text_add_bytes(&text, at, 1);
    }
    return json_pack("{so}", "text", json_text(span_of(&text)));
}

static json_t *uri_of(const char *file)
{
    json_auto_t *shown = os_is_absolute(file) ? shown_path(NULL, file) : NULL;
    const char *path = shown ? json_string_value(shown) : file;
    const int drive = os_is_absolute(path) ? (int)strcspn(path, "/") : 0;
    const char *scheme = drive ? "file:///" : starts_with(path, "//") ? "file:" : "file://";
    SCOPED struct text uri = text_new("%s%.*s", os_is_absolute(path) ? scheme : "", drive, path);
    for (const unsigned char *at = (const unsigned char *)path + drive; *at; at++)
        text_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return json_text(span_of(&uri));
}

static json_int_t characters_in(const char *text)
{
    json_int_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static bool is_in_a_file(const json_t *place)
{
    const char *file = string_at(place, "file");
    return *file && strcmp(file, "<source>") != 0 && integer_at(place, "line") > 0;
}

/* Of a place in a kernel or of a frame. NULL if that is in no file. */
static json_t *physical(const json_t *place)
{
    const char *file = string_at(place, "file"), *marked = string_at(place, "marked");
    const json_int_t column = integer_at(place, "column");
    if (!is_in_a_file(place))
        return NULL;
    json_t *region = json_pack("{sI}", "startLine", integer_at(place, "line"));
    if (column > 0)
        set_integer(region, "startColumn", column);
    if (column > 0 && *marked) {
        set_integer(region, "endColumn", capped_sum(column, characters_in(marked)));
        json_object_set_new(region, "snippet", json_pack("{ss}", "text", marked));
    }
    return json_pack("{s{so} so}", "artifactLocation", "uri", uri_of(file), "region", region);
}

static json_t *location_of(const json_t *place, const char *function, const char *remark)
{
    json_t *logical =
        *function ? json_pack("[{ss ss}]", "name", function, "kind", "function") : NULL;
    return json_pack("{so* so* so*}", "physicalLocation", physical(place), "logicalLocations",
                     logical, "message", *remark ? message_of(remark) : NULL);
}

/* Services show only results that lie in a file. So a kernel that is a string in its host is placed
 * at its launch, and a finding with neither at the first call that its notes name. */
static const json_t *main_place(const json_t *finding)
{
    const json_t *place = item_at(finding, "source", 0);
    if (!is_in_a_file(place))
        place = own_frame(json_object_get(finding, "host"));
    EACH_AT (note, finding, "notes")
        place = place ? place : own_frame(json_object_get(note, "host"));
    return place;
}

static void relate(json_t *related, const json_t *place, const char *remark)
{
    if (!is_in_a_file(place))
        return;
    json_t *location = location_of(place, string_at(place, "function"), remark);
    set_integer(location, "id", json_array_size(related));
    json_array_append_new(related, location);
}

static json_t *related_to(const json_t *finding)
{
    json_t *related = json_array();
    EACH_AT (item, finding, "source")
        if (item_index)
            relate(related, item, string_at(item, "label"));
    EACH_AT (item, finding, "notes")
        relate(related, own_frame(json_object_get(item, "host")), string_at(item, "text"));
    EACH_AT (other, finding, "folded")
        EACH_AT (item, other, "source")
            relate(related, item,
                   item_index ? string_at(item, "label") : string_at(other, "message"));
    return related;
}

static void add_stack(json_t *stacks, const json_t *list, const char *title)
{
    json_auto_t *frames = json_array();
    EACH_ITEM (frame, list)
        json_array_append_new(frames,
                              json_pack("{so sO*}", "location",
                                        location_of(frame, string_at(frame, "function"),
                                                    flag_at(frame, "is_macro") ? "a macro" : ""),
                                        "module", json_object_get(frame, "module")));
    if (json_array_size(frames))
        json_array_append_new(stacks,
                              json_pack("{so sO}", "message", message_of(title), "frames", frames));
}

static json_t *stacks_of(const json_t *finding)
{
    json_t *stacks = json_array();
    add_stack(stacks, json_object_get(finding, "host"), "the host's stack");
    add_stack(stacks, json_object_get(finding, "kernel_stack"), "the kernel's stack");
    return stacks;
}

/* Most viewers show a result's message, and neither its stacks nor its properties. */
static void add_kernel_state(struct text *text, const json_t *finding)
{
    const json_t *launch = json_object_get(finding, "launch");
    text_add(text, items_at(finding, "values") ? "\n" : "");
    add_values(text, finding);
    for (size_t frame = 0; frame + 1 < items_at(finding, "kernel_stack"); frame++) {
        text_add(text, "\n");
        add_call(text, finding, frame);
    }
    if (launch)
        text_format(text, "\nlaunch %lld", integer_at(launch, "number"));
    add_arguments(text, finding);
}

static json_t *words_of(const json_t *finding)
{
    SCOPED struct text text = text_new("%s", string_at(finding, "message"));
    EACH_AT (place, finding, "source")
        if (!is_in_a_file(place))
            text_format(&text, "\nLine %lld of the kernel's source: `%s`",
                        integer_at(place, "line"), string_at(place, "marked"));
    add_kernel_state(&text, finding);
    if (items_at(finding, "folded")) {
        text_add(&text, "\n");
        add_folded_places(&text, finding);
    }
    if (*string_at(finding, "hint"))
        text_format(&text, "\nHint: %s", string_at(finding, "hint"));
    return message_of(text_string(&text));
}

static json_t *result_of(const json_t *finding, const json_t *last_resort)
{
    const json_t *place = main_place(finding), *ranks = json_object_get(finding, "ranks");
    const char *kernel = string_at(finding, "kernel");
    json_t *locations = json_pack("[o]", location_of(is_in_a_file(place) ? place : last_resort,
                                                     kernel, string_at(place, "label")));
    return json_pack("{ss ss so so so so sI s{so* sO* sO*}}", "ruleId", string_at(finding, "kind"),
                     "level", string_at(finding, "severity"), "message", words_of(finding),
                     "locations", locations, "relatedLocations", related_to(finding), "stacks",
                     stacks_of(finding), "occurrenceCount", integer_at(finding, "count"),
                     "properties", "ranks", json_array_size(ranks) ? sorted_ranks(ranks) : NULL,
                     "values", json_object_get(finding, "values"), "launch",
                     json_object_get(finding, "launch"));
}

static json_t *rule_of(const char *kind)
{
    SCOPED struct text summary = kind_summary(kind);
    json_auto_t *page = json_textf("%s", page_of(kind));
    if (!summary.length)
        return json_pack("{ss}", "id", kind);
    return json_pack("{ss so s{sO sO}}", "id", kind, "shortDescription", message_of(summary.bytes),
                     "help", "text", page, "markdown", page);
}

json_t *report_sarif(const struct report *report, const char *origin)
{
    json_auto_t *last_resort = json_pack("{so si}", "file", shown_path(NULL, origin), "line", 1);
    json_auto_t *kinds = json_object();
    json_t *results = json_array(), *rules = json_array();
    SCOPED struct text summary = {0};
    EACH_MEMBER (identity, finding, report->findings) {
        if (!flag_at(finding, "is_folded"))
            json_array_append_new(results, result_of(finding, last_resort));
        set_flag(kinds, string_at(finding, "kind"));
    }
    EACH_MEMBER (kind, unused, kinds)
        json_array_append_new(rules, rule_of(kind));
    add_summary(&summary, report);
    json_t *run =
        json_pack("{s{s{ss ss so}} ss so s{ss sI sI}}", "tool", "driver", "name", "clsan",
                  "version", CLSAN_VERSION, "rules", rules, "columnKind", "unicodeCodePoints",
                  "results", results, "properties", "summary", text_string(&summary), "launches",
                  (json_int_t)report->launches, "launchesChecked", (json_int_t)report->checked);
    return json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
}
