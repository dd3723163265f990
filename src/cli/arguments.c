#include "cli/arguments.h"

#include "cli/sections.h"
#include "report/print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void add_argument(struct text *list, const char *argument)
{
    text_add_bytes(list, (const void *)&argument, sizeof argument);
}

char **arguments_in(struct text *list)
{
    add_argument(list, NULL);
    if (list->failed)
        exit(EXIT_SETUP);
    list->length -= sizeof(char *);
    return (char **)list->bytes;
}

void sorted_free(struct sorted_arguments *sorted)
{
    text_free(&sorted->general);
    text_free(&sorted->operands);
}

_Noreturn void refuse_usage(const char *usage)
{
    complain("usage: %.*s", (int)strcspn(usage, "\n"), usage);
    exit(EXIT_USAGE);
}

static bool is_named(const char *given, const char *name)
{
    return starts_with(given, "--") && strcspn(given + 2, "=") == strlen(name) &&
           starts_with(given + 2, name);
}

static bool has_next_as_value(const char *given)
{
    for (const struct section *const *section = sections; *section; section++)
        for (const struct option_entry *option = (*section)->options; option->name; option++)
            if (is_named(given, option->name))
                return needs_value(option) && !strchr(given, '=');
    return false;
}

/* Gives the last argument that it took. */
static char **take_own(char **next, const struct own_option *own)
{
    const char *equals = strchr(*next, '=');
    if (!equals && !next[1])
        refuse_argument("a value must follow", *next);
    *own->value = equals ? equals + 1 : *++next;
    return next;
}

struct sorted_arguments sort_arguments(char **arguments, const struct own_option *own,
                                       bool takes_general, const char *usage)
{
    static struct sorted_arguments sorted; /* in reach if it exits */
    add_argument(&sorted.general, *arguments);
    for (char **next = arguments + 1; *next && !sorted.rest; next++) {
        const struct own_option *match = own;
        while (match->name && !is_named(*next, match->name))
            match++;
        if (word_in(*next, "-h --help")) {
            printf("Usage: %s", usage);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*next, "--") == 0) {
            sorted.rest = next + 1;
        } else if (match->name) {
            next = take_own(next, match);
        } else if (**next != '-') {
            add_argument(&sorted.operands, *next);
        } else if (!takes_general) {
            complain("`clsan %s` has no option `%s`", *arguments, *next);
            refuse_usage(usage);
        } else if (has_next_as_value(*next) && !next[1]) {
            refuse_argument("a value must follow", *next);
        } else {
            add_argument(&sorted.general, *next);
            if (has_next_as_value(*next))
                add_argument(&sorted.general, *++next);
        }
    }
    return sorted;
}

double seconds_in(const char *option, const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "s") != 0) || !isfinite(seconds) || seconds < 0) {
        complain("--%s takes a number of seconds, not `%s`", option, text);
        exit(EXIT_USAGE);
    }
    return seconds > 0 ? seconds : INFINITY;
}
