/* clsan [OPTIONS] PROGRAM, clsan profile, clsan report and clsan doctor. */
#include "advice/advice.h"
#include "advice/sources.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "doctor/doctor.h"
#include "report/cluster.h"
#include "report/merge.h"
#include "report/print.h"
#include "supervise/next_steps.h"

static int conclude(struct run *run, struct span typed)
{
    if (run->is_halted && run->ending.signal)
        complain("--halt-on-error ended the program");
    else if (run->ending.signal)
        complain("the program was ended by %s (%s)", os_signal_title(run->ending.signal),
                 os_signal_name(run->ending.signal));
    if (run->settings.draws_pictures)
        add_timed_sources(&run->report);
    if (run->settings.checks & GROUP_PERFORMANCE)
        add_advice(run);
    run_add_unchecked_notes(run);
    print_debugging_commands(run, typed);
    return outputs_conclude(&run->report, &options.report, run->program, run->ending.status);
}

static int run_for(enum purpose purpose, char **arguments)
{
    static struct text typed; /* in reach if it exits */
    for (char **word = arguments; *word; word++)
        fields_add_string(&typed, *word);
    char **program = parse_options(purpose, arguments);
    const char *const *outputs = options.report.outputs;
    struct run run = {.program = program,
                      .settings = options.settings,
                      .output = OS_OUTPUT,
                      .prints_findings = true,
                      .progressed = outputs_update,
                      .report = report_new()};
    run.settings.checks |= purpose == TO_PROFILE ? GROUP_PERFORMANCE : 0;
    run.settings.draws_pictures = outputs[OUTPUT_HTML];
    run.settings.times_commands =
        run.settings.checks & GROUP_PERFORMANCE || outputs[OUTPUT_HTML] || outputs[OUTPUT_TRACE];
    run.report.is_a_lint = ends_with(*run.program, "/" LINT_FILE);
    run.report.is_a_profile = purpose == TO_PROFILE && !(run.settings.checks & GROUPS_ON_DEVICE);
    run.report.has_no_checks = !run.settings.checks;
    run.report.suppressions = options.report.suppressions;
    if (job_rank() >= 0)
        json_array_append_new(run.report.ranks, json_integer(job_rank()));
    int status = EXIT_USAGE;
    if (outputs_open(&options.report, OS_ERRORS, NULL)) {
        status = supervise(&run);
        if (status)
            outputs_abandon();
        else
            status = conclude(&run, span_of(&typed));
    }
    run_free(&run);
    return status;
}

int command_run(char **arguments)
{
    return run_for(TO_CHECK, arguments);
}

int run_fields(const struct text *arguments)
{
    static struct text room; /* in reach if it exits */
    char **array = (char **)fields_array(span_of(arguments), &room);
    return array && !arguments->failed ? command_run(array) : EXIT_SETUP;
}

int command_profile(char **arguments)
{
    return run_for(TO_PROFILE, arguments);
}

int command_report(char **arguments)
{
    return merge_reports(parse_options(TO_MERGE, arguments), &options.report);
}

int command_doctor(char **arguments)
{
    if (arguments[1])
        exit_with(EXIT_USAGE, "`clsan doctor` takes no argument such as `%s`", arguments[1]);
    return examine_set_up() ? EXIT_SUCCESS : EXIT_FAILURE;
}
