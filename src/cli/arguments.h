/* The arguments of the commands that have options of their own. */
#pragma once
#include "base/text.h"
#include "protocol/programs.h"

/* An option of one command alone. A list of them ends with a zeroed one. */
struct own_option {
    const char *name;
    const char **value;
};

/* A command's arguments, sorted. Each list is of pointers, and ends with NULL. */
struct sorted_arguments {
    struct text general; /* the command's name, then the options that a run takes */
    struct text operands;
    char **rest; /* what follows `--`; NULL if there is none */
};

/* Options may stand before or after the operands. A command that runs no checks refuses a run's
 * options. For --help it prints `usage`, and exits; so it does at a mistake. */
struct sorted_arguments sort_arguments(char **arguments, const struct own_option *own,
                                       bool takes_general, const char *usage);

void add_argument(struct text *list, const char *argument);
char **arguments_in(struct text *list);
void sorted_free(struct sorted_arguments *sorted);

/* Prints the usage as a complaint, and exits. */
_Noreturn void refuse_usage(const char *usage);

/* A time limit, which is infinite for 0. At a mistake it says so, and exits. */
double seconds_in(const char *option, const char *text);
