/* clsan compare, clsan reduce and clsan export. */
#include "compare/compare.h"
#include "base/files.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/print.h"
#include "supervise/child.h"

static const char *time_limit = "60";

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

/* Takes the stream. */
static bool write_result(int stream, const json_t *result)
{
    SCOPED struct text text = {0};
    if (result) {
        text_add_json(&text, result, JSON_INDENT(2));
        text_add(&text, "\n");
    }
    const bool is_written = !text.failed && write_all(stream, span_of(&text));
    return os_close(stream) && is_written;
}

int command_compare(char **arguments)
{
    const char *json = NULL, *devices = NULL, *captures = NULL;
    const struct entry own[] = {{"--json", "=FILE", .string = &json},
                                {"--time-limit", "=SECONDS", .string = &time_limit},
                                {"--devices", "=A,B", .string = &devices},
                                {"--capture", "=DIR", .string = &captures},
                                {0}};
    const struct operands given = parse_command(arguments, compare_usage, own, NULL);
    const bool has_program = given.rest && *given.rest;
    if (has_program ? given.count != 0 : given.count != 1 || devices || captures)
        refuse_usage(compare_usage);
    const double seconds = parse_time_limit("--time-limit", time_limit);
    const int file = json ? os_open(json, OS_TO_APPEND) : -1;
    if (json && file < 0)
        exit_with(EXIT_USAGE, "cannot write the report to `%s`: %s", json, strerror(errno));
    os_truncate(file);
    json_auto_t *result =
        has_program
            ? compare_program(given.rest, devices, captures ? captures : "clsan-captures", seconds)
            : compare_capture(given.items[0], seconds);
    fflush(stdout);
    if (json && !write_result(file, result)) {
        complain("cannot write the report to `%s`: %s", json, strerror(errno));
        return EXIT_SETUP;
    }
    return result           ? EXIT_SUCCESS
           : interruption() ? os_status_for_signal(interruption())
                            : EXIT_USAGE;
}

int command_reduce(char **arguments)
{
    const char *output = NULL, *total_time = "1800", *goal = getenv(GOAL_VARIABLE);
    if (!OS_RUNS_SHELL_SCRIPTS)
        exit_with(EXIT_USAGE, "`clsan reduce` is not available on Windows; the capture can be "
                              "reduced on Linux, if a driver there has the same fault");
    if (!arguments[1] && goal)
        return test_reduction_step(goal);
    const struct entry own[] = {{"--output", "=DIR", .string = &output},
                                {"--time-limit", "=SECONDS", .string = &time_limit},
                                {"--total-time", "=SECONDS", .string = &total_time},
                                {0}};
    const struct operands given = parse_command(arguments, reduce_usage, own, NULL);
    if (given.count != 1 || given.rest)
        refuse_usage(reduce_usage);
    const double seconds = parse_time_limit("--time-limit", time_limit);
    return reduce_capture(given.items[0], output, seconds,
                          parse_time_limit("--total-time", total_time));
}

int command_export(char **arguments)
{
    const struct entry own[] = {{"--time-limit", "=SECONDS", .string = &time_limit}, {0}};
    const struct operands given = parse_command(arguments, export_usage, own, NULL);
    if (given.count != 2 || given.rest)
        refuse_usage(export_usage);
    return export_capture(given.items[0], given.items[1],
                          parse_time_limit("--time-limit", time_limit));
}
