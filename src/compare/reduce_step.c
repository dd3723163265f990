#include "compare/reduce_step.h"

#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "supervise/child.h"

bool succeeds(const char *const *arguments)
{
    SCOPED struct text folder = {0};
    make_scratch(&folder);
    struct child child = {.arguments = arguments, .folder = folder.bytes, .seconds = 60};
    return run_child(&child) && !child.is_late && child.ending.status == 0;
}

bool passes_lint(const struct comparison *comparison)
{
    const char *options = string_at(item_at(comparison->capture, "units", 0), "options");
    return succeeds((const char *[]){command_path().bytes, "--", part_path(LINT_FILE).bytes,
                                     options, comparison->source_path, NULL});
}

/* One stray pointer gives either of two signals, by where it happens to lead. */
static bool is_same_signal(int one, int other)
{
    return one == other || (os_signal_kind(one) == OS_SIGNAL_BAD_ADDRESS &&
                            os_signal_kind(other) == OS_SIGNAL_BAD_ADDRESS);
}

/* The cheapest tests come first. A compiler's crash needs no more than a valid source. */
bool shows_fault(const struct comparison *comparison, const struct goal *goal)
{
    if (!goal->is_invalid && !passes_lint(comparison))
        return false;
    SCOPED_REPLAY struct replay suspect =
        replay_on(comparison, goal->suspect.device, goal->suspect.mode, false);
    if (suspect.outcome != goal->outcome || !is_same_signal(suspect.signal, goal->signal) ||
        suspect.has_built != goal->has_built || suspect.is_compiling != goal->is_compiling)
        return false;
    const struct build build = goal->trusted;
    if (build.device < 0 || (is_broken(&suspect) && suspect.is_compiling))
        return true;
    SCOPED_REPLAY struct replay trusted = replay_on(comparison, build.device, build.mode, false);
    if (trusted.outcome != OUTCOME_RAN ||
        (suspect.outcome == OUTCOME_RAN && !are_apart(comparison, &suspect, &trusted)))
        return false;
    if (suspect.is_compiling)
        return true;
    SCOPED_REPLAY struct replay checked = replay_on(comparison, build.device, build.mode, true);
    return is_fully_checked(&checked) && !items_at(checked.report, "findings");
}

int test_reduction_step(const char *goal_path)
{
    SCOPED struct text stored = {0}, problem = {0};
    if (!read_file(goal_path, sizeof(struct goal), &stored) || stored.length != sizeof(struct goal))
        return EXIT_FAILURE;
    const struct goal *goal = (const struct goal *)stored.bytes;
    char *source = os_real_path(SOURCE_FILE);
    SCOPED_COMPARISON struct comparison comparison = {
        .folder = goal->folder,
        .capture = capture_open(goal->folder.bytes, false, &problem),
        .seconds = goal->seconds,
        .source_path = source,
        .uses_floats = goal->uses_floats};
    const bool shows = comparison.capture && source && shows_fault(&comparison, goal);
    free(source);
    return shows ? EXIT_SUCCESS : EXIT_FAILURE;
}
