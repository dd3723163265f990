#include "compare/comparison.h"

#include "capture/capture.h"
#include "compare/child.h"
#include "report/print.h"

#include <string.h>
#include <unistd.h>

static struct results results_of(const struct comparison *comparison, const struct row *row)
{
    return row->trial.folder.length ? (struct results){row->trial.folder.bytes, false}
                                    : (struct results){comparison->folder, true};
}

static const json_t *first_memory(const struct comparison *comparison)
{
    return json_array_get(json_object_get(comparison->capture, "memory"), 0);
}

bool has_results(const struct comparison *comparison, const struct row *row)
{
    return row->trial.outcome == OUTCOME_RAN && json_object_get(first_memory(comparison), "before");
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

bool is_fully_checked(const struct trial *trial)
{
    const json_t *coverage = json_object_get(trial->report, "coverage");
    return trial->outcome == OUTCOME_RAN && integer_at(coverage, "launches") == 1 &&
           integer_at(coverage, "launches_checked") == 1;
}

static void show_progress(const struct comparison *comparison, const char *device, const char *mode)
{
    if (comparison->shows_progress && isatty(STDERR_FILENO))
        complain("running on %s: %s", device, mode);
}

static void add_row(struct comparison *comparison, int device, enum mode mode)
{
    if (comparison->count == MOST_ROWS - 1)
        return;
    struct row *row = &comparison->rows[comparison->count++];
    row->device = string_at(json_array_get(comparison->devices, (size_t)device), "name");
    row->trial = (struct trial){.capture = comparison->folder,
                                .device = device,
                                .mode = mode,
                                .seconds = comparison->seconds};
    show_progress(comparison, row->device, mode_name(mode));
    run_trial(&row->trial);
}

/* Program-scope variables start afresh in a replay, so such a capture's results say nothing. */
static void add_captured_row(struct comparison *comparison)
{
    if (!json_object_get(first_memory(comparison), "after") ||
        json_is_true(json_object_get(comparison->capture, "has_variables")))
        return;
    comparison->rows[comparison->count++] =
        (struct row){.trial = {.device = -1, .mode = captured_mode(comparison->capture)},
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
        const struct trial *trial = &row->trial;
        if (trial->device < 0 || trial->mode == MODE_FAST_MATH ||
            (trial->is_compiling && !trial->has_built) || trial->outcome == OUTCOME_FAILED ||
            (trial->outcome == OUTCOME_RAN) != (i < comparison->count))
            continue;
        trial_free(&comparison->check);
        comparison->check = (struct trial){.capture = comparison->folder,
                                           .device = trial->device,
                                           .mode = trial->mode,
                                           .is_checked = true,
                                           .seconds = comparison->seconds};
        show_progress(comparison, row->device, "checked");
        run_trial(&comparison->check);
        if (is_fully_checked(&comparison->check) || has_undefined(comparison->check.report))
            return;
        tries += trial->outcome == OUTCOME_HUNG || trial->is_compiling ? MOST_TRIES : 1;
    }
}

/* Of equals, one that was not optimised is likelier to be right, and one with fast math less. */
static void choose_reference(struct comparison *comparison)
{
    size_t best = 0;
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        size_t score = row->trial.mode == MODE_UNOPTIMISED                          ? 3
                       : row->trial.mode == MODE_FAST_MATH || row->trial.device < 0 ? 1
                                                                                    : 2;
        if (!has_results(comparison, row))
            continue;
        for (const struct row *other = comparison->rows;
             other < comparison->rows + comparison->count; other++)
            if (has_results(comparison, other) && other->trial.device != row->trial.device &&
                other->trial.device >= 0 && row->trial.device >= 0 &&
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

void compare(struct comparison *comparison)
{
    const json_t *unit;
    size_t index;
    json_array_foreach (json_object_get(comparison->capture, "units"), index, unit) {
        capture_read_file(comparison->folder, json_object_get(unit, "source"), &comparison->source);
        text_add(&comparison->source, string_at(unit, "options"));
    }
    static const char *const floating[] = {"float", "double", "half", "read_imagef"};
    for (size_t i = 0; i < COUNT_OF(floating); i++)
        comparison->uses_floats |= strstr(text_string(&comparison->source), floating[i]) != NULL;
    const enum mode first =
        captured_mode(comparison->capture) == MODE_CAPTURED ? MODE_CAPTURED : MODE_PLAIN;
    for (size_t device = 0; device < json_array_size(comparison->devices); device++)
        for (enum mode mode = first; mode <= MODE_FAST_MATH; mode++)
            add_row(comparison, (int)device, mode);
    add_captured_row(comparison);
    if (json_object_get(first_memory(comparison), "before"))
        check(comparison);
    choose_reference(comparison);
    comparison->evidence = json_array();
    if (!interruption())
        reach_verdict(comparison);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        trial_free(&comparison->rows[i].trial);
    trial_free(&comparison->check);
    text_free(&comparison->source);
    json_decref(comparison->evidence);
}
