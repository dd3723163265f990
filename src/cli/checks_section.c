/* The options that say what is checked. */
#include "cli/commands.h"
#include "cli/sections.h"
#include "report/print.h"

#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse_group(const char *name, size_t length)
{
    struct text names = {0};
    for (unsigned group = 1; group & GROUPS_ALL; group *= 2)
        text_format(&names, "%s, ", group_name(group));
    complain("--check has no group `%.*s`; it takes %sall and none", (int)length, name,
             names.bytes);
    text_free(&names);
    exit(EXIT_USAGE);
}

static bool is_word(const char *bytes, size_t length, const char *word)
{
    return length == strlen(word) && starts_with(bytes, word);
}

/* A list that begins by taking a group out starts from the default. */
static void take_checks(struct options *options, const char *list)
{
    unsigned checks = *list == '-' ? GROUPS_DEFAULT : 0;
    do {
        list += strspn(list, " ");
        const bool removes = *list == '-';
        const char *name = list + removes;
        const size_t length = strcspn(name, ", ");
        const unsigned groups =
            is_word(name, length, "all") ? GROUPS_ALL : group_named(name, length);
        if (!groups && !is_word(name, length, "none"))
            refuse_group(name, length);
        checks = removes ? checks & ~groups : checks | groups;
        list = name + length + strspn(name + length, " ");
        list += *list == ',';
    } while (*list);
    options->settings.checks = checks;
}

static void take_no_proofs(struct options *options, const char *unused)
{
    (void)unused;
    options->settings.skips_proofs = true;
}

static void take_exhaustive(struct options *options, const char *unused)
{
    (void)unused;
    options->settings.is_exhaustive = true;
}

static double seconds_in(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "s") != 0) || !(seconds > 0 && seconds < 1e9))
        refuse_argument("a time is a number of seconds above zero, such as 2 or 0.5, and not",
                        text);
    return seconds;
}

static void take_timeout(struct options *options, const char *text)
{
    options->settings.kernel_timeout = seconds_in(text);
}

static void take_watchdog(struct options *options, const char *text)
{
    options->settings.watchdog = seconds_in(text);
}

const struct section checks_section = {
    "Checks",
    (const struct option_entry[]){
        {"check", "LIST", "groups of checks, with commas, or `all`; -GROUP takes one out",
         take_checks},
        {"exhaustive", NULL, "check local memory in all work-groups, not in a sample",
         take_exhaustive},
        {"kernel-timeout", "SECONDS", "end the run at a launch that takes longer", take_timeout},
        {"watchdog", "SECONDS", "warn of a launch that takes longer without checks; default 2",
         take_watchdog},
        {"no-proofs", NULL, "keep the checks that can be proved needless at a launch",
         take_no_proofs},
        {0}},
    (const struct command_entry[]){
        {"doctor", "", "try the set-up on each device", command_doctor},
        {"explain", "WHAT", "explain a kind of finding, or an error code", command_explain},
        {0}}};
