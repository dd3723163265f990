#include "compare/reduce_step.h"

#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/comparison.h"
#include "supervise/child.h"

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
    const bool passes = run_child(&child) && !child.is_late && child.ending.status == 0;
    text_free(&folder);
    return passes;
}

static struct replay replay_as(const struct goal *goal, struct build build, const char *source,
                               bool is_checked)
{
    struct replay replay = {.capture = goal->capture,
                            .source = source,
                            .device = build.device,
                            .mode = build.mode,
                            .is_checked = is_checked,
                            .seconds = goal->seconds};
    run_replay(&replay);
    return replay;
}

static bool is_clean(const struct goal *goal, const char *source)
{
    struct replay checked = replay_as(goal, goal->sound, source, true);
    const bool is_clear =
        is_fully_checked(&checked) && !json_array_size(json_object_get(checked.report, "findings"));
    replay_free(&checked);
    return is_clear;
}

/* One stray pointer gives either of two signals, by where it happens to lead. */
static bool is_same_signal(int one, int other)
{
    return one == other || (os_signal_kind(one) == OS_SIGNAL_BAD_ADDRESS &&
                            os_signal_kind(other) == OS_SIGNAL_BAD_ADDRESS);
}

/* The cheapest tests come first. A compiler's crash needs no more than a valid source. */
bool shows_fault(const struct goal *goal, const json_t *capture, const char *source)
{
    if (!goal->is_invalid && !passes_lint(capture, source))
        return false;
    struct replay suspect = replay_as(goal, goal->suspect, source, false), sound = {0};
    bool shows = suspect.outcome == goal->outcome && is_same_signal(suspect.signal, goal->signal) &&
                 suspect.has_built == goal->has_built && suspect.is_compiling == goal->is_compiling;
    if (shows && goal->sound.device >= 0 && !(is_broken(&suspect) && suspect.is_compiling)) {
        sound = replay_as(goal, goal->sound, source, false);
        shows = sound.outcome == OUTCOME_RAN;
        if (shows && suspect.outcome == OUTCOME_RAN)
            shows = compare_results(capture, (struct results){suspect.folder.bytes, false},
                                    (struct results){sound.folder.bytes, false}, goal->uses_floats)
                        .likeness == LIKE_APART;
        shows = shows && (suspect.is_compiling || is_clean(goal, source));
    }
    replay_free(&suspect);
    replay_free(&sound);
    return shows;
}

/* Its numbers, and then the folder, which may hold anything. */
void add_goal(struct text *out, const struct goal *goal)
{
    text_format(out, "%d %d %d %d %d %d %d %d %d %d %g %s", goal->suspect.device,
                goal->suspect.mode, goal->sound.device, goal->sound.mode, goal->outcome,
                goal->signal, goal->has_built, goal->is_compiling, goal->uses_floats,
                goal->is_invalid, goal->seconds, goal->capture);
}

static struct goal goal_in(const char *text)
{
    int words[10];
    char *rest = (char *)text;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = (int)strtol(rest, &rest, 10);
    const double seconds = strtod(rest, &rest);
    return (struct goal){.capture = rest + (*rest == ' '),
                         .suspect = {words[0], words[1]},
                         .sound = {words[2], words[3]},
                         .outcome = words[4],
                         .signal = words[5],
                         .has_built = words[6],
                         .is_compiling = words[7],
                         .uses_floats = words[8],
                         .is_invalid = words[9],
                         .seconds = seconds};
}

int judge_reduction_step(const char *goal_text)
{
    const struct goal goal = goal_in(goal_text);
    struct text problem = {0};
    json_t *capture = capture_open(goal.capture, false, &problem);
    char *source = os_real_path(SOURCE_FILE);
    const bool shows = capture && source && shows_fault(&goal, capture, source);
    free(source);
    json_decref(capture);
    text_free(&problem);
    return shows ? EXIT_SUCCESS : EXIT_FAILURE;
}
