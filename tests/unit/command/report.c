#include "report/print.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static json_t *fault_at(int line)
{
    json_t *finding = finding_new("out-of-bounds", SEVERITY_ERROR, "a fault");
    json_t *site = json_pack("{ss si}", "file", "k.cl", "line", line);
    finding_add_source(finding, site, "here");
    json_decref(site);
    return finding;
}

static void findings_at_one_place_are_one(void **state)
{
    (void)state;
    struct report report = report_new();
    const json_t *first = report_add(&report, fault_at(3));
    assert_null(report_add(&report, fault_at(3)));
    assert_non_null(report_add(&report, fault_at(4)));
    assert_int_equal(integer_at(first, "count"), 2);
    assert_int_equal(report.counts[SEVERITY_ERROR], 2);
    report_free(&report);
}

static void the_closing_line_claims_only_what_was_checked(void **state)
{
    (void)state;
    static const struct {
        struct report report;
        const char *line;
    } cases[] = {
        {{.launches = 2, .checked = 2}, "no errors; 2 of 2 launches checked"},
        {{.is_a_lint = true}, "no errors"},
        {{.launches = 0}, "no kernel was launched, so none was checked"},
        {{.counts[SEVERITY_NOTE] = 2}, "2 notes; no kernel was launched, so none was checked"},
        {{.launches = 2, .checked = 1, .is_cut_short = true},
         "the run was cut short; 1 of 2 launches checked"},
        {{.launches = 1, .checked = 1, .is_cut_short = true, .counts[SEVERITY_ERROR] = 1},
         "1 error; the run was cut short; 1 of 1 launches checked"},
        {{.launches = 1, .checked = 1, .has_no_checks = true}, "1 launch ran with no checks"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text line = {0};
        add_summary(&line, &cases[i].report);
        assert_string_equal(line.bytes, cases[i].line);
        text_free(&line);
    }
}

static void ranks_are_shown_in_runs(void **state)
{
    (void)state;
    struct text shown = {0};
    json_t *ranks = json_pack("[iiiii]", 7, 2, 0, 1, 2);
    add_ranks(&shown, ranks);
    assert_string_equal(shown.bytes, "ranks 0-2, 7");
    json_decref(ranks);
    text_free(&shown);
}

static void spans_may_come_before_their_activity(void **state)
{
    (void)state;
    const struct time_span spans[] = {{.activity = 1, .length = 30},
                                      {.activity = 1, .length = 10},
                                      {.activity = -1, .length = 99}};
    json_t *description = json_pack("{si ss}", "activity", 1, "name", "k");
    struct times times = {0};
    times_take(&times, &(struct received_message){.head.kind = MESSAGE_SPANS,
                                                  .body = {(const char *)spans, sizeof spans}});
    times_take(&times,
               &(struct received_message){.head.kind = MESSAGE_ACTIVITY, .json = description});
    json_t *rows = times_rows(&times), *row = json_array_get(rows, 0);
    assert_int_equal(json_array_size(rows), 1);
    assert_string_equal(string_at(row, "name"), "k");
    assert_int_equal(integer_at(row, "total_ns"), 40);
    assert_int_equal(integer_at(row, "shortest_ns"), 10);
    json_decref(rows);
    json_decref(description);
    times_free(&times);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_at_one_place_are_one),
        cmocka_unit_test(the_closing_line_claims_only_what_was_checked),
        cmocka_unit_test(ranks_are_shown_in_runs),
        cmocka_unit_test(spans_may_come_before_their_activity)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
