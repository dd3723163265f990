#include "cli/manual.h"

#include "cli/sections.h"
#include "finding/kinds.h"
#include "report/pages.h"

#include <string.h>

enum { HELP_COLUMN = 30 };

#define PURPOSE \
    "Runs an unmodified OpenCL program on its real device, and names each fault at its line."

static void add_option_form(struct text *out, const struct option_entry *option)
{
    text_format(out, "--%s", option->name);
    if (needs_value(option))
        text_format(out, "=%s", option->value);
    else if (option->value)
        text_format(out, "[=%s", option->value + 1);
}

/* Calls `show` for each entry of a section. */
static void show_entries(FILE *to, const struct section *section,
                         void (*show)(FILE *to, const char *form, const char *help))
{
    struct text form = {0};
    for (const struct option_entry *option = section->options; option->name; option++) {
        add_option_form(&form, option);
        show(to, text_string(&form), option->help);
        text_free(&form);
    }
    for (const struct command_entry *command = section->commands; command->name; command++) {
        text_format(&form, "clsan %s %s", command->name, command->operands);
        show(to, text_string(&form), command->help);
        text_free(&form);
    }
}

static void show_help(FILE *to, const char *form, const char *help)
{
    const int used = fprintf(to, "  %s", form);
    if (used >= HELP_COLUMN)
        fputc('\n', to);
    fprintf(to, "%*s%s\n", HELP_COLUMN - (used < HELP_COLUMN ? used : 0), "", help);
}

static void show_groups(FILE *to, const char *title, unsigned groups,
                        void (*show)(FILE *to, const char *form, const char *help))
{
    struct text names = {0};
    for (unsigned group = 1; group & GROUPS_ALL; group *= 2)
        if (group & groups)
            text_format(&names, "%s%s", names.length ? ", " : "", group_name(group));
    show(to, title, text_string(&names));
    text_free(&names);
}

void print_usage(FILE *to)
{
    fputs("Usage: clsan [OPTIONS] [--] PROGRAM [ARGS...]\n"
          "       clsan COMMAND [ARGS...]\n\n" PURPOSE "\n",
          to);
    for (const struct section *const *section = sections; *section; section++) {
        fprintf(to, "\n%s:\n", (*section)->title);
        show_entries(to, *section, show_help);
    }
    fputs("\nGroups of checks:\n", to);
    show_groups(to, "on by default", GROUPS_DEFAULT, show_help);
    show_groups(to, "off by default", ~GROUPS_DEFAULT, show_help);
    fputs("\nOptions are also read from CLSAN_OPTIONS. In the name of a file to write, %r is the\n"
          "rank in an MPI or Slurm job, %p the process and %h the host.\n",
          to);
}

/* A line of roff, in which what is between backquotes is bold. */
static void show_roff(FILE *to, const char *text)
{
    bool is_bold = false;
    fputs("\\&", to);
    for (; *text; text++) {
        if (*text == '`')
            fputs((is_bold = !is_bold) ? "\\fB" : "\\fR", to);
        else if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", to);
        else
            fputc(*text, to);
    }
    fputc('\n', to);
}

static void show_item(FILE *to, const char *form, const char *help)
{
    fputs(".TP\n.B ", to);
    show_roff(to, form);
    show_roff(to, help);
}

static void show_kinds(void)
{
    struct text kinds = {0};
    add_kinds(&kinds, " ");
    puts(".SH KINDS OF FINDING");
    for (char *rest = kinds.bytes, *kind; (kind = split_off(&rest, " "));) {
        struct text summary = {0};
        add_kind_summary(&summary, kind);
        show_item(stdout, kind, text_string(&summary));
        text_free(&summary);
    }
    text_free(&kinds);
}

void print_man_page(void)
{
    static const char *const rest[][2] = {
        {"EXIT STATUS", NULL},
        {"66", "a finding of severity error; `--error-exitcode` chooses another"},
        {"2", "a mistake in the options, or a file that cannot be read or opened"},
        {"125", "clsan could not set itself up, or could not write a report"},
        {"126, 127", "the program cannot be run, or was not found"},
        {"any other", "the program's own, or 128+N for signal N"},
        {"ENVIRONMENT", NULL},
        {"CLSAN_OPTIONS", "options, which come before those of the command line"},
        {"NO_COLOR", "no colour, even on a terminal"},
        {"XDG_CACHE_HOME", "the cache is `clsan` in it, or else ~/.cache/clsan"},
        {"TMPDIR", "holds a small folder while the program runs"},
        {"EXAMPLES", NULL},
        {"clsan --check=all --html=report.html ./program", "every check, and a page to look at"},
        {"clsan --break gdb --args ./program", "stop at the call that has an error"},
        {"mpirun clsan --json=run.%r.json ./program",
         "a report for each rank, for `clsan report`"}};
    puts(
        ".TH CLSAN 1 \"\" \"clsan " CLSAN_VERSION "\"\n.nh\n.ad l\n"
        ".SH NAME\nclsan \\- sanitizer for OpenCL programs\n"
        ".SH SYNOPSIS\n\\fBclsan\\fR [\\fIOPTIONS\\fR] [\\-\\-] \\fIPROGRAM\\fR [\\fIARGS\\fR...]\n"
        ".br\n\\fBclsan\\fR \\fICOMMAND\\fR [\\fIARGS\\fR...]\n"
        ".SH DESCRIPTION\n" PURPOSE "\n"
        "Findings go to standard error. In the name of a file to write, %r is the rank in an MPI\n"
        "or Slurm job, %p the process and %h the host.\n"
        ".SH OPTIONS AND COMMANDS");
    for (const struct section *const *section = sections; *section; section++) {
        printf(".SS %s\n", (*section)->title);
        show_entries(stdout, *section, show_item);
    }
    puts(".SH GROUPS OF CHECKS");
    show_groups(stdout, "on by default", GROUPS_DEFAULT, show_item);
    show_groups(stdout, "off by default", ~GROUPS_DEFAULT, show_item);
    show_kinds();
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        if (rest[i][1])
            show_item(stdout, rest[i][0], rest[i][1]);
        else
            printf(".SH %s\n", rest[i][0]);
    }
    puts(".SH SEE ALSO\nThe manual is in share/doc/clsan, under the prefix of the installation.");
}
