/* clsan explain: prints a page of docs/kinds, or what an error code means. */
#include "cli/commands.h"
#include "cli/options.h"
#include "finding/codes.h"
#include "report/pages.h"
#include "report/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By number, with or without its sign, or by name, with or without CL_ and in any case. */
static bool explain_code(const char *given)
{
    char *end;
    const long number = strtol(given, &end, 10);
    const char *name = given + (strncasecmp(given, "CL_", 3) == 0 ? 3 : 0);
    for (const struct code *code = codes; code->name; code++) {
        if ((!*end && (number == code->number || number == -code->number)) ||
            strcasecmp(name, code->name + 3) == 0) {
            printf("%s (%d): %s.\nRun the program under clsan to see the call and its numbers.\n",
                   code->name, code->number, code->meaning);
            return true;
        }
    }
    return false;
}

int run_explain(int count, char **arguments)
{
    if (count == 2 && explain_code(arguments[1]))
        return EXIT_SUCCESS;
    const struct span page = page_of(count == 2 ? arguments[1] : "");
    if (page.length) {
        fwrite(page.bytes, 1, page.length, stdout);
        return EXIT_SUCCESS;
    }
    struct text kinds = {0};
    add_kinds(&kinds, ", ");
    complain("`clsan explain` takes an error code such as -49, its name, or one of: %s",
             text_string(&kinds));
    text_free(&kinds);
    return EXIT_USAGE;
}
