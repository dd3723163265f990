/* A report as one page that needs no other file. The script in page/ draws it from JSON. */
#include "base/files.h"
#include "report/pages.h"
#include "report/print.h"

enum { LONGEST_LISTING = 4 << 20 };

/* The files of page/, end to end. */
extern const char report_page[];

#define DATA_GOES_HERE "@REPORT@"

/* Whether a text has the place's words on the place's line. */
static bool holds(const char *text, const json_t *place)
{
    for (json_int_t line = 1; *text && line < integer_at(place, "line"); line++)
        text = next_line(text);
    const char *before = string_at(place, "before"), *marked = string_at(place, "marked");
    SCOPED struct text words =
        text_new("%s%s", before + (starts_with(before, "...") ? 3 : 0), marked);
    return *marked && span_find((struct span){text, strcspn(text, "\r\n")}, span_of(&words));
}

/* Adds the file as it is now, once, to the texts that may be a place's. */
static void add_file(json_t *texts, json_t *tried, const char *path)
{
    SCOPED struct text file = {0};
    if (!json_object_get(tried, path) && read_file(path, LONGEST_LISTING, &file))
        add_to_set(texts, span_of(&file));
    set_flag(tried, path);
}

/* The number of the listing that has the place, which is added if need be; or -1. Programs that
 * have no file share one name, so the kernel's name tells them apart. */
static json_int_t listing_of(json_t *listings, json_t *texts, const json_t *place,
                             const char *kernel)
{
    const char *file = string_at(place, "file");
    const char *needed = strcmp(file, "<source>") == 0 ? kernel : "";
    EACH_ITEM (item, listings)
        if (strcmp(string_at(item, "file"), file) == 0 && holds(string_at(item, "text"), place) &&
            strstr(string_at(item, "text"), needed))
            return (json_int_t)item_index;
    EACH_MEMBER (text, item, texts) {
        if (strlen(text) <= LONGEST_LISTING && holds(text, place) && strstr(text, needed)) {
            json_array_append_new(listings, json_pack("{ss ss}", "file", file, "text", text));
            return (json_int_t)json_array_size(listings) - 1;
        }
    }
    return -1;
}

/* Makes each place whole again, and gives it the number of its listing. */
static void add_listings(json_t *data, const struct report *report)
{
    json_t *listings = json_array();
    json_auto_t *texts = json_copy(report->texts), *tried = json_object();
    EACH_AT (finding, data, "findings") {
        const json_t *excerpts = json_object_get(json_object_get(finding, "detail"), "excerpts");
        EACH_AT (place, finding, "source") {
            json_object_update(place, json_array_get(excerpts, place_index));
            add_file(texts, tried, string_at(place, "file"));
            set_integer(place, "listing",
                        listing_of(listings, texts, place, string_at(finding, "kernel")));
        }
    }
    json_object_set_new(data, "listings", listings);
}

static void add_meanings(json_t *data)
{
    json_t *meanings = json_object();
    EACH_AT (finding, data, "findings") {
        SCOPED struct text summary = kind_summary(string_at(finding, "kind"));
        json_object_set_new(meanings, string_at(finding, "kind"), json_text(span_of(&summary)));
    }
    json_object_set_new(data, "meanings", meanings);
}

void add_page(struct text *out, const struct report *report, const char *title)
{
    SCOPED struct text summary = {0}, json = {0};
    json_auto_t *data = report_json(report);
    add_summary(&summary, report);
    add_listings(data, report);
    add_meanings(data);
    json_object_set_new(data, "title", json_textf("%s", title));
    json_object_set_new(data, "summary", json_text(span_of(&summary)));
    json_object_set_new(data, "timeline", times_timeline(&report->times));
    text_add_json(&json, data, JSON_COMPACT | JSON_ENSURE_ASCII);

    /* With no `<` in it, nothing in the data can end its element or begin another. */
    const char *gap = strstr(report_page, DATA_GOES_HERE);
    text_add_bytes(out, report_page, (size_t)(gap - report_page));
    for (const char *at = text_string(&json); *at;) {
        const size_t plain = strcspn(at, "<>&\x7f");
        text_add_bytes(out, at, plain);
        if (*(at += plain))
            text_format(out, "\\u%04x", *at++);
    }
    text_add(out, gap + strlen(DATA_GOES_HERE));
    out->failed |= json.failed;
}
