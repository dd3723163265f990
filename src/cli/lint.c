/* clsan lint: a run whose program is clsan-lint, so that every kind of report works for it. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/print.h"
#include "supervise/parts.h"

static const char usage[] =
    "clsan lint [OPTIONS] FILE.cl... [-- BUILD_OPTIONS]\n\n"
    "Checks kernel files for errors, and for what not every device accepts. It needs no device.\n"
    "--as-device=NAME|FILE checks against one device too. The options for reports apply.\n";

/* The shell has taken the quotes off a value with spaces. A word of several options needs none. */
static void add_build_option(struct text *out, const char *word)
{
    const bool is_one_value = strchr(word, ' ') && !strchr(word, '"') && !strstr(word, " -") &&
                              !strstr(word, "-D ") && !strstr(word, "-I ");
    const int lead = !is_one_value || *word != '-' ? 0
                     : starts_with(word, "-I")
                         ? 2
                         : (int)strcspn(word, "=") + (strchr(word, '=') != NULL);
    text_format(out, is_one_value ? "%.*s\"%s\" " : "%.*s%s ", lead, word, word + lead);
}

int command_lint(char **arguments)
{
    static struct text run, build_options; /* in reach if it exits */
    const struct operands files = parse_command(arguments, usage, NULL, &run);
    bool are_readable = true;
    if (!files.count)
        refuse_usage(usage);
    for (char **word = files.rest; word && *word; word++)
        add_build_option(&build_options, *word);
    fields_add_string(&run, "--");
    fields_add_string(&run, part_path(LINT_FILE).bytes);
    fields_add(&run, span_of(&build_options));
    for (size_t i = 0; i < files.count; i++) {
        fields_add_string(&run, files.items[i]);
        if (!os_path_is(files.items[i], OS_READABLE)) {
            complain("cannot read `%s`: %s", files.items[i], strerror(errno));
            are_readable = false;
        }
    }
    return are_readable ? run_fields(&run) : EXIT_USAGE;
}
