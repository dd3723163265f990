#include "cli/options.h"

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual.h"
#include "compare/devices.h"
#include "os/strings.h"
#include "report/print.h"
#include "report/suppressions.h"

#include <math.h>

struct options options;

/* Gives NaN for what is not a number of seconds. */
static double parse_seconds(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    return end == text || (*end && strcmp(end, "s") != 0) ? NAN : seconds;
}

double parse_time_limit(const char *option, const char *text)
{
    const double seconds = parse_seconds(text);
    if (!isfinite(seconds) || seconds < 0)
        exit_with(EXIT_USAGE, "%s takes a number of seconds, not `%s`", option, text);
    return seconds > 0 ? seconds : INFINITY;
}

static double parse_duration(const char *text)
{
    const double seconds = parse_seconds(text);
    if (!(seconds > 0 && seconds < 1e9))
        refuse_argument("a time is a number of seconds above zero, such as 2 or 0.5, and not",
                        text);
    return seconds;
}

static int parse_integer(const char *text, long least, long most, const char *problem)
{
    char *end;
    const long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        refuse_argument(problem, text);
    return (int)number;
}

static unsigned parse_groups(const char *name, size_t length)
{
    static struct text known; /* in reach if it exits */
    const unsigned groups = is_word(name, length, "all") ? GROUPS_ALL : group_named(name, length);
    if (groups || is_word(name, length, "none"))
        return groups;
    add_groups(&known, GROUPS_ALL, ", ");
    exit_with(EXIT_USAGE, "--check has no group `%.*s`; it takes %s, all and none", (int)length,
              name, known.bytes);
}

/* A list that begins by taking a group out starts from the default. */
static void take_checks(const char *list)
{
    unsigned checks = *list == '-' ? GROUPS_DEFAULT : 0;
    do {
        list += strspn(list, " ");
        const bool removes = *list == '-';
        const char *name = list + removes;
        const size_t length = strcspn(name, ", ");
        const unsigned groups = parse_groups(name, length);
        checks = removes ? checks & ~groups : checks | groups;
        list = name + length + strspn(name + length, " ");
        list += *list == ',';
    } while (*list);
    options.settings.checks = checks;
}

static void take_kernel(const char *pattern)
{
    char problem[200];
    if (!*pattern || strlen(pattern) > LONGEST_PATTERN)
        refuse_argument("--kernel takes a regular expression of 1 to 4095 bytes, not", pattern);
    struct os_pattern *compiled = os_pattern_new(pattern, problem, sizeof problem);
    if (!compiled)
        exit_with(EXIT_USAGE, "--kernel=`%s` is not a regular expression: %s", pattern, problem);
    os_pattern_free(compiled);
    memcpy(options.settings.kernels, pattern, strlen(pattern) + 1);
}

/* Gives 0 for a number that is too large. */
static unsigned long long next_number(const char **at, unsigned long long otherwise)
{
    char *end;
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return otherwise;
    errno = 0;
    const unsigned long long number = strtoull(*at, &end, 10);
    *at = end + strspn(end, " ");
    return errno ? 0 : number;
}

static void take_launches(const char *list)
{
    struct settings *settings = &options.settings;
    const char *at = list;
    settings->range_count = 0;
    do {
        struct launch_range range;
        range.first = range.last = next_number(&at, at[strspn(at, " ")] == '-');
        if (*at == '-') {
            at++;
            range.last = next_number(&at, ULLONG_MAX);
        }
        if (!range.first || range.last < range.first || (*at && *at != ','))
            refuse_argument("--launches counts from 1, and takes a list such as 3,10-20,500-; not",
                            list);
        if (settings->range_count == MOST_LAUNCH_RANGES)
            refuse_argument("--launches takes at most 32 ranges, and there are more in", list);
        settings->ranges[settings->range_count++] = range;
    } while (*at++);
}

static void take_suppressions(const char *path)
{
    if (!options.report.suppressions)
        options.report.suppressions = json_array();
    if (!suppressions_load(options.report.suppressions, path))
        exit(EXIT_USAGE);
}

static void take_gen_suppressions(const char *path)
{
    options.report.outputs[OUTPUT_SUPPRESSIONS] = path;
    options.report.prints_suppressions = !path;
}

static void take_format(const char *name)
{
    if (!word_in(name, "plain msvc"))
        refuse_argument("--format takes plain or msvc, not", name);
    print_as_msvc(strcmp(name, "msvc") == 0);
}

static void take_error_exitcode(const char *text)
{
    options.report.error_status =
        parse_integer(text, 0, 255, "--error-exitcode takes a number from 0 to 255, not");
}

static void take_as_device(const char *given)
{
    static struct text problem; /* in reach if it exits */
    if (!profile_load(given, &options.settings.profile, &problem))
        exit_with(EXIT_USAGE, "--as-device=%s: %s", given, text_string(&problem));
}

static void take_device(const char *given)
{
    options.settings.device = 1 + (unsigned)device_named(given);
}

static void take_capture(const char *folder)
{
    if (!*folder || strlen(folder) >= OS_PATH_BYTES / 2)
        refuse_argument("--capture takes a folder, not", folder);
    memcpy(options.settings.captures, folder, strlen(folder) + 1);
}

static void take_capture_kernel(const char *pattern)
{
    const bool fits = *pattern && strlen(pattern) < sizeof options.settings.captured_kernels;
    struct os_pattern *compiled = fits ? os_pattern_new(pattern, NULL, 0) : NULL;
    if (!compiled)
        refuse_argument("--capture-kernel takes a regular expression of up to 1023 bytes, not",
                        pattern);
    os_pattern_free(compiled);
    memcpy(options.settings.captured_kernels, pattern, strlen(pattern) + 1);
}

static void take_capture_limit(const char *text)
{
    options.settings.capture_limit =
        parse_integer(text, 1, 1000000000, "--capture-limit takes a number from 1 on, not");
}

static void take_build_timeout(const char *text)
{
    options.settings.build_timeout = parse_time_limit("--build-timeout", text);
}

static void take_build_options(const char *text)
{
    char *all = options.settings.build_options;
    const size_t used = strlen(all);
    int quotes = 0;
    for (const char *at = text; *at; at++)
        quotes += *at == '"';
    if (quotes % 2)
        refuse_argument("--build-options has a quote that is not closed in", text);
    if (used + (used > 0) + strlen(text) > LONGEST_BUILD_OPTIONS)
        exit_with(EXIT_USAGE, "--build-options takes at most %d bytes in all",
                  LONGEST_BUILD_OPTIONS);
    if (used)
        all[used] = ' ';
    memcpy(all + used + (used > 0), text, strlen(text) + 1);
}

static _Noreturn void exit_after_printing(void)
{
    exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_SETUP);
}

static void take_completion(const char *shell)
{
    if (!print_completion(shell))
        refuse_argument("--completion takes bash, zsh or fish, not", shell);
    exit_after_printing();
}

const struct entry entries[] = {
    {.name = "Checks"},
    {"--check", "=LIST", "groups of checks, with commas, or `all`; -GROUP takes one out",
     .take = take_checks},
    {"--no-values", "", "do not repeat a faulty launch to get the values in its findings",
     .flag = &options.settings.skips_values},
    {"--exhaustive", "", "check all launches and work-groups for races, not a sample",
     .flag = &options.settings.is_exhaustive},
    {"--kernel-timeout", "=SECONDS", "end the run at a launch that takes longer",
     .seconds = &options.settings.kernel_timeout},
    {"--watchdog", "=SECONDS", "warn of a launch that takes longer without checks; default 2",
     .seconds = &options.settings.watchdog},
    {"--no-proofs", "", "keep the checks that can be proved needless at a launch",
     .flag = &options.settings.skips_proofs},
    {"doctor", "", "try the set-up on each device", .run = command_doctor},
    {"explain", "WHAT", "explain a kind of finding, or an error code", .run = command_explain},

    {.name = "Launches"},
    {"--kernel", "=REGEX", "check only the kernels whose names match", .take = take_kernel},
    {"--launches", "=LIST", "check only these of their launches, such as 1,10-20,500-",
     .take = take_launches},
    {"--break", "", "stop a debugger at a faulty call: clsan --break gdb PROGRAM",
     .flag = &options.settings.breaks},
    {"--halt-on-error", "", "end the program at the first error, and write the report",
     .flag = &options.settings.halts},
    {"--build-options", "=TEXT", "add these to the options of every build; may be repeated",
     .take = take_build_options},
    {"--log-calls", "", "print each call with its arguments by name, and its result",
     .flag = &options.settings.logs_calls},
    {"--trace", "=FILE", "write a timeline that Perfetto opens",
     .string = &options.report.outputs[OUTPUT_TRACE]},
    {"profile", "PROGRAM", "time kernels and transfers with no checks, and give advice",
     .run = command_profile},

    {.name = "Reports"},
    {"--json", "=FILE", "write the report as JSON too",
     .string = &options.report.outputs[OUTPUT_JSON]},
    {"--sarif", "=FILE", "write it as SARIF 2.1.0, for code scanning",
     .string = &options.report.outputs[OUTPUT_SARIF]},
    {"--html", "=FILE", "write it as one page, with source, maps and a timeline",
     .string = &options.report.outputs[OUTPUT_HTML]},
    {"--log", "=FILE", "print to this file, and not to standard error",
     .string = &options.report.outputs[OUTPUT_LOG]},
    {"--format", "=NAME", "`msvc` prints file(line): error, for Visual Studio; default `plain`",
     .take = take_format},
    {"--suppressions", "=FILE", "set aside the findings that it lists; may be repeated",
     .take = take_suppressions},
    {"--gen-suppressions", "[=FILE]", "print, or write, suppressions for all the findings",
     .take = take_gen_suppressions},
    {"--error-exitcode", "=N", "the exit status if an error is found (default 66)",
     .take = take_error_exitcode},
    {"--fail-unchecked", "", "make it an error if a launch was not checked, or there was none",
     .flag = &options.report.fails_unchecked},
    {"report", "FILE...", "merge JSON reports, into text or --json, --sarif and --html",
     .run = command_report},

    {.name = "Other devices and drivers"},
    {"--as-device", "=NAME|FILE", "take on the limits of a profile, or of saved clinfo output",
     .take = take_as_device},
    {"--device", "=N|NAME", "show the program only this device, whatever type it asks for",
     .take = take_device},
    {"--capture", "=DIR", "save each launch that has an error, with its data",
     .take = take_capture},
    {"--capture-kernel", "=REGEX", "save the launches of these kernels instead",
     .take = take_capture_kernel},
    {"--capture-limit", "=N", "save at most this many (default 100)", .take = take_capture_limit},
    {"--build-timeout", "=SECONDS", "when a compiler counts as hung (default 600; 0 for never)",
     .take = take_build_timeout},
    {"devices", "", "list the devices and the profiles", .run = command_devices},
    {"lint", "FILE.cl", "check kernel files for portability, with no device", .run = command_lint},
    {"replay", "CAPTURE", "run a captured launch again", .run = command_replay},
    {"compare", "CAPTURE", "run it on every device, and say whose fault it is",
     .run = command_compare},
    {"reduce", "CAPTURE", "shrink a kernel that a driver gets wrong", .run = command_reduce},
    {"export", "CAPTURE DIR", "write a stand-alone program and a report for a vendor",
     .run = command_export},

    {.name = "Debugging"},
    {"debug", "CAPTURE", "step through a captured launch, forwards and backwards",
     .run = command_debug},
    {"trace", "CAPTURE", "print one work-item's path and values", .run = command_trace},

    {.name = "About clsan"},
    {"--help", "", "print the options and commands", .print = print_usage},
    {"--version", "", "print the version", .print = print_version},
    {"--man-page", "", "print the man page, in roff", .print = print_man_page},
    {"--completion", "=SHELL", "print the completion script for bash, zsh or fish",
     .take = take_completion},
    {0}};

void apply_option(const struct entry *option, const char *value)
{
    if (option->flag) {
        *option->flag = true;
    } else if (option->string) {
        *option->string = value;
    } else if (option->seconds) {
        *option->seconds = parse_duration(value);
    } else if (option->take) {
        option->take(value);
    } else {
        option->print(stdout);
        exit_after_printing();
    }
}
