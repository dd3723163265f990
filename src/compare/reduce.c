/* Shrinks a kernel. C-Vise proposes smaller sources, and for each it runs `clsan reduce` again with
 * the goal in a variable. That step succeeds if the source is still valid and still shows the
 * fault. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/comparison.h"
#include "compare/reduce_step.h"
#include "os/clock.h"
#include "report/print.h"
#include "supervise/child.h"
#include <math.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SELF_VARIABLE "CLSAN_REDUCE_COMMAND"

enum { STARTING_S = 60, PROGRESS_S = 2 };

static struct build build_of(const struct row *row)
{
    return row ? (struct build){row->replay.device, row->replay.mode}
               : (struct build){.device = -1};
}

/* False if no driver here is at fault. A step that has become endless is cut short. */
static bool find_goal(const char *folder, const json_t *capture, double seconds, struct goal *goal)
{
    struct text out = {0};
    required_devices();
    struct comparison *comparison = compare(folder, capture, seconds);
    add_comparison(&out, comparison);
    if (!interruption())
        printf("%s\n", text_string(&out));
    fflush(stdout);
    const bool is_found =
        comparison->verdict == VERDICT_DRIVER && comparison->suspect->replay.device >= 0;
    if (is_found) {
        const struct replay *replay = &comparison->suspect->replay;
        const double enough = 10 + 5 * fmax(replay->took, comparison->check.took);
        *goal = (struct goal){.capture = folder,
                              .suspect = build_of(comparison->suspect),
                              .sound = build_of(comparison->sound),
                              .outcome = replay->outcome,
                              .signal = replay->signal,
                              .has_built = replay->has_built,
                              .is_compiling = replay->is_compiling,
                              .uses_floats = comparison->uses_floats,
                              .seconds = fmin(enough, seconds)};
    } else if (!interruption()) {
        complain("there is nothing to reduce: %s", comparison->verdict == VERDICT_PROGRAM
                                                       ? "fix the kernel's own fault first"
                                                       : "no driver here is shown to be at fault");
    }
    comparison_free(comparison);
    text_free(&out);
    return is_found;
}

struct progress {
    struct text path;
    uint64_t first, shown;
    double start, shown_at;
};

/* Some passes only indent the source anew, which makes it longer for a while. */
static void show_progress(void *data)
{
    struct progress *progress = data;
    struct os_status status;
    const double now = os_seconds();
    if (now - progress->shown_at < PROGRESS_S || !os_path_status(progress->path.bytes, &status) ||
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
    struct text script = {0}, goal_text = {0}, log = {0};
    char timeout[32];
    text_format(&script, "%s/step.sh", folder);
    add_goal(&goal_text, goal);
    snprintf(timeout, sizeof timeout, "%.0f", 4 * goal->seconds + STARTING_S);
    os_set_variable(GOAL_VARIABLE, text_string(&goal_text));
    os_set_variable(SELF_VARIABLE, command_path().bytes);
    const char step[] = "#!/bin/sh\nTMPDIR=$PWD exec \"$" SELF_VARIABLE "\" reduce\n";
    replace_file(text_string(&script), (struct span){step, sizeof step - 1});
    os_make_runnable(text_string(&script));
    struct child child = {.arguments = (const char *[]){"cvise", "--tidy",
                                                        "--pass-group=opencl-120", "--timeout",
                                                        timeout, script.bytes, SOURCE_FILE, NULL},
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
    text_free(&script);
    text_free(&goal_text);
    text_free(&log);
    return is_stopped || !child.ending.status;
}

/* The results that were captured are no longer this kernel's. */
static bool write_reduced(const char *from, json_t *capture, struct span source,
                          const struct goal *goal, const char *output)
{
    struct text draft = {0}, options = {0};
    json_t *unit = json_array_get(json_object_get(capture, "units"), 0), *memory;
    size_t index;
    text_format(&draft, "%s.XXXXXX", output);
    bool is_written =
        os_make_unique_folder(draft.bytes) &&
        json_object_set_new(unit, "source", capture_write_file(draft.bytes, SOURCE_FILE, source)) ==
            0;
    add_mode_options(goal->suspect.mode, string_at(unit, "options"), &options);
    json_object_set_new(unit, "options", json_text(span_of(&options)));
    if (captured_device(capture) != goal->suspect.device)
        json_object_set(capture, "device", list_devices()->items[goal->suspect.device].entry);
    json_object_del(capture, "findings");
    json_array_foreach (json_object_get(capture, "memory"), index, memory) {
        const json_t *before = json_object_get(memory, "before");
        json_object_del(memory, "after");
        if (is_written && before)
            is_written = json_object_set_new(memory, "before",
                                             capture_copy_file(from, before, draft.bytes,
                                                               string_at(before, "file"))) == 0;
    }
    is_written =
        is_written && capture_save(draft.bytes, capture) && rename(draft.bytes, output) == 0;
    if (!is_written) {
        complain("cannot write `%s`: %s", output, strerror(errno));
        os_remove_folder(draft.bytes);
    }
    text_free(&draft);
    text_free(&options);
    return is_written;
}

static bool reduce(const char *from, json_t *capture, struct goal *goal, const char *output,
                   double seconds)
{
    struct text folder = {0}, source = {0}, shown = {0};
    struct progress progress = {.start = os_seconds()};
    make_scratch(&folder);
    text_format(&progress.path, "%s/" SOURCE_FILE, text_string(&folder));
    capture_read_file(
        from, json_object_get(json_array_get(json_object_get(capture, "units"), 0), "source"),
        &source);
    replace_file(text_string(&progress.path), span_of(&source));
    progress.first = progress.shown = source.length;
    text_free(&source);
    if (!passes_lint(capture, progress.path.bytes)) {
        complain("Clang objects to the kernel as it is, so it cannot vouch for the steps");
        goal->is_invalid = true;
    }
    bool is_done = shows_fault(goal, capture, progress.path.bytes);
    if (!is_done && !interruption())
        complain("the fault did not show in the same way when it was tried again, so no step can "
                 "be judged");
    is_done = is_done && run_cvise(goal, folder.bytes, &progress, seconds);
    read_in(folder.bytes, SOURCE_FILE, &source);
    if ((is_done = is_done && write_reduced(from, capture, span_of(&source), goal, output))) {
        for (char *rest = source.bytes, *line;
             source.length < 4096 && (line = split_off(&rest, "\n"));) {
            add_shown(&shown, line);
            text_add(&shown, "\n");
        }
        printf("%sreduced from %lld to %zu bytes, in %s/" SOURCE_FILE
               "\n`clsan export` on that folder writes a report for the vendor\n",
               text_string(&shown), (long long)progress.first, source.length, output);
    }
    text_free(&folder);
    text_free(&source);
    text_free(&shown);
    text_free(&progress.path);
    return is_done;
}

static bool has_cvise(void)
{
    struct text folder = {0};
    make_scratch(&folder);
    struct child child = {.arguments = (const char *[]){"cvise", "--version", NULL},
                          .folder = folder.bytes,
                          .seconds = STARTING_S};
    const bool has = run_child(&child) && child.ending.status == 0;
    text_free(&folder);
    if (!has)
        complain("`clsan reduce` needs C-Vise; install the package `cvise`");
    return has;
}

/* Each step's source is new, and would only fill the drivers' caches. */
static void spare_caches(void)
{
    static const char *const variables[][2] = {{"POCL_KERNEL_CACHE", "0"},
                                               {"CUDA_CACHE_DISABLE", "1"}};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (!getenv(variables[i][0]))
            os_set_variable(variables[i][0], variables[i][1]);
}

int reduce_capture(const char *given, const char *output, double seconds, double total_seconds)
{
    struct path folder;
    struct text to = {0};
    struct goal goal;
    json_t *capture = open_given_capture(given, &folder);
    int status = EXIT_USAGE;
    text_format(&to, output ? "%s" : "%s-reduced", output ? output : folder.bytes);
    while (to.length > 1 && to.bytes[to.length - 1] == '/')
        to.bytes[--to.length] = '\0';
    spare_caches();
    if (json_array_size(json_object_get(capture, "units")) > 1)
        complain("a program that is linked from several sources cannot be reduced");
    else if (os_path_is(text_string(&to), OS_EXISTS) && !os_remove_empty_folder(text_string(&to)))
        complain("`%s` is there already; remove it, or give --output=DIR", to.bytes);
    else if (!has_cvise())
        status = EXIT_SETUP;
    else
        status = find_goal(folder.bytes, capture, seconds, &goal) &&
                         reduce(folder.bytes, capture, &goal, text_string(&to), total_seconds)
                     ? EXIT_SUCCESS
                     : EXIT_FAILURE;
    json_decref(capture);
    text_free(&to);
    return status;
}
