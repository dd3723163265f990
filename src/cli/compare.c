/* clsan compare */
#include "cli/triage.h"
#include "compare/child.h"
#include "compare/comparison.h"
#include "report/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SECONDS = 60 };

static const char usage[] =
    "clsan compare [--json=FILE] [--time-limit=SECONDS] CAPTURE | [--devices=A,B] -- PROGRAM "
    "[ARGS...]\n\n"
    "Runs a capture on every device, with and without optimisation and fast math, and gives a\n"
    "verdict: program, driver, rounding, agree or undecided. Given a program, it runs that on two\n"
    "devices, and does the same for the first launch whose results differ.\n"
    "  --time-limit=SECONDS  for each run of a capture (default 60)\n"
    "  --devices=A,B         by number or name (default: the first two)\n"
    "  --capture=DIR         where a program's differing launches go (default clsan-captures)\n";

json_t *compare_capture(const char *given, double seconds)
{
    struct path folder;
    json_t *capture = open_given_capture(given, &folder);
    struct comparison *comparison = calloc(1, sizeof *comparison);
    struct text out = {0};
    if (!comparison)
        exit(EXIT_SETUP);
    *comparison = (struct comparison){.folder = folder.bytes,
                                      .capture = capture,
                                      .devices = devices_here(),
                                      .seconds = seconds,
                                      .shows_progress = true};
    compare(comparison);
    add_comparison(&out, comparison);
    if (comparison->verdict == VERDICT_DRIVER) {
        text_add(&out, "  = hint: `clsan reduce` shrinks the kernel, and `clsan export` writes a "
                       "report for the vendor\n");
    } else if (comparison->verdict == VERDICT_PROGRAM) {
        text_add(&out, "  = hint: `clsan replay` shows the findings in full\n");
    }
    json_t *result = interruption() ? NULL : comparison_json(comparison);
    if (result)
        fputs(text_string(&out), stdout);
    text_free(&out);
    comparison_free(comparison);
    free(comparison);
    json_decref(capture);
    return result;
}

int run_compare(int count, char **arguments)
{
    const char *json = NULL, *limit = NULL, *chosen = NULL, *captures = NULL;
    const struct own_option own[] = {
        {"json", &json}, {"time-limit", &limit}, {"devices", &chosen}, {"capture", &captures}, {0}};
    struct sorted_arguments sorted = sort_arguments(arguments, own, false, usage);
    const bool has_program = sorted.rest && *sorted.rest;
    (void)count;
    if (sorted.operands.length != (has_program ? 0 : sizeof(char *)) ||
        (!has_program && (chosen || captures)))
        refuse_usage(usage);
    const double seconds = limit ? seconds_in("time-limit", limit) : USUAL_SECONDS;
    FILE *file = json ? fopen(json, "we") : NULL;
    if (json && !file) {
        complain("cannot write the report to `%s`: %s", json, strerror(errno));
        exit(EXIT_USAGE);
    }
    json_t *result = has_program ? compare_program(sorted.rest, chosen,
                                                   captures ? captures : "clsan-captures", seconds)
                                 : compare_capture(*arguments_in(&sorted.operands), seconds);
    int status = result ? EXIT_SUCCESS : interruption() ? 128 + interruption() : EXIT_USAGE;
    fflush(stdout);
    const bool has_failed =
        file && result && (json_dumpf(result, file, JSON_INDENT(2)) != 0 || fputc('\n', file) < 0);
    if (file && (fclose(file) != 0 || has_failed)) {
        complain("cannot write the report to `%s`: %s", json, strerror(errno));
        status = EXIT_SETUP;
    }
    json_decref(result);
    sorted_free(&sorted);
    return status;
}
