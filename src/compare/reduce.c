/* Shrinks a kernel. C-Vise proposes smaller sources, and for each it runs `clsan reduce` again with
 * the goal in a file. That step succeeds if the source is still valid and still shows the
 * fault. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/reduce_step.h"
#include "os/clock.h"
#include "report/print.h"
#include "supervise/child.h"

#include <math.h>

#define SELF_VARIABLE "CLSAN_REDUCE_COMMAND"

enum { STARTING_S = 60, PROGRESS_S = 2 };

static struct build build_of(const struct replay *row)
{
    return row ? (struct build){row->device, row->mode} : (struct build){.device = -1};
}

/* False if no driver here is at fault. A step that has become endless is cut short. */
static bool find_goal(struct comparison *comparison, struct goal *goal)
{
    require_device();
    compare(comparison);
    SCOPED struct text out = {0};
    if (interruption())
        return false;
    add_comparison(&out, comparison);
    puts(text_string(&out));
    fflush(stdout);
    if (comparison->verdict != VERDICT_DRIVER || comparison->suspect->device < 0) {
        complain("there is nothing to reduce: %s", comparison->verdict == VERDICT_PROGRAM
                                                       ? "fix the kernel's own fault first"
                                                       : "no driver here is shown to be at fault");
        return false;
    }
    const struct replay *replay = comparison->suspect;
    const double enough = 10 + 5 * fmax(replay->took, comparison->check.took);
    comparison->seconds = fmin(enough, comparison->seconds);
    *goal = (struct goal){.folder = comparison->folder,
                          .suspect = build_of(comparison->suspect),
                          .trusted = build_of(comparison->trusted),
                          .outcome = replay->outcome,
                          .signal = replay->signal,
                          .has_built = replay->has_built,
                          .is_compiling = replay->is_compiling,
                          .uses_floats = comparison->uses_floats,
                          .seconds = comparison->seconds};
    return true;
}

struct progress {
    const char *path;
    uint64_t first, shown;
    double start, shown_at;
};

/* Some passes only indent the source anew, which makes it longer for a while. */
static void show_progress(void *data)
{
    struct progress *progress = data;
    struct os_status status;
    const double now = os_seconds();
    if (now - progress->shown_at < PROGRESS_S || !os_path_status(progress->path, &status) ||
        status.size >= progress->shown || !status.size)
        return;
    progress->shown = status.size;
    progress->shown_at = now;
    complain("%lld of %lld bytes are left, after %.0f s", (long long)status.size,
             (long long)progress->first, now - progress->start);
}

static void show_failure(struct text *log)
{
    enum { SHOWN_BYTES = 2000 };
    complain("C-Vise failed; its log ends with:");
    char *rest = log->length > SHOWN_BYTES ? log->bytes + log->length - SHOWN_BYTES : log->bytes;
    for (const char *line; (line = split_off(&rest, "\n")) && rest;)
        complain("  %s", line);
}

static bool run_cvise(const struct goal *goal, const char *folder, struct progress *progress,
                      double seconds)
{
    SCOPED struct text script = text_new("%s/step.sh", folder);
    SCOPED struct text goal_path = text_new("%s/goal", folder);
    SCOPED struct text timeout = text_new("%.0f", 4 * goal->seconds + STARTING_S), log = {0};
    replace_file(text_string(&goal_path), (struct span){(const char *)goal, sizeof *goal});
    os_set_variable(GOAL_VARIABLE, text_string(&goal_path));
    os_set_variable(SELF_VARIABLE, command_path().bytes);
    const char step[] = "#!/bin/sh\nTMPDIR=$PWD exec \"$" SELF_VARIABLE "\" reduce\n";
    os_replace_file(text_string(&script), step, sizeof step - 1, true);
    const char *const arguments[] = {"cvise",     "--tidy",      "--pass-group=opencl-120",
                                     "--timeout", timeout.bytes, script.bytes,
                                     SOURCE_FILE, NULL};
    struct child child = {.arguments = arguments,
                          .folder = folder,
                          .seconds = seconds,
                          .tick = show_progress,
                          .data = progress};
    const bool is_stopped = !run_child(&child) || child.is_late;
    read_in(folder, "log", &log);
    if (is_stopped)
        complain("stopped before the end%s", child.is_late ? "; --total-time gives it longer" : "");
    else if (child.ending.status)
        show_failure(&log);
    return is_stopped || !child.ending.status;
}

/* The results that were captured are no longer this kernel's. */
static bool save_reduced(json_t *capture, struct span source, const struct goal *goal,
                         const char *to)
{
    json_t *unit = item_at(capture, "units", 0);
    SCOPED struct text options = {0};
    if (json_object_set_new(unit, "source", capture_write_file(to, SOURCE_FILE, source)) != 0)
        return false;
    add_mode_options(goal->suspect.mode, string_at(unit, "options"), &options);
    json_object_set_new(unit, "options", json_text(span_of(&options)));
    if (captured_device(capture) != goal->suspect.device)
        json_object_set(capture, "device", device_at(goal->suspect.device));
    json_object_del(capture, "findings");
    EACH_AT (memory, capture, "memory") {
        json_t *before = json_object_get(memory, "before");
        json_object_del(memory, "after");
        if (before && json_object_set_new(memory, "before",
                                          capture_copy_file(goal->folder.bytes, before, to,
                                                            string_at(before, "file"))) != 0)
            return false;
    }
    return capture_save(to, capture);
}

static bool write_reduced(json_t *capture, struct span source, const struct goal *goal,
                          const char *output)
{
    SCOPED struct text draft = text_new("%s.XXXXXX", output);
    if (os_make_unique_folder(draft.bytes) && save_reduced(capture, source, goal, draft.bytes) &&
        os_rename(draft.bytes, output))
        return true;
    complain("cannot write `%s`: %s", output, strerror(errno));
    os_remove_folder(draft.bytes);
    return false;
}

static bool reduce(struct comparison *comparison, const char *output, double seconds)
{
    SCOPED struct text folder = {0}, original = {0}, reduced = {0}, shown = {0};
    struct goal goal;
    if (!find_goal(comparison, &goal))
        return false;
    make_scratch(&folder);
    SCOPED struct text path = text_new("%s/" SOURCE_FILE, folder.bytes);
    const json_t *unit = item_at(comparison->capture, "units", 0);
    capture_read_file(goal.folder.bytes, json_object_get(unit, "source"), &original);
    replace_file(text_string(&path), span_of(&original));
    struct progress progress = {path.bytes, original.length, original.length,
                                .start = os_seconds()};
    comparison->source_path = path.bytes;
    goal.is_invalid = !passes_lint(comparison);
    if (goal.is_invalid)
        complain("Clang objects to the kernel as it is, so it cannot vouch for the steps");
    if (!shows_fault(comparison, &goal)) {
        if (!interruption())
            complain("the fault did not show in the same way when it was tried again, so no step "
                     "can be judged");
        return false;
    }
    if (!run_cvise(&goal, folder.bytes, &progress, seconds))
        return false;
    read_in(folder.bytes, SOURCE_FILE, &reduced);
    if (!write_reduced(comparison->capture, span_of(&reduced), &goal, output))
        return false;
    for (char *rest = reduced.bytes, *line;
         reduced.length < 4096 && (line = split_off(&rest, "\n"));)
        add_shown_line(&shown, "%s", line);
    printf("%sreduced from %zu to %zu bytes, in %s/" SOURCE_FILE
           "\n`clsan export` on that folder writes a report for the vendor\n",
           text_string(&shown), original.length, reduced.length, output);
    return true;
}

int reduce_capture(const char *given, const char *output, double seconds, double total_seconds)
{
    SCOPED_COMPARISON struct comparison comparison = {.seconds = seconds};
    comparison.capture = open_given_capture(given, &comparison.folder);
    SCOPED struct text to =
        output ? text_new("%s", output) : text_new("%s-reduced", comparison.folder.bytes);
    while (to.length > 1 && to.bytes[to.length - 1] == '/')
        to.bytes[--to.length] = '\0';
    /* Each step's source is new, and would only fill the drivers' caches. */
    if (!getenv("POCL_KERNEL_CACHE"))
        os_set_variable("POCL_KERNEL_CACHE", "0");
    if (!getenv("CUDA_CACHE_DISABLE"))
        os_set_variable("CUDA_CACHE_DISABLE", "1");
    if (items_at(comparison.capture, "units") > 1) {
        complain("a program that is linked from several sources cannot be reduced");
        return EXIT_USAGE;
    }
    /* With the slash, only an empty folder can be removed. */
    SCOPED struct text as_folder = text_new("%s/", text_string(&to));
    if (os_path_is(text_string(&to), OS_EXISTS) && !os_remove(text_string(&as_folder))) {
        complain("`%s` is there already; remove it, or give --output=DIR", to.bytes);
        return EXIT_USAGE;
    }
    if (!succeeds((const char *[]){"cvise", "--version", NULL})) {
        complain("`clsan reduce` needs C-Vise; install the package `cvise`");
        return EXIT_SETUP;
    }
    return reduce(&comparison, text_string(&to), total_seconds) ? EXIT_SUCCESS : EXIT_FAILURE;
}
