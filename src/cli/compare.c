/* clsan compare, clsan reduce and clsan export. */
#include "compare/compare.h"
#include "base/files.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/print.h"
#include "supervise/child.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SECONDS = 60, USUAL_TOTAL_SECONDS = 1800 };

static const char compare_usage[] =
    "clsan compare [--json=FILE] [--time-limit=SECONDS] CAPTURE | [--devices=A,B] -- PROGRAM "
    "[ARGS...]\n\n"
    "Runs a capture on every device, with and without optimisation and fast math, and gives a\n"
    "verdict: program, driver, rounding, agree or undecided. Given a program, it runs that on two\n"
    "devices, and does the same for the first launch whose results differ.\n"
    "  --time-limit=SECONDS  for each run of a capture (default 60)\n"
    "  --devices=A,B         by number or name (default: the first two)\n"
    "  --capture=DIR         where a program's differing launches go (default clsan-captures)\n";

static const char reduce_usage[] =
    "clsan reduce [--output=DIR] [--time-limit=SECONDS] [--total-time=SECONDS] CAPTURE\n\n"
    "Shrinks a kernel that crashes a driver, or that one gets wrong, with C-Vise. Steps that "
    "bring\n"
    "in undefined behaviour are rejected. The result is a new capture; Ctrl-C keeps the best so "
    "far.\n"
    "  --output=DIR          its folder (default CAPTURE-reduced)\n"
    "  --time-limit=SECONDS  for each run of the kernel (default 60)\n"
    "  --total-time=SECONDS  for the whole reduction (default 1800; 0 for no limit)\n";

static const char export_usage[] =
    "clsan export [--time-limit=SECONDS] CAPTURE DIR\n\n"
    "Writes a C program that needs only OpenCL, with the kernel, its data, the device's details "
    "and a\n"
    "report that has the result of `clsan compare`. `make -C DIR run` builds and runs it.\n";

static double limit_in(const char *given)
{
    return given ? seconds_in("time-limit", given) : USUAL_SECONDS;
}

/* Takes the stream. */
static bool write_result(int stream, const json_t *result)
{
    struct text text = {0};
    if (result) {
        text_add_json(&text, result, JSON_INDENT(2));
        text_add(&text, "\n");
    }
    const bool is_written = !text.failed && write_all(stream, span_of(&text));
    text_free(&text);
    return os_close(stream) && is_written;
}

int command_compare(char **arguments)
{
    const char *json = NULL, *limit = NULL, *chosen = NULL, *captures = NULL;
    const struct own_option own[] = {
        {"json", &json}, {"time-limit", &limit}, {"devices", &chosen}, {"capture", &captures}, {0}};
    struct sorted_arguments sorted = sort_arguments(arguments, own, false, compare_usage);
    const bool has_program = sorted.rest && *sorted.rest;
    if (sorted.operands.length != (has_program ? 0 : sizeof(char *)) ||
        (!has_program && (chosen || captures)))
        refuse_usage(compare_usage);
    const double seconds = limit_in(limit);
    const int file = json ? os_open(json, OS_TO_APPEND) : -1;
    if (json && file < 0) {
        complain("cannot write the report to `%s`: %s", json, strerror(errno));
        exit(EXIT_USAGE);
    }
    os_truncate(file);
    json_t *result = has_program ? compare_program(sorted.rest, chosen,
                                                   captures ? captures : "clsan-captures", seconds)
                                 : compare_capture(*arguments_in(&sorted.operands), seconds);
    int status = result ? EXIT_SUCCESS : interruption() ? 128 + interruption() : EXIT_USAGE;
    fflush(stdout);
    if (json && !write_result(file, result)) {
        complain("cannot write the report to `%s`: %s", json, strerror(errno));
        status = EXIT_SETUP;
    }
    json_decref(result);
    sorted_free(&sorted);
    return status;
}

int command_reduce(char **arguments)
{
    const char *output = NULL, *limit = NULL, *total = NULL, *goal = getenv(GOAL_VARIABLE);
    if (!arguments[1] && goal)
        return judge_reduction_step(goal);
    const struct own_option own[] = {
        {"output", &output}, {"time-limit", &limit}, {"total-time", &total}, {0}};
    struct sorted_arguments sorted = sort_arguments(arguments, own, false, reduce_usage);
    if (sorted.operands.length != sizeof(char *) || sorted.rest)
        refuse_usage(reduce_usage);
    const double seconds = limit_in(limit);
    const int status =
        reduce_capture(*arguments_in(&sorted.operands), output, seconds,
                       total ? seconds_in("total-time", total) : USUAL_TOTAL_SECONDS);
    sorted_free(&sorted);
    return status;
}

int command_export(char **arguments)
{
    const char *limit = NULL;
    const struct own_option own[] = {{"time-limit", &limit}, {0}};
    struct sorted_arguments sorted = sort_arguments(arguments, own, false, export_usage);
    if (sorted.operands.length != 2 * sizeof(char *) || sorted.rest)
        refuse_usage(export_usage);
    char **operands = arguments_in(&sorted.operands);
    const int status = export_capture(operands[0], operands[1], limit_in(limit));
    sorted_free(&sorted);
    return status;
}
