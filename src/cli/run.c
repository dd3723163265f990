/* clsan [OPTIONS] PROGRAM, and clsan profile. */
#include "advice/advice.h"
#include "advice/recipes.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "report/print.h"
#include "report/suppressions.h"
#include "supervise/cluster.h"
#include "supervise/parts.h"
#include "supervise/supervise.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_error(const json_t *finding)
{
    return severity_named(string_at(finding, "severity")) == SEVERITY_ERROR;
}

static void show(const json_t *finding)
{
    print_finding(finding);
    if (is_error(finding) && !json_object_get(finding, "retry_key"))
        session->reporting.stops_owed++;
}

/* A failure that the program may yet try again is not printed until that is known, and by then its
 * call is over. */
static void answer_pause(const struct report *report, const struct message *message)
{
    static bool has_explained;
    const bool has_debugger = message->head.value;
    json_t *failure = has_debugger ? message->json : NULL;
    if (!has_debugger && !has_explained)
        complain("--break finds no debugger to stop; that goes inside, as in `clsan --break gdb "
                 "--args PROGRAM`");
    has_explained |= !has_debugger;
    if (failure)
        symbolise_finding(failure);
    if (failure && !suppress(report->suppressions, failure)) {
        complain("stopping at a failed call: %s", string_at(failure, "message"));
        session->reporting.stops_owed++;
    }
    session->reporting.pauses_answered++;
}

static void hear(struct report *report, const struct message *message)
{
    if (message->head.kind == MESSAGE_BREAK)
        answer_pause(report, message);
    if (json_object_get(message->json, "recipe") || json_object_get(message->json, "sources"))
        keep_recipe(string_at(message->json,
                              json_object_get(message->json, "recipe") ? "recipe" : "sources"),
                    report->texts);
    times_hear(&report->times, message);
}

static void update_json(const struct run *run)
{
    struct report so_far = run->report;
    outputs_update(&so_far);
}

static void add_note(struct run *run, const char *key, const char *hint, json_t *finding)
{
    finding_set(finding, "key", "%s", key);
    finding_set(finding, "hint", "%s", hint);
    run_add(run, finding);
}

static void add_shortfalls(struct run *run)
{
    const struct report *report = &run->report;
    if (run->unfinished)
        add_note(run, "unfinished",
                 WIFSIGNALED(run->status) ? "" : "call clFinish before the program ends",
                 finding_new("unchecked", SEVERITY_NOTE,
                             "the program ended before the results of %llu launch%s were in",
                             run->unfinished, run->unfinished == 1 ? "" : "es"));
    if (report->left_out && report->left_out == report->launches)
        add_note(run, "none chosen",
                 "the pattern is a regular expression, and the launches that it matches count "
                 "from 1",
                 finding_new("unchecked", SEVERITY_NOTE,
                             "--kernel and --launches chose none of the %llu launches",
                             report->launches));
}

static void add_advice(struct run *run)
{
    const long long missing = (long long)session->reporting.timed - run->report.times.ended;
    struct text table = {0};
    if (run->report.is_a_profile)
        add_times_table(&table, &run->report.times);
    print_text(&table);
    if (missing > 0)
        complain("the times of %lld command%s are missing: the program ended before they were in",
                 missing, plural(missing));
    else if (run->report.launches && !launches_timed(&run->report.times))
        add_note(run, "no times", "",
                 finding_new("unchecked", SEVERITY_NOTE,
                             "the driver gave no true time for any launch, so there is no advice "
                             "on kernels or transfers"));
    json_t *advice = advice_from(&run->report.times), *finding;
    size_t index;
    json_array_foreach (advice, index, finding)
        run_add(run, json_incref(finding));
    json_decref(advice);
}

static int status_of(const struct run *run)
{
    if (!WIFSIGNALED(run->status))
        return WEXITSTATUS(run->status);
    complain("the program was ended by signal %d (%s)", WTERMSIG(run->status),
             strsignal(WTERMSIG(run->status)));
    return 128 + WTERMSIG(run->status);
}

static int conclude(struct run *run, const struct options *options)
{
    const int status = status_of(run);
    run->report.sampled = session->sampled;
    run->report.left_out = session->reporting.left_out;
    if (run->settings.checks & GROUP_PERFORMANCE)
        add_advice(run);
    add_shortfalls(run);
    return outputs_conclude(&run->report, options, run->was_attached, status);
}

static int run_for(enum purpose purpose, int count, char **arguments)
{
    const struct options options = parse_options(purpose, count, arguments);
    struct run run = {.program = options.program,
                      .settings = options.settings,
                      .output = STDOUT_FILENO,
                      .found = show,
                      .progressed = update_json,
                      .report = report_new()};
    run.settings.checks |= purpose == TO_PROFILE ? GROUP_PERFORMANCE : 0;
    run.settings.reporting.draws_pictures = options.outputs[OUTPUT_HTML];
    run.settings.reporting.times_commands = run.settings.checks & GROUP_PERFORMANCE ||
                                            options.outputs[OUTPUT_HTML] ||
                                            options.outputs[OUTPUT_TRACE];
    run.report.is_a_lint = ends_with(*run.program, "/" LINT_FILE);
    run.report.is_a_profile = purpose == TO_PROFILE && !(run.settings.checks & GROUPS_ON_DEVICE);
    run.report.suppressions = options.suppressions;
    run.report.heard = hear;
    if (job_rank() >= 0)
        json_array_append_new(run.report.ranks, json_integer(job_rank()));
    int status = EXIT_USAGE;
    if (outputs_open(&options, STDERR_FILENO, NULL)) {
        status = supervise(&run);
        if (status)
            outputs_abandon();
        else
            status = conclude(&run, &options);
    }
    report_free(&run.report);
    json_decref(options.suppressions);
    return status;
}

int run_program(int count, char **arguments)
{
    return run_for(TO_CHECK, count, arguments);
}

int run_profile(int count, char **arguments)
{
    return run_for(TO_PROFILE, count, arguments);
}
