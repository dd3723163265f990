#include "compare/comparison.h"

#include "capture/capture.h"
#include "compare/compare.h"
#include "report/print.h"
#include "supervise/child.h"
#include <stdio.h>
#include <stdlib.h>

#include <string.h>

static struct results results_of(const struct comparison *comparison, const struct row *row)
{
    return row->replay.folder.length ? (struct results){row->replay.folder.bytes, false}
                                     : (struct results){comparison->folder, true};
}

static const json_t *first_memory(const struct comparison *comparison)
{
    return json_array_get(json_object_get(comparison->capture, "memory"), 0);
}

bool has_results(const struct comparison *comparison, const struct row *row)
{
    return row->replay.outcome == OUTCOME_RAN &&
           json_object_get(first_memory(comparison), "before");
}

struct difference rows_differ(const struct comparison *comparison, const struct row *found,
                              const struct row *expected)
{
    return compare_results(comparison->capture, results_of(comparison, found),
                           results_of(comparison, expected), comparison->uses_floats);
}

bool is_undefined(const json_t *finding)
{
    return strcmp(string_at(finding, "severity"), "error") == 0 &&
           word_in(string_at(finding, "kind"),
                   "out-of-bounds misaligned access-flags image-access arithmetic "
                   "uninitialized-read data-race barrier-divergence");
}

bool is_fully_checked(const struct replay *replay)
{
    const json_t *coverage = json_object_get(replay->report, "coverage");
    return replay->outcome == OUTCOME_RAN && integer_at(coverage, "launches") == 1 &&
           integer_at(coverage, "launches_checked") == 1;
}

static void show_progress(const char *device, const char *mode)
{
    if (os_is_terminal(OS_ERRORS))
        complain("running on %s: %s", device, mode);
}

static void add_row(struct comparison *comparison, int device, enum mode mode)
{
    if (comparison->count == MOST_ROWS - 1)
        return;
    struct row *row = &comparison->rows[comparison->count++];
    row->device = list_devices()->items[device].name;
    row->replay = (struct replay){.capture = comparison->folder,
                                  .device = device,
                                  .mode = mode,
                                  .seconds = comparison->seconds};
    show_progress(row->device, mode_name(mode));
    run_replay(&row->replay);
}

/* Program-scope variables start afresh in a replay, so such a capture's results say nothing. */
static void add_captured_row(struct comparison *comparison)
{
    if (!json_object_get(first_memory(comparison), "after") ||
        json_is_true(json_object_get(comparison->capture, "has_variables")))
        return;
    comparison->rows[comparison->count++] =
        (struct row){.replay = {.device = -1, .mode = captured_mode(comparison->capture)},
                     .device = string_at(json_object_get(comparison->capture, "device"), "name")};
}

static bool has_undefined(const json_t *report)
{
    const json_t *finding;
    size_t index;
    json_array_foreach (json_object_get(report, "findings"), index, finding)
        if (is_undefined(finding))
            return true;
    return false;
}

/* It is tried where the kernel has run, and failing that where it has not. A fault that crashes the
 * kernel does not crash its twin, and can look like a compiler's crash as the launch starts. */
static void check(struct comparison *comparison)
{
    enum { MOST_TRIES = 3 };
    int tries = 0;
    for (size_t i = 0; i < 2 * comparison->count && tries < MOST_TRIES; i++) {
        const struct row *row = &comparison->rows[i % comparison->count];
        const struct replay *replay = &row->replay;
        if (replay->device < 0 || replay->mode == MODE_FAST_MATH ||
            (replay->is_compiling && !replay->has_built) || replay->outcome == OUTCOME_FAILED ||
            (replay->outcome == OUTCOME_RAN) != (i < comparison->count))
            continue;
        replay_free(&comparison->check);
        comparison->check = (struct replay){.capture = comparison->folder,
                                            .device = replay->device,
                                            .mode = replay->mode,
                                            .is_checked = true,
                                            .seconds = comparison->seconds};
        show_progress(row->device, "checked");
        run_replay(&comparison->check);
        if (is_fully_checked(&comparison->check) || has_undefined(comparison->check.report))
            return;
        tries += replay->outcome == OUTCOME_HUNG || replay->is_compiling ? MOST_TRIES : 1;
    }
}

/* Of equals, one that was not optimised is likelier to be right, and one with fast math less. */
static void choose_reference(struct comparison *comparison)
{
    size_t best = 0;
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        size_t score = row->replay.mode == MODE_UNOPTIMISED                           ? 3
                       : row->replay.mode == MODE_FAST_MATH || row->replay.device < 0 ? 1
                                                                                      : 2;
        if (!has_results(comparison, row))
            continue;
        for (const struct row *other = comparison->rows;
             other < comparison->rows + comparison->count; other++)
            if (has_results(comparison, other) && other->replay.device != row->replay.device &&
                other->replay.device >= 0 && row->replay.device >= 0 &&
                rows_differ(comparison, row, other).likeness != LIKE_APART)
                score += 4;
        if (score > best) {
            best = score;
            comparison->reference = row;
        }
    }
    for (struct row *row = comparison->rows; row < comparison->rows + comparison->count; row++)
        if (comparison->reference && has_results(comparison, row))
            row->difference = rows_differ(comparison, row, comparison->reference);
}

struct comparison *compare(const char *folder, const json_t *capture, double seconds)
{
    struct comparison *comparison = calloc(1, sizeof *comparison);
    const json_t *unit;
    size_t index;
    if (!comparison)
        exit(EXIT_SETUP);
    *comparison = (struct comparison){
        .folder = folder, .capture = capture, .seconds = seconds, .evidence = json_array()};
    json_array_foreach (json_object_get(comparison->capture, "units"), index, unit) {
        capture_read_file(comparison->folder, json_object_get(unit, "source"), &comparison->source);
        text_add(&comparison->source, string_at(unit, "options"));
    }
    static const char *const floating[] = {"float", "double", "half", "read_imagef"};
    for (size_t i = 0; i < COUNT_OF(floating); i++)
        comparison->uses_floats |= strstr(text_string(&comparison->source), floating[i]) != NULL;
    const enum mode first =
        captured_mode(comparison->capture) == MODE_CAPTURED ? MODE_CAPTURED : MODE_PLAIN;
    for (size_t device = 0; device < list_devices()->count; device++)
        for (enum mode mode = first; mode <= MODE_FAST_MATH; mode++)
            add_row(comparison, (int)device, mode);
    add_captured_row(comparison);
    if (json_object_get(first_memory(comparison), "before"))
        check(comparison);
    choose_reference(comparison);
    if (!interruption())
        reach_verdict(comparison);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        replay_free(&comparison->rows[i].replay);
    replay_free(&comparison->check);
    text_free(&comparison->source);
    json_decref(comparison->evidence);
    free(comparison);
}

json_t *compare_capture(const char *given, double seconds)
{
    struct path folder;
    struct text out = {0};
    json_t *capture = open_given_capture(given, &folder);
    required_devices();
    struct comparison *comparison = compare(folder.bytes, capture, seconds);
    add_comparison(&out, comparison);
    if (comparison->verdict == VERDICT_DRIVER)
        text_add(&out, "  = hint: `clsan reduce` shrinks the kernel, and `clsan export` writes a "
                       "report for the vendor\n");
    else if (comparison->verdict == VERDICT_PROGRAM)
        text_add(&out, "  = hint: `clsan replay` shows the findings in full\n");
    json_t *result = interruption() ? NULL : comparison_json(comparison);
    if (result)
        fputs(text_string(&out), stdout);
    text_free(&out);
    comparison_free(comparison);
    json_decref(capture);
    return result;
}
