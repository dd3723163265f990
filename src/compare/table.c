/* A comparison, for a person and for a script. */
#include "compare/comparison.h"
#include "report/print.h"

#include <string.h>

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"undecided", "agree", "rounding", "driver", "program"};
    return names[verdict];
}

static const char *build_of(const struct row *row)
{
    return row->replay.device < 0 ? "in the capture" : mode_name(row->replay.mode);
}

static void add_result(struct text *out, const struct comparison *comparison, const struct row *row)
{
    const struct difference *difference = &row->difference;
    if (row->replay.outcome != OUTCOME_RAN) {
        text_add(out, text_string(&row->replay.words));
    } else if (!difference->likeness) {
        text_add(out, row == comparison->reference ? "the reference"
                      : comparison->reference      ? "the same"
                                                   : "compiles");
    } else {
        text_format(out, "%llu value%s differ%s", difference->count, plural(difference->count),
                    difference->count == 1 ? "s" : "");
        if (difference->most_ulps)
            text_format(out, ", by up to %llu ULP%s", difference->most_ulps,
                        plural(difference->most_ulps));
        text_format(out, ": %s", difference->first);
    }
}

void add_comparison(struct text *out, const struct comparison *comparison)
{
    static const char *const meanings[] = {
        "the evidence points at neither side", "no configuration fails or differs",
        "the differences are those that floating point allows", "the fault is the driver's",
        "the kernel's behaviour is undefined"};
    const json_t *sentence;
    size_t index;
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        struct text result = {0};
        if (row == comparison->rows || row[-1].replay.device != row->replay.device) {
            if (row->replay.device >= 0)
                text_format(out, "device %d, ", row->replay.device);
            add_shown(out, row->device);
            text_add(out, "\n");
        }
        add_result(&result, comparison, row);
        text_format(out, "  %-17s", build_of(row));
        add_shown(out, text_string(&result));
        text_add(out, "\n");
        text_free(&result);
    }
    text_format(out, "\nverdict: %s (%s)\n", verdict_name(comparison->verdict),
                meanings[comparison->verdict]);
    json_array_foreach (comparison->evidence, index, sentence) {
        text_add(out, "  = ");
        add_shown(out, json_string_value(sentence));
        text_add(out, "\n");
    }
}

json_t *comparison_json(const struct comparison *comparison)
{
    static const char *const outcomes[] = {"ran", "failed", "crashed", "hung"};
    json_t *runs = json_array(), *findings = json_object_get(comparison->check.report, "findings");
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        struct text result = {0};
        add_result(&result, comparison, row);
        json_array_append_new(
            runs,
            json_pack("{ss ss ss so sI sI}", "device", row->device, "build", build_of(row),
                      "outcome", outcomes[row->replay.outcome], "result",
                      json_text(span_of(&result)), "differing", (json_int_t)row->difference.count,
                      "most_ulps",
                      (json_int_t)(row->difference.most_ulps >> 63 ? ~0ULL >> 1
                                                                   : row->difference.most_ulps)));
        text_free(&result);
    }
    return json_pack("{si ss sO ss so so}", "version", 1, "verdict",
                     verdict_name(comparison->verdict), "evidence", comparison->evidence, "kernel",
                     string_at(comparison->capture, "kernel"), "runs", runs, "findings",
                     findings ? json_incref(findings) : json_array());
}
