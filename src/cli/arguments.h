/* Reads the command line. On --help, --version or a mistake, these print and exit. */
#pragma once
#include "cli/options.h"
#include "protocol/programs.h"

enum purpose { TO_CHECK, TO_PROFILE, TO_MERGE };

/* Sets `options` from CLSAN_OPTIONS, then from the arguments. Gives the program and its arguments;
 * or the reports to merge, among which the options may stand. */
char **parse_options(enum purpose purpose, char **arguments);

struct operands {
    char **items;
    size_t count;
    char **rest; /* what follows `--`; NULL if there is none */
};

/* For a command with a `usage` and options of its `own`, which may stand among its operands. The
 * list of fields `run` gets its name and the options of a run; with no list, these are refused. */
struct operands parse_command(char **arguments, const char *usage, const struct entry *own,
                              struct text *run);

/* Prints the first line of the usage as a complaint, and exits. */
_Noreturn void refuse_usage(const char *usage);

/* Says what is wrong with an argument, and exits. */
_Noreturn void refuse_argument(const char *problem, const char *culprit);

#define is_word(bytes, length, word) ((length) == strlen(word) && starts_with(bytes, word))
