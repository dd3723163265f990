/* The JSON report, written and read back. */
#include "base/files.h"
#include "report/suppressions.h"

enum { FORMAT_VERSION = 1, LARGEST_REPORT_MIB = 256 };

static const char *const place_members[] = {"file", "line", "column", "passed_line", NULL};
static const char *const excerpt_members[] = {"before", "marked", "after", "label", NULL};
static const char *const frame_members[] = {"function", "file", "line", "module", "package", NULL};
static const char *const call_members[] = {"function", "file", "line", "is_macro", NULL};
static const char *const value_members[] = {"name", "value", NULL};
static const char *const note_members[] = {"text", "host", NULL};
static const char *const detail_members[] = {"key",      "item",       "verb", "map",
                                             "fold_key", "occurrence", NULL};

/* Gives `to` those of the NULL-ended `members` that `from` has. */
static json_t *copy_members(json_t *to, const json_t *from, const char *const *members)
{
    for (; *members; members++)
        json_object_set(to, *members, json_object_get(from, *members));
    return to;
}

static json_t *with_only(const json_t *list, const char *const *members)
{
    json_t *copies = json_array();
    EACH_ITEM (item, list)
        json_array_append_new(copies, copy_members(json_object(), item, members));
    return copies;
}

static void set_ranks(json_t *object, const json_t *ranks)
{
    if (json_array_size(ranks))
        json_object_set_new(object, "ranks", sorted_ranks(ranks));
}

static void set_unless_empty(json_t *root, const char *member, json_t *list)
{
    if (json_array_size(list))
        json_object_set(root, member, list);
    json_decref(list);
}

static json_t *as_stored(const json_t *finding)
{
    const json_t *places = json_object_get(finding, "source");
    json_t *detail = json_pack("{so so}", "excerpts", with_only(places, excerpt_members), "notes",
                               with_only(json_object_get(finding, "notes"), note_members));
    json_t *copy =
        json_pack("{ss ss sI ss ss ss so so so}", "kind", string_at(finding, "kind"), "severity",
                  string_at(finding, "severity"), "count", integer_at(finding, "count"), "message",
                  string_at(finding, "message"), "hint", string_at(finding, "hint"), "kernel",
                  string_at(finding, "kernel"), "source", with_only(places, place_members), "host",
                  with_only(json_object_get(finding, "host"), frame_members), "detail",
                  copy_members(detail, finding, detail_members));
    json_object_set(copy, "package", json_object_get(finding, "package"));
    set_unless_empty(copy, "stack",
                     with_only(json_object_get(finding, "kernel_stack"), call_members));
    set_unless_empty(copy, "values", with_only(json_object_get(finding, "values"), value_members));
    json_object_set(copy, "launch", json_object_get(finding, "launch"));
    set_ranks(copy, json_object_get(finding, "ranks"));
    return copy;
}

static bool has_place(const json_t *places, const json_t *wanted)
{
    EACH_ITEM (place, places)
        if (json_equal(place, wanted))
            return true;
    return false;
}

/* Its "source" goes on with their places, so that a script which reads only that still has all. */
static void add_folded(json_t *stored, json_t *other)
{
    json_t *places = json_object_get(stored, "source"), *detail = json_object_get(stored, "detail");
    if (!json_object_get(stored, "folded")) {
        json_object_set_new(stored, "folded", json_array());
        set_integer(detail, "own_places", json_array_size(places));
    }
    EACH_AT (place, other, "source") {
        if (has_place(places, place))
            continue;
        json_array_append(places, place);
        json_array_append(json_object_get(detail, "excerpts"),
                          item_at(json_object_get(other, "detail"), "excerpts", place_index));
    }
    json_array_append_new(json_object_get(stored, "folded"), other);
}

static json_t *all_as_stored(json_t *findings)
{
    json_t *list = json_array();
    EACH_MEMBER (identity, finding, findings) {
        if (flag_at(finding, "is_folded"))
            continue;
        json_t *stored = as_stored(finding);
        EACH_AT (other, finding, "folded")
            add_folded(stored, as_stored(other));
        json_array_append_new(list, stored);
    }
    return list;
}

json_t *report_json(const struct report *report)
{
    json_t *coverage = json_pack("{sI sI}", "launches", (json_int_t)report->launches,
                                 "launches_checked", (json_int_t)report->checked);
    if (report->sampled)
        set_integer(coverage, "launches_sampled", report->sampled);
    if (report->unwatched)
        set_integer(coverage, "launches_unwatched", report->unwatched);
    if (report->left_out)
        set_integer(coverage, "launches_left_out", report->left_out);
    json_t *root = json_pack("{si so so}", "version", FORMAT_VERSION, "findings",
                             all_as_stored(report->findings), "coverage", coverage);
    json_t *devices = json_array();
    EACH_MEMBER (name, value, report->devices)
        json_array_append_new(devices, json_string(name));
    set_unless_empty(root, "devices", devices);
    set_ranks(root, report->ranks);
    set_unless_empty(root, "suppressed", all_as_stored(report->suppressed));
    set_unless_empty(root, "unused_suppressions", unused_suppressions(report->suppressions));
    set_unless_empty(root, "times", times_rows(&report->times));
    if (report->is_a_profile)
        set_flag(root, "profile");
    if (report->has_no_checks)
        set_flag(root, "no_checks");
    if (report->lacks_watchpoints)
        set_flag(root, "no_watchpoints");
    if (report->is_cut_short)
        set_flag(root, "cut_short");
    if (report->is_interim)
        set_flag(root, "unfinished");
    return root;
}

/* NULL if it has all that a finding must. */
static const char *damaged_member(const json_t *finding)
{
    const char *severity = string_at(finding, "severity");
    if (!*string_at(finding, "kind"))
        return "kind";
    if (strcmp(severity_name(severity_named(severity)), severity) != 0)
        return "severity";
    if (!json_is_string(json_object_get(finding, "message")))
        return "message";
    return integer_at(finding, "count") < 1 ? "count" : NULL;
}

static void check_findings(const json_t *root, const char *member, struct text *problem)
{
    if (!json_is_array(json_object_get(root, member)))
        text_format(problem, "it has no list `%s`", member);
    EACH_AT (finding, root, member) {
        if (!problem->length && damaged_member(finding))
            text_format(problem, "entry %zu of `%s` has no valid `%s`", finding_index + 1, member,
                        damaged_member(finding));
        if (!problem->length && json_object_get(finding, "folded"))
            check_findings(finding, "folded", problem);
    }
}

static bool is_whole(const json_t *root, struct text *problem)
{
    const json_t *coverage = json_object_get(root, "coverage");
    if (integer_at(root, "version") < 1)
        text_add(problem, "it is JSON, but not a report of clsan's, whose `version` is an integer");
    else if (integer_at(root, "version") > FORMAT_VERSION)
        text_add(problem, "it was written by a later version of clsan");
    else if (!json_is_integer(json_object_get(coverage, "launches")) ||
             !json_is_integer(json_object_get(coverage, "launches_checked")) ||
             integer_at(coverage, "launches_checked") < 0 ||
             integer_at(coverage, "launches_checked") > integer_at(coverage, "launches"))
        text_add(problem, "its coverage is damaged");
    else
        check_findings(root, "findings", problem);
    if (!problem->length && json_object_get(root, "suppressed"))
        check_findings(root, "suppressed", problem);
    return !problem->length && !problem->failed;
}

/* Leaves a stored finding with only its own places, and gives those that were folded under it. */
static json_t *take_folded(json_t *finding)
{
    json_t *folded = json_incref(json_object_get(finding, "folded"));
    json_t *places = json_object_get(finding, "source");
    const json_int_t own = integer_at(json_object_get(finding, "detail"), "own_places");
    while (own > 0 && json_array_size(places) > (size_t)own)
        json_array_remove(places, json_array_size(places) - 1);
    return folded;
}

static void merge_findings(struct report *report, const json_t *list, bool are_suppressed)
{
    EACH_ITEM (finding, list) {
        json_auto_t *folded = take_folded(finding);
        const json_t *detail = json_object_get(finding, "detail");
        const json_t *excerpts = json_object_get(detail, "excerpts");
        copy_members(finding, detail, detail_members);
        json_object_set(finding, "kernel_stack", json_object_get(finding, "stack"));
        json_object_del(finding, "stack");
        json_object_set(finding, "notes", json_object_get(detail, "notes"));
        json_object_set_new(finding, "ranks", sorted_ranks(json_object_get(finding, "ranks")));
        EACH_AT (place, finding, "source")
            copy_members(place, json_array_get(excerpts, place_index), excerpt_members);
        /* The first reports had no detail. */
        if (!detail && *string_at(finding, "kernel") && items_at(finding, "source"))
            finding_set(finding, "verb", "launched");
        report_merge(report, finding, are_suppressed);
        merge_findings(report, folded, are_suppressed);
    }
}

static void add_count(unsigned long long *count, const json_t *coverage, const char *member)
{
    *count = (unsigned long long)capped_sum((json_int_t)*count, integer_at(coverage, member));
}

static void merge(struct report *report, const json_t *root)
{
    const json_t *coverage = json_object_get(root, "coverage");
    report->is_a_profile = (report->is_a_profile || !report->merged) && flag_at(root, "profile");
    report->lacks_watchpoints |= flag_at(root, "no_watchpoints");
    report->has_no_checks =
        (report->has_no_checks || !report->merged) && flag_at(root, "no_checks");
    report->is_cut_short |= flag_at(root, "cut_short") || flag_at(root, "unfinished");
    report->merged++;
    merge_findings(report, json_object_get(root, "findings"), false);
    merge_findings(report, json_object_get(root, "suppressed"), true);
    add_count(&report->launches, coverage, "launches");
    add_count(&report->checked, coverage, "launches_checked");
    add_count(&report->sampled, coverage, "launches_sampled");
    add_count(&report->unwatched, coverage, "launches_unwatched");
    add_count(&report->left_out, coverage, "launches_left_out");
    json_array_extend(report->ranks, json_object_get(root, "ranks"));
    EACH_AT (item, root, "devices")
        set_flag(report->devices, json_string_value(item));
    json_array_extend(report->times.stored_rows, json_object_get(root, "times"));
    if (flag_at(root, "unfinished")) {
        json_auto_t *finding = finding_new("unchecked", SEVERITY_NOTE,
                                           "a run was still going, or clsan was killed, when its "
                                           "report was written; its later findings are missing");
        json_object_set_new(finding, "ranks", sorted_ranks(json_object_get(root, "ranks")));
        report_merge(report, finding, false);
    }
}

static json_t *parse_file(const char *path, struct text *problem)
{
    SCOPED struct text text = {0};
    json_error_t error;
    json_t *root = NULL;
    const bool is_read = read_path(path, (size_t)LARGEST_REPORT_MIB << 20, &text);
    const struct span json = without_byte_order_mark(span_of(&text));
    if (!is_read && errno == EFBIG)
        text_format(problem, "it is larger than the limit of %d MiB", LARGEST_REPORT_MIB);
    else if (!is_read)
        text_add(problem, strerror(errno));
    else if (!json.length)
        text_add(problem, "it is empty");
    else if (starts_with(json.bytes, "\xff\xfe") || starts_with(json.bytes, "\xfe\xff"))
        text_add(problem, "it is in UTF-16; save it as UTF-8");
    else if (!(root = json_loadb(json.bytes, json.length, JSON_ALLOW_NUL, &error)))
        text_format(problem, "it is not whole JSON: line %d: %s", error.line, error.text);
    return root;
}

bool report_load(struct report *report, const char *path, struct text *problem)
{
    json_auto_t *root = parse_file(path, problem);
    const bool is_usable = root && is_whole(root, problem);
    if (is_usable)
        merge(report, root);
    return is_usable;
}
