#include "cli/arguments.h"

#include "cli/manual.h"
#include "report/print.h"
#include "report/words.h"

/* Those that `clsan report` takes. The variable's files are the runs' own, and not for it. */
static const char merging[] =
    "--json --sarif --html --log --format --suppressions --gen-suppressions "
    "--error-exitcode --fail-unchecked --help --version";
static const char merging_from_variable[] = "--format --suppressions --fail-unchecked";

static bool is_in_variable;

_Noreturn void refuse_argument(const char *problem, const char *culprit)
{
    exit_with(EXIT_USAGE, "%s%s `%s`; see `clsan --help`",
              is_in_variable ? OPTIONS_VARIABLE ": " : "", problem, culprit);
}

_Noreturn void refuse_usage(const char *usage)
{
    exit_with(EXIT_USAGE, "usage: %.*s", (int)strcspn(usage, "\n"), usage);
}

/* An abbreviation that works today would stop working when another option is added. */
static const struct entry *find_option(const struct entry *list, const char *given)
{
    const size_t length = strcspn(given, "=");
    EACH_ENTRY (entry, list)
        if (is_option(entry) && is_word(given, length, entry->name) &&
            (*entry->value || !given[length]))
            return entry;
    return NULL;
}

/* The value of the option at `*at`, or NULL. If that is the next argument, it moves there. */
static const char *value_at(const struct entry *option, char ***at)
{
    const char *given = **at, *equals = strchr(given, '=');
    if (equals || !needs_value(option))
        return equals ? equals + 1 : NULL;
    if (!*++*at)
        refuse_argument("a value must follow", given);
    return **at;
}

static bool applies(enum purpose purpose, const char *name)
{
    if (purpose == TO_MERGE)
        return word_in(name, is_in_variable ? merging_from_variable : merging);
    return purpose == TO_CHECK || !is_in_variable || strcmp(name, "--check") != 0;
}

/* Gives the arguments that follow the option and its value. */
static char **take_option(enum purpose purpose, char **next)
{
    const char *given = *next;
    const struct entry *option = find_option(entries, strcmp(given, "-h") == 0 ? "--help" : given);
    if (!option)
        refuse_argument(*given == '-'
                            ? "there is no option"
                            : "options begin with -- and have spaces between them, unlike",
                        given);
    const char *value = value_at(option, &next);
    if (applies(purpose, option->name))
        apply_option(option, value);
    else if (!is_in_variable)
        refuse_argument("`clsan report` runs no program, and has no use for", given);
    return next + 1;
}

/* The options point into the words, which therefore stay. */
static void take_variable(enum purpose purpose)
{
    static struct text words, pointers;
    const char *given = getenv(OPTIONS_VARIABLE);
    is_in_variable = true;
    if (given && !words_split(given, &words))
        refuse_argument("a quote is not closed in", given);
    for (char **next = (char **)fields_array(span_of(&words), &pointers); next && *next;)
        next = take_option(purpose, next);
    is_in_variable = false;
}

char **parse_options(enum purpose purpose, char **arguments)
{
    char **operands = arguments + (*arguments != NULL), **next = operands, **kept = operands;
    options.settings.checks = purpose == TO_PROFILE ? GROUP_PERFORMANCE : GROUPS_DEFAULT;
    options.report.error_status = EXIT_FOUND;
    take_variable(purpose);
    while (*next && strcmp(*next, "--") != 0) {
        if (**next == '-' && (*next)[1])
            next = take_option(purpose, next);
        else if (purpose == TO_MERGE)
            *kept++ = *next++;
        else
            break;
    }
    next += *next && strcmp(*next, "--") == 0;
    while ((*kept = *next++))
        kept++;
    if (!*operands) {
        complain("no %s was named", purpose == TO_MERGE ? "report" : "program");
        print_usage(stderr);
        exit(EXIT_USAGE);
    }
    return operands;
}

struct operands parse_command(char **arguments, const char *usage, const struct entry *own,
                              struct text *run)
{
    struct operands operands = {.items = arguments + 1};
    if (run)
        fields_add_string(run, *arguments);
    for (char **next = arguments + 1; !operands.rest && *next; next++) {
        const struct entry *option = own ? find_option(own, *next) : NULL;
        if (word_in(*next, "-h --help")) {
            printf("Usage: %s", usage);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*next, "--") == 0) {
            operands.rest = next + 1;
        } else if (option) {
            apply_option(option, value_at(option, &next));
        } else if (**next != '-') {
            operands.items[operands.count++] = *next;
        } else if (!run || !(*next)[1]) {
            complain("`clsan %s` has no option `%s`", *arguments, *next);
            refuse_usage(usage);
        } else {
            fields_add_string(run, *next);
            option = find_option(entries, *next);
            if (option && needs_value(option) && !strchr(*next, '='))
                fields_add_string(run, value_at(option, &next));
        }
    }
    return operands;
}
