#include "report/folding.h"

static struct text cause_of(const json_t *finding)
{
    if (!*string_at(finding, "fold_key"))
        return (struct text){0};
    return text_new("%s\n%s\n%s\n%s\n%s", string_at(finding, "package"), string_at(finding, "kind"),
                    string_at(finding, "severity"), string_at(finding, "kernel"),
                    string_at(finding, "fold_key"));
}

bool fold(struct report *report, json_t *finding)
{
    SCOPED struct text cause = cause_of(finding);
    json_t *first = json_object_get(report->causes, text_string(&cause));
    if (!first) {
        if (cause.length)
            json_object_set(report->causes, cause.bytes, finding);
        return false;
    }
    if (!json_object_get(first, "folded"))
        json_object_set_new(first, "folded", json_array());
    return json_array_append(json_object_get(first, "folded"), finding) == 0 &&
           set_flag(finding, "is_folded") == 0;
}

void fold_alike(struct report *report, const json_t *finding, const json_t *earlier)
{
    SCOPED struct text cause = cause_of(finding), known = cause_of(earlier);
    if (cause.length && !json_object_get(report->causes, cause.bytes))
        json_object_set(report->causes, cause.bytes,
                        json_object_get(report->causes, text_string(&known)));
}

static void add_place(struct text *out, const json_t *place, const json_t *first)
{
    const char *file = string_at(place, "file");
    const bool is_near = strcmp(file, string_at(item_at(first, "source", 0), "file")) == 0;
    text_format(out, "`%s` at %s%s%lld", string_at(place, "marked"), is_near ? "line " : file,
                is_near ? "" : ":", integer_at(place, "line"));
}

void add_folded_places(struct text *out, const json_t *finding)
{
    const size_t folded = items_at(finding, "folded"),
                 count = folded ? folded : (size_t)integer_at(finding, "also_count");
    if (count)
        text_format(out, "%zu more place%s this cause", count, count == 1 ? " has" : "s have");
    for (size_t i = 0; i < count && i < MOST_ALSO; i++) {
        text_add(out, i ? ", " : ": ");
        add_place(out,
                  folded ? item_at(item_at(finding, "folded", i), "source", 0)
                         : item_at(finding, "also", i),
                  finding);
    }
    text_add(out, count > MOST_ALSO ? ", ..." : "");
}
