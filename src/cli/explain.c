/* clsan explain: prints a page of docs/kinds, or what an error code means. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "finding/codes.h"
#include "report/pages.h"
#include "report/print.h"

/* By number, with or without its sign, or by name, with or without CL_ and in any case. */
static bool explain_code(const char *given)
{
    char *end;
    const long number = strtol(given, &end, 10);
    const char *name = given + (starts_with_any_case(given, "CL_") ? 3 : 0);
    for (const struct code *code = codes; code->name; code++) {
        if ((!*end && (number == code->number || number == -code->number)) ||
            is_same_any_case(name, code->name + 3)) {
            printf("%s (%d): %s.\nRun the program under clsan to see the call and its numbers.\n",
                   code->name, code->number, code->meaning);
            return true;
        }
    }
    return false;
}

int command_explain(char **arguments)
{
    const char *what = arguments[1] && !arguments[2] ? arguments[1] : NULL;
    if (what && explain_code(what))
        return EXIT_SUCCESS;
    if (what && *page_of(what)) {
        fputs(page_of(what), stdout);
        return EXIT_SUCCESS;
    }
    SCOPED struct text kinds = {0};
    add_kinds(&kinds, ", ");
    complain("`clsan explain` takes an error code such as -49, its name, or one of: %s",
             text_string(&kinds));
    return EXIT_USAGE;
}
