#include "cli/manual.h"

#include "cli/options.h"
#include "report/pages.h"

enum { HELP_COLUMN = 30 };

#define PURPOSE \
    "Runs an unmodified OpenCL program on its real device, and names each fault at its line."

/* Shows one item of a list, in the help or in the man page. */
typedef void show_function(FILE *to, const char *form, const char *help);

void add_groups(struct text *out, unsigned groups, const char *joint)
{
    for (unsigned group = 1; group & GROUPS_ALL; group *= 2)
        if (group & groups)
            text_format(out, "%s%s", groups & (group - 1) ? joint : "", group_name(group));
}

/* `heading` is the format of one. */
static void show_entries(FILE *to, const char *heading, show_function *show)
{
    EACH_ENTRY (entry, entries) {
        if (!entry->help) {
            fprintf(to, heading, entry->name);
            continue;
        }
        SCOPED struct text form =
            text_new(entry->run ? "clsan %s %s" : "%s%s", entry->name, entry->value);
        show(to, text_string(&form), entry->help);
    }
}

static void show_help(FILE *to, const char *form, const char *help)
{
    const int used = fprintf(to, "  %s", form);
    if (used >= HELP_COLUMN)
        fputc('\n', to);
    fprintf(to, "%*s%s\n", HELP_COLUMN - (used < HELP_COLUMN ? used : 0), "", help);
}

static void show_groups(FILE *to, show_function *show)
{
    SCOPED struct text on = {0}, off = {0};
    add_groups(&on, GROUPS_DEFAULT, ", ");
    add_groups(&off, ~GROUPS_DEFAULT, ", ");
    show(to, "on by default", text_string(&on));
    show(to, "off by default", text_string(&off));
}

void print_version(FILE *to)
{
    fputs("clsan " CLSAN_VERSION "\n", to);
}

void print_usage(FILE *to)
{
    fputs("Usage: clsan [OPTIONS] [--] PROGRAM [ARGS...]\n"
          "       clsan COMMAND [ARGS...]\n\n" PURPOSE "\n",
          to);
    show_entries(to, "\n%s:\n", show_help);
    fputs("\nGroups of checks:\n", to);
    show_groups(to, show_help);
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

static void show_kinds(FILE *to)
{
    EACH_EMBEDDED (page, kind_pages) {
        SCOPED struct text summary = kind_summary(page->name);
        show_item(to, page->name, text_string(&summary));
    }
}

void print_man_page(FILE *to)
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
    fputs(
        ".TH CLSAN 1 \"\" \"clsan " CLSAN_VERSION "\"\n.nh\n.ad l\n"
        ".SH NAME\nclsan \\- sanitizer for OpenCL programs\n"
        ".SH SYNOPSIS\n\\fBclsan\\fR [\\fIOPTIONS\\fR] [\\-\\-] \\fIPROGRAM\\fR [\\fIARGS\\fR...]\n"
        ".br\n\\fBclsan\\fR \\fICOMMAND\\fR [\\fIARGS\\fR...]\n"
        ".SH DESCRIPTION\n" PURPOSE "\n"
        "Findings go to standard error. In the name of a file to write, %r is the rank in an MPI\n"
        "or Slurm job, %p the process and %h the host.\n"
        ".SH OPTIONS AND COMMANDS\n",
        to);
    show_entries(to, ".SS %s\n", show_item);
    fputs(".SH GROUPS OF CHECKS\n", to);
    show_groups(to, show_item);
    fputs(".SH KINDS OF FINDING\n", to);
    show_kinds(to);
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        if (rest[i][1])
            show_item(to, rest[i][0], rest[i][1]);
        else
            fprintf(to, ".SH %s\n", rest[i][0]);
    }
    fputs(".SH SEE ALSO\nThe manual is in share/doc/clsan, under the prefix of the installation.\n",
          to);
}
