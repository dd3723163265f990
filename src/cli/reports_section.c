/* The options that say what is done with the findings. */
#include "cli/commands.h"
#include "cli/sections.h"
#include "report/suppressions.h"

#include <stdlib.h>

static void take_json(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_JSON] = path;
}

static void take_sarif(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_SARIF] = path;
}

static void take_html(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_HTML] = path;
}

static void take_log(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_LOG] = path;
}

static void take_suppressions(struct options *options, const char *path)
{
    options->report.suppressions =
        options->report.suppressions ? options->report.suppressions : json_array();
    if (!suppressions_load(options->report.suppressions, path))
        exit(EXIT_USAGE);
}

static void take_generating(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_SUPPRESSIONS] = path;
    options->report.prints_suppressions = !path;
}

static void take_status(struct options *options, const char *text)
{
    char *end;
    const long status = strtol(text, &end, 10);
    if (end == text || *end || status < 0 || status > 255)
        refuse_argument("--error-exitcode takes a number from 0 to 255, not", text);
    options->report.error_status = (int)status;
}

static void take_fail_unchecked(struct options *options, const char *unused)
{
    (void)unused;
    options->report.fails_unchecked = true;
}

const struct section reports_section = {
    "Reports",
    (const struct option_entry[]){
        {"json", "FILE", "write the report as JSON too", take_json},
        {"sarif", "FILE", "write it as SARIF 2.1.0, for code scanning", take_sarif},
        {"html", "FILE", "write it as one page, with source, maps and a timeline", take_html},
        {"log", "FILE", "print to this file, and not to standard error", take_log},
        {"suppressions", "FILE", "set aside the findings that it lists; may be repeated",
         take_suppressions},
        {"gen-suppressions", "[FILE]", "print, or write, suppressions for all the findings",
         take_generating},
        {"error-exitcode", "N", "the exit status if an error is found (default 66)", take_status},
        {"fail-unchecked", NULL, "make it an error if a launch was not checked, or there was none",
         take_fail_unchecked},
        {0}},
    (const struct command_entry[]){{"report", "FILE...",
                                    "merge JSON reports, into text or --json, --sarif and --html",
                                    command_report},
                                   {0}}};
