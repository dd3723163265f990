/* The commands of triage_section.c, and what they share. */
#pragma once
#include "base/json.h"
#include "cli/options.h"
#include "supervise/parts.h"

int run_devices(int count, char **arguments);
int run_lint(int count, char **arguments);
int run_replay(int count, char **arguments);
int run_compare(int count, char **arguments);
int run_reduce(int count, char **arguments);
int run_export(int count, char **arguments);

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

/* These three say what is wrong, and exit. A capture may be named by its folder, by its
 * capture.json, or by a folder that holds it alone. */
double seconds_in(const char *option, const char *text);
json_t *open_given_capture(const char *given, struct path *folder);
json_t *devices_here(void);

/* A device's number, from that or from a part of its name or its platform's. */
int device_named(const json_t *devices, const char *given);

/* These print a comparison and give its JSON; or NULL, if none could be made. */
json_t *compare_capture(const char *given, double seconds);
json_t *compare_program(char **program, const char *chosen, const char *captures, double seconds);
