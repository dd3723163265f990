/* The state of `clsan debug` between commands. */
#pragma once
#include "debug/expression.h"
#include "debug/position.h"

/* How many numbers of a value are shown: by `print`, and where it is one of several. */
enum { MOST_PRINTED = 200, MOST_LISTED = 16 };

/* A place that a user has named. */
struct location {
    struct text file, function; /* the second is empty for a line */
    uint32_t line;
};

struct debugger {
    struct debuggee debuggee;
    size_t moment;
    unsigned level; /* of the selected frame; 0 is the innermost */

    struct text breakpoints; /* see debug/breakpoints.h */
    struct text displays;    /* see debug/printing.c */
    unsigned breakpoints_made, displays_made;

    /* What `list` last showed; `listed_to` is 0 if it has not since the last stop. */
    struct text listed_file;
    uint32_t listed_from, listed_to;

    struct text last_command; /* that an empty line repeats */
    bool has_quit;
};

/* A command gets the rest of its line, which it may change. False if it has refused. */
typedef bool command_function(struct debugger *debugger, char *operands);
