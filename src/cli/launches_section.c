/* The options that choose launches, stop at them or time them. */
#include "cli/commands.h"
#include "cli/sections.h"
#include "os/strings.h"
#include "report/print.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void take_kernel(struct options *options, const char *pattern)
{
    char problem[200];
    if (!*pattern || strlen(pattern) > LONGEST_PATTERN)
        refuse_argument("--kernel takes a regular expression of 1 to 4095 bytes, not", pattern);
    struct os_pattern *compiled = os_pattern_new(pattern, problem, sizeof problem);
    if (!compiled) {
        complain("--kernel=`%s` is not a regular expression: %s", pattern, problem);
        exit(EXIT_USAGE);
    }
    os_pattern_free(compiled);
    memcpy(options->settings.kernels, pattern, strlen(pattern) + 1);
}

/* Gives 0 for a number that is too large. */
static unsigned long long take_number(const char **at, unsigned long long otherwise)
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

static void take_launches(struct options *options, const char *list)
{
    struct settings *settings = &options->settings;
    const char *at = list;
    settings->range_count = 0;
    do {
        struct launch_range range;
        range.first = range.last = take_number(&at, at[strspn(at, " ")] == '-');
        if (*at == '-') {
            at++;
            range.last = take_number(&at, ULLONG_MAX);
        }
        if (!range.first || range.last < range.first || (*at && *at != ','))
            refuse_argument("--launches counts from 1, and takes a list such as 3,10-20,500-; not",
                            list);
        if (settings->range_count == MOST_LAUNCH_RANGES)
            refuse_argument("--launches takes at most 32 ranges, and there are more in", list);
        settings->ranges[settings->range_count++] = range;
    } while (*at++);
}

static void take_break(struct options *options, const char *unused)
{
    (void)unused;
    options->settings.breaks = true;
}

static void take_trace(struct options *options, const char *path)
{
    options->report.outputs[OUTPUT_TRACE] = path;
}

const struct section launches_section = {
    "Launches",
    (const struct option_entry[]){
        {"kernel", "REGEX", "check only the kernels whose names match", take_kernel},
        {"launches", "LIST", "check only these of their launches, such as 1,10-20,500-",
         take_launches},
        {"break", NULL, "stop a debugger at a faulty call: clsan --break gdb PROGRAM", take_break},
        {"trace", "FILE", "write a timeline that Perfetto opens", take_trace},
        {0}},
    (const struct command_entry[]){{"profile", "PROGRAM",
                                    "time kernels and transfers with no checks, and give advice",
                                    command_profile},
                                   {0}}};
