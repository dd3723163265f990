/* The table of options and commands, in the sections that --help shows. Each list ends with a
 * zeroed entry. */
#pragma once
#include "cli/options.h"

struct option_entry {
    const char *name;
    const char *value; /* its name in the help, in [brackets] if it may be left out; or NULL */
    const char *help;
    void (*take)(struct options *options, const char *value);
};

struct command_entry {
    const char *name, *operands, *help;
    /* Takes the arguments from its own name on, and gives the exit status. */
    int (*run)(char **arguments);
};

struct section {
    const char *title;
    const struct option_entry *options;
    const struct command_entry *commands;
};

extern const struct section checks_section, launches_section, reports_section, drivers_section,
    about_section;

/* Ends with NULL. */
extern const struct section *const sections[];

bool needs_value(const struct option_entry *option);

/* Says what is wrong with an argument, and exits. */
_Noreturn void refuse_argument(const char *problem, const char *culprit);
