/* Breakpoints, watchpoints and catchpoints, and the commands that keep them. */
#pragma once
#include "debug/debugger.h"

struct breakpoint {
    enum { AT_LOCATION, ON_CHANGE, ON_FAULT } kind;
    unsigned number; /* 0 for the one that `advance` makes */
    unsigned long long hits;
    bool is_enabled, is_temporary, is_deleted;
    struct location location;
    struct expression condition; /* it has no tokens if there is none */

    /* A watchpoint's names keep the meaning that they had at its `point`. */
    struct expression watched;
    uint32_t point;
    bool is_fixed; /* it watches the bytes of `place`, and not the expression */
    struct value place;
};

#define EACH_ENABLED(at, debugger)                           \
    EACH_IN (struct breakpoint, at, (debugger)->breakpoints) \
        if (at->is_enabled)

/* It also deletes one that is temporary. */
void count_hit(struct breakpoint *breakpoint);

/* Makes a breakpoint with no number, and deletes that. */
bool add_unnumbered(struct debugger *debugger, char *operands);
void delete_unnumbered(struct debugger *debugger);

command_function add_breakpoint, add_temporary_breakpoint, add_watchpoint, add_catchpoint,
    set_condition, delete_breakpoints, disable_breakpoints, enable_breakpoints, print_breakpoints;
