#include "compare/comparison.h"

#include "capture/capture.h"
#include "compare/compare.h"
#include "report/print.h"
#include "supervise/child.h"

static bool has_memory(const struct comparison *comparison, const char *state)
{
    return json_object_get(item_at(comparison->capture, "memory", 0), state);
}

const char *device_of(const struct comparison *comparison, const struct replay *row)
{
    const json_t *own = json_object_get(comparison->capture, "device");
    return string_at(row->device < 0 ? own : device_at(row->device), "name");
}

bool has_results(const struct comparison *comparison, const struct replay *replay)
{
    return replay->outcome == OUTCOME_RAN && has_memory(comparison, "before");
}

bool are_apart(const struct comparison *comparison, const struct replay *found,
               const struct replay *expected)
{
    return has_results(comparison, found) && has_results(comparison, expected) &&
           compare_results(comparison, found, expected).likeness == LIKE_APART;
}

bool is_undefined(const json_t *finding)
{
    return strcmp(string_at(finding, "severity"), "error") == 0 &&
           word_in(string_at(finding, "kind"),
                   "out-of-bounds misaligned access-flags image-access arithmetic "
                   "uninitialized-read data-race barrier-divergence");
}

bool is_overflow(const json_t *finding)
{
    return strcmp(string_at(finding, "kind"), "overflow") == 0;
}

bool is_fully_checked(const struct replay *replay)
{
    const json_t *coverage = json_object_get(replay->report, "coverage");
    return replay->outcome == OUTCOME_RAN && integer_at(coverage, "launches") == 1 &&
           integer_at(coverage, "launches_checked") == 1;
}

/* Of the group `suspect`, only an overflow can make results differ between drivers. */
static void drop_harmless(json_t *findings)
{
    for (size_t i = json_array_size(findings); i-- > 0;)
        if (word_in(string_at(json_array_get(findings, i), "kind"),
                    "precision-loss buffer-type unused-argument"))
            json_array_remove(findings, i);
}

struct replay replay_on(const struct comparison *comparison, int device, enum mode mode,
                        bool is_checked)
{
    struct replay replay = {.capture = comparison->folder.bytes,
                            .source = comparison->source_path,
                            .device = device,
                            .mode = mode,
                            .is_checked = is_checked,
                            .seconds = comparison->seconds};
    run_replay(&replay);
    drop_harmless(json_object_get(replay.report, "findings"));
    return replay;
}

static void show_progress(int device, const char *mode)
{
    if (os_is_terminal(OS_ERRORS))
        complain("running on %s: %s", device_name(device), mode);
}

/* One row is left for the capture's own results. Program-scope variables start afresh in a replay,
 * so if there are any, those results say nothing. */
static void add_rows(struct comparison *comparison)
{
    const enum mode own = captured_mode(comparison->capture);
    for (int device = 0; device < (int)device_count(); device++) {
        for (enum mode mode = own == MODE_CAPTURED ? own : MODE_PLAIN;
             mode <= MODE_FAST_MATH && comparison->count < MOST_ROWS - 1; mode++) {
            show_progress(device, mode_name(mode));
            comparison->rows[comparison->count++] = replay_on(comparison, device, mode, false);
        }
    }
    if (has_memory(comparison, "after") && !flag_at(comparison->capture, "has_variables"))
        comparison->rows[comparison->count++] = (struct replay){.device = -1, .mode = own};
}

static bool has_undefined(const json_t *report)
{
    EACH_AT (finding, report, "findings")
        if (is_undefined(finding))
            return true;
    return false;
}

/* It is tried where the kernel has run, and failing that where it has not. A fault that crashes the
 * kernel does not crash its twin, and can look like a compiler's crash as the launch starts. */
static void run_checked(struct comparison *comparison)
{
    enum { MOST_TRIES = 3 };
    int tries = 0;
    for (size_t i = 0; i < 2 * comparison->count && tries < MOST_TRIES; i++) {
        const struct replay *replay = &comparison->rows[i % comparison->count];
        if (replay->device < 0 || replay->mode == MODE_FAST_MATH ||
            (replay->is_compiling && !replay->has_built) || replay->outcome == OUTCOME_FAILED ||
            (replay->outcome == OUTCOME_RAN) != (i < comparison->count))
            continue;
        replay_free(&comparison->check);
        show_progress(replay->device, "checked");
        comparison->check = replay_on(comparison, replay->device, replay->mode, true);
        if (is_fully_checked(&comparison->check) || has_undefined(comparison->check.report))
            return;
        tries += replay->outcome == OUTCOME_HUNG || replay->is_compiling ? MOST_TRIES : 1;
    }
}

/* Agreement with other devices counts most. Of equals, one that was not optimised is likelier to be
 * right, and one with fast math less. */
static size_t score_as_reference(const struct comparison *comparison, const struct replay *replay)
{
    size_t score = replay->mode == MODE_UNOPTIMISED                       ? 3
                   : replay->mode == MODE_FAST_MATH || replay->device < 0 ? 1
                                                                          : 2;
    EACH_ROW (other, comparison)
        if (replay->device >= 0 && other->device >= 0 && other->device != replay->device &&
            has_results(comparison, other) && !are_apart(comparison, replay, other))
            score += 4;
    return score;
}

static void choose_reference(struct comparison *comparison)
{
    size_t best = 0;
    EACH_ROW (row, comparison) {
        const size_t score = has_results(comparison, row) ? score_as_reference(comparison, row) : 0;
        if (score > best) {
            best = score;
            comparison->reference = row;
        }
    }
    EACH_ROW (row, comparison)
        if (has_results(comparison, row))
            *difference_of(comparison, row) =
                compare_results(comparison, row, comparison->reference);
}

void compare(struct comparison *comparison)
{
    EACH_AT (unit, comparison->capture, "units") {
        capture_read_file(comparison->folder.bytes, json_object_get(unit, "source"),
                          &comparison->source);
        text_add(&comparison->source, string_at(unit, "options"));
    }
    comparison->uses_floats = mentions(comparison, "float") || mentions(comparison, "double") ||
                              mentions(comparison, "half") || mentions(comparison, "read_imagef");
    add_rows(comparison);
    if (has_memory(comparison, "before"))
        run_checked(comparison);
    choose_reference(comparison);
    if (!interruption())
        reach_verdict(comparison);
    /* The results may be large, and are of no more use. */
    EACH_ROW (row, comparison)
        if (row->folder.length)
            os_remove_folder(row->folder.bytes);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        replay_free(&comparison->rows[i]);
    replay_free(&comparison->check);
    text_free(&comparison->source);
    json_decref(comparison->evidence);
    json_decref(comparison->divergence);
    json_decref(comparison->capture);
}

json_t *compare_capture(const char *given, double seconds)
{
    SCOPED_COMPARISON struct comparison comparison = {.seconds = seconds};
    comparison.capture = open_given_capture(given, &comparison.folder);
    require_device();
    compare(&comparison);
    if (!interruption())
        find_divergence(&comparison);
    if (interruption())
        return NULL;
    SCOPED struct text out = {0};
    add_comparison(&out, &comparison);
    if (comparison.verdict == VERDICT_DRIVER)
        text_add(&out, "  = hint: `clsan reduce` shrinks the kernel, and `clsan export` writes a "
                       "report for the vendor\n");
    else if (comparison.verdict == VERDICT_PROGRAM)
        text_add(&out, "  = hint: `clsan replay` shows the findings in full\n");
    fputs(text_string(&out), stdout);
    return comparison_json(&comparison);
}
