#include "cli/manual.h"
#include "cli/sections.h"
#include "report/print.h"
#include "report/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct section *const sections[] = {&checks_section,  &launches_section, &reports_section,
                                          &drivers_section, &about_section,    NULL};

/* Those that `clsan report` takes. The variable's files are the runs' own, and not for it. */
static const char merging[] = "json sarif html log suppressions gen-suppressions error-exitcode "
                              "fail-unchecked help version";
static const char merging_from_variable[] = "suppressions fail-unchecked";

static bool is_in_variable;

_Noreturn void refuse_argument(const char *problem, const char *culprit)
{
    complain("%s%s `%s`; see `clsan --help`", is_in_variable ? OPTIONS_VARIABLE ": " : "", problem,
             culprit);
    exit(EXIT_USAGE);
}

bool needs_value(const struct option_entry *option)
{
    return option->value && *option->value != '[';
}

/* An abbreviation that works today would stop working when another option is added. */
static const struct option_entry *option_named(const char *given)
{
    const size_t length = strcspn(given, "=");
    for (const struct section *const *section = sections; *section; section++)
        for (const struct option_entry *option = (*section)->options; option->name; option++)
            if (starts_with(given, "--") && length - 2 == strlen(option->name) &&
                starts_with(given + 2, option->name) && (option->value || !given[length]))
                return option;
    refuse_argument(*given == '-' ? "there is no option"
                                  : "options begin with -- and have spaces between them, unlike",
                    given);
}

static bool applies(enum purpose purpose, const char *name)
{
    if (purpose == TO_MERGE)
        return word_in(name, is_in_variable ? merging_from_variable : merging);
    return purpose == TO_CHECK || !is_in_variable || strcmp(name, "check") != 0;
}

/* Gives the arguments that follow the option and its value. */
static char **take_option(enum purpose purpose, char **next, struct options *options)
{
    const char *given = *next++, *equals = strchr(given, '=');
    const struct option_entry *option = option_named(strcmp(given, "-h") == 0 ? "--help" : given);
    if (needs_value(option) && !equals && !*next)
        refuse_argument("a value must follow", given);
    const char *value = equals ? equals + 1 : needs_value(option) ? *next++ : NULL;
    if (applies(purpose, option->name))
        option->take(options, value);
    else if (!is_in_variable)
        refuse_argument("`clsan report` runs no program, and has no use for", given);
    return next;
}

/* The options point into the words, which therefore stay. */
static void take_variable(enum purpose purpose, struct options *options)
{
    static struct text words, pointers;
    const char *given = getenv(OPTIONS_VARIABLE);
    is_in_variable = true;
    if (!pointers.length) {
        if (given && !words_split(given, &words))
            refuse_argument("a quote is not closed in", given);
        fields_array(span_of(&words), &pointers);
    }
    for (char **next = (char **)pointers.bytes; !pointers.failed && *next;)
        next = take_option(purpose, next, options);
    is_in_variable = false;
}

struct options parse_options(enum purpose purpose, char **arguments)
{
    struct options options = {.settings.checks =
                                  purpose == TO_PROFILE ? GROUP_PERFORMANCE : GROUPS_DEFAULT,
                              .report.error_status = EXIT_FOUND};
    char **next = arguments + (*arguments != NULL), **kept = options.program = next;
    take_variable(purpose, &options);
    while (*next && strcmp(*next, "--") != 0) {
        if (**next == '-' && (*next)[1])
            next = take_option(purpose, next, &options);
        else if (purpose == TO_MERGE)
            *kept++ = *next++;
        else
            break;
    }
    next += *next && strcmp(*next, "--") == 0;
    if (purpose != TO_MERGE)
        options.program = next;
    while (purpose == TO_MERGE && (*kept++ = *next++))
        continue;
    if (!*options.program) {
        complain("no %s was named", purpose == TO_MERGE ? "report" : "program");
        print_usage(stderr);
        exit(EXIT_USAGE);
    }
    return options;
}
