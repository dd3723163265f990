#include "cli/reduce_step.h"

#include "capture/capture.h"
#include "compare/child.h"
#include "compare/comparison.h"
#include "supervise/parts.h"

#include <signal.h>
#include <stdlib.h>

enum { LINT_SECONDS = 60 };

bool passes_lint(const json_t *capture, const char *source)
{
    const struct path self = command_path(), linter = part_path(LINT_FILE);
    struct text folder = {0};
    make_scratch(&folder);
    const char *options =
        string_at(json_array_get(json_object_get(capture, "units"), 0), "options");
    struct child child = {
        .arguments = (const char *[]){self.bytes, "--", linter.bytes, options, source, NULL},
        .folder = folder.bytes,
        .seconds = LINT_SECONDS};
    const bool passes = run_child(&child) && !child.is_late && child.status == 0;
    text_free(&folder);
    return passes;
}

static struct row run_as(const json_t *goal, const char *role, const char *source, bool is_checked)
{
    const json_t *build = json_object_get(goal, role);
    struct row row = {.trial = {.capture = string_at(goal, "capture"),
                                .source = source,
                                .device = (int)integer_at(build, "device"),
                                .mode = (enum mode)integer_at(build, "mode"),
                                .is_checked = is_checked,
                                .seconds = json_real_value(json_object_get(goal, "seconds"))}};
    run_trial(&row.trial);
    return row;
}

static bool is_clean(const json_t *goal, const char *source)
{
    struct row checked = run_as(goal, "sound", source, true);
    const bool is_clear = is_fully_checked(&checked.trial) &&
                          !json_array_size(json_object_get(checked.trial.report, "findings"));
    trial_free(&checked.trial);
    return is_clear;
}

/* One stray pointer gives either of two signals, by where it happens to lead. */
static int signal_class(json_int_t signal)
{
    return signal == SIGBUS ? SIGSEGV : (int)signal;
}

/* The cheapest tests come first. A compiler's crash needs no more than a valid source. */
bool shows_fault(const json_t *goal, const json_t *capture, const char *source)
{
    if (!json_is_true(json_object_get(goal, "is_invalid")) && !passes_lint(capture, source))
        return false;
    struct row suspect = run_as(goal, "suspect", source, false), sound = {0};
    const struct trial *trial = &suspect.trial;
    bool shows = trial->outcome == integer_at(goal, "outcome") &&
                 signal_class(trial->signal) == signal_class(integer_at(goal, "signal")) &&
                 trial->has_built == json_is_true(json_object_get(goal, "has_built")) &&
                 trial->is_compiling == json_is_true(json_object_get(goal, "is_compiling"));
    if (shows && json_object_get(goal, "sound") && !(is_broken(trial) && trial->is_compiling)) {
        sound = run_as(goal, "sound", source, false);
        shows = sound.trial.outcome == OUTCOME_RAN;
        if (shows && trial->outcome == OUTCOME_RAN)
            shows = compare_results(capture, (struct results){trial->folder.bytes, false},
                                    (struct results){sound.trial.folder.bytes, false},
                                    json_is_true(json_object_get(goal, "uses_floats")))
                        .likeness == LIKE_APART;
        shows = shows && (trial->is_compiling || is_clean(goal, source));
    }
    trial_free(&suspect.trial);
    trial_free(&sound.trial);
    return shows;
}

int take_step(const char *goal_text)
{
    json_t *goal = json_loads(goal_text, 0, NULL);
    struct text problem = {0};
    struct path source;
    json_t *capture = capture_open(string_at(goal, "capture"), false, &problem);
    const bool shows =
        capture && realpath(SOURCE_FILE, source.bytes) && shows_fault(goal, capture, source.bytes);
    json_decref(capture);
    json_decref(goal);
    text_free(&problem);
    return shows ? EXIT_SUCCESS : EXIT_FAILURE;
}
