/* The options and commands, as one table that the parser, the help and the completions all read. */
#pragma once
#include "protocol/settings.h"
#include "report/outputs.h"

/* What the options of a run have set. */
extern struct options {
    struct settings settings;
    struct report_options report;
} options;

/* An option, a command or, if it has only a name, a heading of the help. */
struct entry {
    const char *name;  /* an option's begins with -- */
    const char *value; /* "=FILE", "[=FILE]" if it may be left out, or ""; a command's operands */
    const char *help;

    /* What it does is one of these. */
    bool *flag;
    const char **string;
    double *seconds; /* above zero */
    void (*take)(const char *value);
    void (*print)(FILE *to); /* and then clsan exits */
    int (*run)(char **arguments);
};

/* In the order of the help. Any list of entries ends with a zeroed one. */
extern const struct entry entries[];

#define EACH_ENTRY(at, list) for (const struct entry *at = (list); at->name; at++)
#define is_option(entry) (*(entry)->name == '-')
#define needs_value(entry) (*(entry)->value == '=')

/* `value` is NULL if none was given. At a mistake it says so, and exits. */
void apply_option(const struct entry *option, const char *value);

/* A time limit, which is infinite for 0. At a mistake it says so, and exits. */
double parse_time_limit(const char *option, const char *text);
