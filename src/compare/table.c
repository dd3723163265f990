/* A comparison, for a person and for a script. */
#include "compare/comparison.h"
#include "report/print.h"

static const struct {
    const char *name, *meaning;
} verdicts[] = {{"undecided", "the evidence points at neither side"},
                {"agree", "no configuration fails or differs"},
                {"rounding", "the differences are those that floating point allows"},
                {"driver", "the fault is the driver's"},
                {"program", "the kernel's behaviour is undefined"}};

static const char *build_of(const struct replay *row)
{
    return row->device < 0 ? "in the capture" : mode_name(row->mode);
}

static struct text result_of(const struct comparison *comparison, const struct replay *row)
{
    const struct difference *difference = difference_of(comparison, row);
    if (row->outcome != OUTCOME_RAN)
        return text_new("%s", text_string(&row->words));
    if (!difference->likeness)
        return text_new(row == comparison->reference ? "the reference"
                        : comparison->reference      ? "the same"
                                                     : "compiles");
    struct text out = text_new("%llu value%s differ%s", difference->count,
                               plural(difference->count), difference->count == 1 ? "s" : "");
    if (difference->most_ulps)
        text_format(&out, ", by up to %llu ULP%s", difference->most_ulps,
                    plural(difference->most_ulps));
    text_format(&out, ": %s", difference->first);
    return out;
}

/* Each log is shown once, whole. */
static void add_logs(struct text *out, const struct comparison *comparison)
{
    EACH_ROW (row, comparison) {
        const struct replay *first = comparison->rows;
        while (strcmp(text_string(&first->build_log), text_string(&row->build_log)) != 0)
            first++;
        if (first != row || !row->build_log.length)
            continue;
        text_add(out, "\n");
        add_shown_line(out, "the log of the build on %s (%s):", device_of(comparison, row),
                       build_of(row));
        for (const char *line = row->build_log.bytes; *line; line = next_line(line))
            add_shown_line(out, "  %.*s", (int)strcspn(line, "\r\n"), line);
    }
}

static void add_divergence(struct text *out, const json_t *found, const char *lead)
{
    SCOPED struct text item = {0};
    EACH_AT (id, found, "item")
        text_format(&item, "%s%lld", id_index ? ", " : "", json_integer_value(id));
    add_shown_line(out, "  = %s at %s:%lld, in work-item (%s)%s: `%s`", lead,
                   string_at(found, "file"), integer_at(found, "line"), text_string(&item),
                   flag_at(found, "is_after_gap") ? ", or in dropped steps before that" : "",
                   string_at(found, "statement"));
    EACH_AT (run, found, "runs")
        add_shown_line(out, "      %s, on %s (%s)", string_at(run, "event"),
                       string_at(run, "device"), string_at(run, "build"));
}

void add_comparison(struct text *out, const struct comparison *comparison)
{
    EACH_ROW (row, comparison) {
        SCOPED struct text result = result_of(comparison, row);
        if (row->device < 0)
            add_shown_line(out, "%s", device_of(comparison, row));
        else if (row == comparison->rows || row[-1].device != row->device)
            add_shown_line(out, "device %d, %s", row->device, device_of(comparison, row));
        add_shown_line(out, "  %-17s%s", build_of(row), text_string(&result));
    }
    add_logs(out, comparison);
    text_format(out, "\nverdict: %s (%s)\n", verdicts[comparison->verdict].name,
                verdicts[comparison->verdict].meaning);
    EACH_ITEM (sentence, comparison->evidence)
        add_shown_line(out, "  = %s", json_string_value(sentence));
    const json_t *rounding = json_object_get(comparison->divergence, "after_rounding");
    if (rounding)
        add_divergence(out, rounding, "they first round differently");
    if (comparison->divergence)
        add_divergence(out, comparison->divergence,
                       rounding ? "they part by more than rounding" : "they first part");
}

json_t *comparison_json(const struct comparison *comparison)
{
    static const char *const outcomes[] = {"ran", "failed", "crashed", "hung"};
    json_t *runs = json_array(), *findings = json_object_get(comparison->check.report, "findings");
    EACH_ROW (row, comparison) {
        SCOPED struct text result = result_of(comparison, row);
        const struct difference *difference = difference_of(comparison, row);
        const unsigned long long ulps = difference->most_ulps;
        json_array_append_new(
            runs, json_pack("{ss ss ss so sI sI}", "device", device_of(comparison, row), "build",
                            build_of(row), "outcome", outcomes[row->outcome], "result",
                            json_text(span_of(&result)), "differing", (json_int_t)difference->count,
                            "most_ulps", ulps > LLONG_MAX ? LLONG_MAX : (json_int_t)ulps));
        if (row->build_log.length)
            json_object_set_new(json_array_get(runs, json_array_size(runs) - 1), "log",
                                json_text(span_of(&row->build_log)));
    }
    return json_pack("{si ss sO ss so so sO*}", "version", 1, "verdict",
                     verdicts[comparison->verdict].name, "evidence", comparison->evidence, "kernel",
                     string_at(comparison->capture, "kernel"), "runs", runs, "findings",
                     findings ? json_incref(findings) : json_array(), "divergence",
                     comparison->divergence);
}
