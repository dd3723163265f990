/* clsan reduce. C-Vise proposes smaller sources, and for each it runs `clsan reduce` again with the
 * goal in a variable. That step succeeds if the source is still valid and still shows the fault. */
#include "base/files.h"
#include "capture/capture.h"
#include "cli/reduce_step.h"
#include "cli/triage.h"
#include "compare/child.h"
#include "compare/comparison.h"
#include "protocol/whereabouts.h"
#include "report/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define GOAL_VARIABLE "CLSAN_REDUCE_GOAL"
#define SELF_VARIABLE "CLSAN_REDUCE_COMMAND"

enum { USUAL_RUN_S = 60, USUAL_TOTAL_S = 1800, PROGRESS_S = 2 };

static const char usage[] =
    "clsan reduce [--output=DIR] [--time-limit=SECONDS] [--total-time=SECONDS] CAPTURE\n\n"
    "Shrinks a kernel that crashes a driver, or that one gets wrong, with C-Vise. Steps that "
    "bring\n"
    "in undefined behaviour are rejected. The result is a new capture; Ctrl-C keeps the best so "
    "far.\n"
    "  --output=DIR          its folder (default CAPTURE-reduced)\n"
    "  --time-limit=SECONDS  for each run of the kernel (default 60)\n"
    "  --total-time=SECONDS  for the whole reduction (default 1800; 0 for no limit)\n";

static json_t *build_of(const struct row *row)
{
    return row ? json_pack("{si si}", "device", row->trial.device, "mode", row->trial.mode) : NULL;
}

/* Gives NULL if no driver here is at fault. A step that has become endless is cut short. */
static json_t *find_goal(const char *folder, const json_t *capture, double seconds)
{
    static struct comparison comparison;
    struct text out = {0};
    json_t *goal = NULL;
    comparison = (struct comparison){.folder = folder,
                                     .capture = capture,
                                     .devices = devices_here(),
                                     .seconds = seconds,
                                     .shows_progress = true};
    compare(&comparison);
    add_comparison(&out, &comparison);
    if (!interruption())
        printf("%s\n", text_string(&out));
    fflush(stdout);
    if (comparison.verdict == VERDICT_DRIVER && comparison.suspect->trial.device >= 0) {
        const struct trial *trial = &comparison.suspect->trial;
        const double enough =
            10 + 5 * (trial->took > comparison.check.took ? trial->took : comparison.check.took);
        goal = json_pack("{ss so so* si si sb sb sb sf}", "capture", folder, "suspect",
                         build_of(comparison.suspect), "sound", build_of(comparison.sound),
                         "outcome", trial->outcome, "signal", trial->signal, "has_built",
                         trial->has_built, "is_compiling", trial->is_compiling, "uses_floats",
                         comparison.uses_floats, "seconds", enough < seconds ? enough : seconds);
    } else if (!interruption()) {
        complain("there is nothing to reduce: %s", comparison.verdict == VERDICT_PROGRAM
                                                       ? "fix the kernel's own fault first"
                                                       : "no driver here is shown to be at fault");
    }
    comparison_free(&comparison);
    text_free(&out);
    return goal;
}

struct progress {
    struct text path;
    off_t first, shown;
    double start, shown_at;
};

/* Some passes only indent the source anew, which makes it longer for a while. */
static void show_progress(void *data)
{
    struct progress *progress = data;
    struct stat status;
    const double now = monotonic_seconds();
    if (now - progress->shown_at < PROGRESS_S || stat(progress->path.bytes, &status) != 0 ||
        status.st_size >= progress->shown || !status.st_size)
        return;
    progress->shown = status.st_size;
    progress->shown_at = now;
    complain("%lld of %lld bytes are left, after %.0f s", (long long)status.st_size,
             (long long)progress->first, now - progress->start);
}

static void show_failure(struct text *log)
{
    enum { SHOWN_BYTES = 2000 };
    complain("C-Vise failed; its log ends with:");
    char *rest = log->length > SHOWN_BYTES ? log->bytes + log->length - SHOWN_BYTES : log->bytes;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        complain("  %s", line);
}

static bool run_cvise(const json_t *goal, const char *folder, struct progress *progress,
                      double seconds)
{
    struct text script = {0}, goal_text = {0}, log = {0};
    char timeout[32];
    text_format(&script, "%s/step.sh", folder);
    text_add_json(&goal_text, goal, JSON_COMPACT);
    snprintf(timeout, sizeof timeout, "%.0f",
             4 * json_real_value(json_object_get(goal, "seconds")) + USUAL_RUN_S);
    setenv(GOAL_VARIABLE, text_string(&goal_text), 1);
    setenv(SELF_VARIABLE, command_path().bytes, 1);
    const char step[] = "#!/bin/sh\nTMPDIR=$PWD exec \"$" SELF_VARIABLE "\" reduce\n";
    replace_file(text_string(&script), (struct span){step, sizeof step - 1});
    chmod(text_string(&script), 0700);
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
    else if (child.status)
        show_failure(&log);
    text_free(&script);
    text_free(&goal_text);
    text_free(&log);
    return is_stopped || !child.status;
}

/* The results that were captured are no longer this kernel's. */
static bool write_reduced(const char *from, json_t *capture, struct span source, const json_t *goal,
                          const char *output)
{
    struct text draft = {0}, options = {0};
    json_t *unit = json_array_get(json_object_get(capture, "units"), 0), *memory;
    const json_t *suspect = json_object_get(goal, "suspect");
    size_t index;
    text_format(&draft, "%s.XXXXXX", output);
    bool is_written =
        mkdtemp(draft.bytes) &&
        json_object_set_new(unit, "source", capture_write_file(draft.bytes, SOURCE_FILE, source)) ==
            0;
    add_mode_options((enum mode)integer_at(suspect, "mode"), string_at(unit, "options"), &options);
    json_object_set_new(unit, "options", json_text(span_of(&options)));
    if (captured_device(capture, devices_here()) != integer_at(suspect, "device"))
        json_object_set(capture, "device",
                        json_array_get(devices_here(), (size_t)integer_at(suspect, "device")));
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
        remove_folder(draft.bytes);
    }
    text_free(&draft);
    text_free(&options);
    return is_written;
}

static bool reduce(const char *from, json_t *capture, json_t *goal, const char *output,
                   double seconds)
{
    struct text folder = {0}, source = {0}, shown = {0};
    struct progress progress = {.start = monotonic_seconds()};
    make_scratch(&folder);
    text_format(&progress.path, "%s/" SOURCE_FILE, text_string(&folder));
    capture_read_file(
        from, json_object_get(json_array_get(json_object_get(capture, "units"), 0), "source"),
        &source);
    replace_file(text_string(&progress.path), span_of(&source));
    progress.first = progress.shown = (off_t)source.length;
    text_free(&source);
    if (!passes_lint(capture, progress.path.bytes)) {
        complain("Clang objects to the kernel as it is, so it cannot vouch for the steps");
        json_object_set_new(goal, "is_invalid", json_true());
    }
    bool is_done = shows_fault(goal, capture, progress.path.bytes);
    if (!is_done && !interruption())
        complain("the fault did not show in the same way when it was tried again, so no step can "
                 "be judged");
    is_done = is_done && run_cvise(goal, folder.bytes, &progress, seconds);
    read_in(folder.bytes, SOURCE_FILE, &source);
    if ((is_done = is_done && write_reduced(from, capture, span_of(&source), goal, output))) {
        for (char *rest = source.bytes, *line;
             source.length < 4096 && (line = strsep(&rest, "\n"));) {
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
                          .seconds = USUAL_RUN_S};
    const bool has = run_child(&child) && child.status == 0;
    text_free(&folder);
    if (!has)
        complain("`clsan reduce` needs C-Vise; install the package `cvise`");
    return has;
}

int run_reduce(int count, char **arguments)
{
    const char *given = NULL, *limit = NULL, *total = NULL, *step = getenv(GOAL_VARIABLE);
    if (count == 1 && step)
        return take_step(step);
    const struct own_option own[] = {
        {"output", &given}, {"time-limit", &limit}, {"total-time", &total}, {0}};
    struct sorted_arguments sorted = sort_arguments(arguments, own, false, usage);
    struct path folder;
    struct text output = {0};
    if (sorted.operands.length != sizeof(char *) || sorted.rest)
        refuse_usage(usage);
    const double run_seconds = limit ? seconds_in("time-limit", limit) : USUAL_RUN_S;
    const double seconds = total ? seconds_in("total-time", total) : USUAL_TOTAL_S;
    json_t *capture = open_given_capture(*arguments_in(&sorted.operands), &folder), *goal = NULL;
    int status = EXIT_USAGE;
    text_format(&output, given ? "%s" : "%s-reduced", given ? given : folder.bytes);
    while (output.length > 1 && output.bytes[output.length - 1] == '/')
        output.bytes[--output.length] = '\0';
    /* Each step's source is new, and would only fill the drivers' caches. */
    setenv("POCL_KERNEL_CACHE", "0", 0);
    setenv("CUDA_CACHE_DISABLE", "1", 0);
    if (json_array_size(json_object_get(capture, "units")) > 1)
        complain("a program that is linked from several sources cannot be reduced");
    else if (access(text_string(&output), F_OK) == 0 && rmdir(text_string(&output)) != 0)
        complain("`%s` is there already; remove it, or give --output=DIR", output.bytes);
    else if (!has_cvise())
        status = EXIT_SETUP;
    else if (!(goal = find_goal(folder.bytes, capture, run_seconds)))
        status = EXIT_FAILURE;
    else
        status = reduce(folder.bytes, capture, goal, text_string(&output), seconds) ? EXIT_SUCCESS
                                                                                    : EXIT_FAILURE;
    json_decref(goal);
    json_decref(capture);
    text_free(&output);
    sorted_free(&sorted);
    return status;
}
