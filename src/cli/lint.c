/* clsan lint: a run whose program is clsan-lint, so that every kind of report works for it. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/print.h"
#include "supervise/parts.h"

#include <errno.h>
#include <string.h>

static const char usage[] =
    "clsan lint [OPTIONS] FILE.cl... [-- BUILD_OPTIONS]\n\n"
    "Checks kernel files for errors, and for what not every device accepts. It needs no device.\n"
    "--as-device=NAME|FILE checks against one device too. The options for reports apply.\n";

/* The shell has taken the quotes off a value with spaces. A word with several options needs none.
 */
static void add_build_option(struct text *options, const char *word)
{
    const bool is_one_value = strchr(word, ' ') && !strchr(word, '"') && !strstr(word, " -") &&
                              !strstr(word, "-D ") && !strstr(word, "-I ");
    const int lead = !is_one_value || *word != '-' ? 0
                     : starts_with(word, "-I")
                         ? 2
                         : (int)strcspn(word, "=") + (strchr(word, '=') != NULL);
    text_format(options, is_one_value ? "%.*s\"%s\" " : "%.*s%s ", lead, word, word + lead);
}

int command_lint(char **arguments)
{
    struct sorted_arguments sorted =
        sort_arguments(arguments, &(struct own_option){0}, true, usage);
    const struct path linter = part_path(LINT_FILE);
    struct text options = {0};
    int status = 0;
    if (!sorted.operands.length)
        refuse_usage(usage);
    for (char **word = sorted.rest; word && *word; word++)
        add_build_option(&options, *word);
    add_argument(&sorted.general, "--");
    add_argument(&sorted.general, linter.bytes);
    add_argument(&sorted.general, text_string(&options));
    for (char **file = arguments_in(&sorted.operands); *file; file++) {
        add_argument(&sorted.general, *file);
        if (!os_path_is(*file, OS_READABLE)) {
            complain("cannot read `%s`: %s", *file, strerror(errno));
            status = EXIT_USAGE;
        }
    }
    status = status ? status : command_run(arguments_in(&sorted.general));
    sorted_free(&sorted);
    text_free(&options);
    return status;
}
