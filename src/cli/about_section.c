/* The options that print something about clsan itself, and exit. */
#include "cli/manual.h"
#include "cli/sections.h"

#include <stdlib.h>

static _Noreturn void finish(void)
{
    exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_SETUP);
}

static void take_help(struct options *options, const char *unused)
{
    (void)options, (void)unused;
    print_usage(stdout);
    finish();
}

static void take_version(struct options *options, const char *unused)
{
    (void)options, (void)unused;
    puts("clsan " CLSAN_VERSION);
    finish();
}

static void take_man_page(struct options *options, const char *unused)
{
    (void)options, (void)unused;
    print_man_page();
    finish();
}

static void take_completion(struct options *options, const char *shell)
{
    (void)options;
    if (!print_completion(shell))
        refuse_argument("--completion takes bash, zsh or fish, not", shell);
    finish();
}

const struct section about_section = {
    "About clsan",
    (const struct option_entry[]){{"help", NULL, "print the options and commands", take_help},
                                  {"version", NULL, "print the version", take_version},
                                  {"man-page", NULL, "print the man page, in roff", take_man_page},
                                  {"completion", "SHELL",
                                   "print the completion script for bash, zsh or fish",
                                   take_completion},
                                  {0}},
    (const struct command_entry[]){{0}}};
