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
    text_format(out, "\nverdict: %s (%s)\n", verdicts[comparison->verdict].name,
                verdicts[comparison->verdict].meaning);
    EACH_ITEM (sentence, comparison->evidence)
        add_shown_line(out, "  = %s", json_string_value(sentence));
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
    }
    return json_pack("{si ss sO ss so so}", "version", 1, "verdict",
                     verdicts[comparison->verdict].name, "evidence", comparison->evidence, "kernel",
                     string_at(comparison->capture, "kernel"), "runs", runs, "findings",
                     findings ? json_incref(findings) : json_array());
}
