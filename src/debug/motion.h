/* The commands that move through a trace. */
#pragma once
#include "debug/debugger.h"

enum goal {
    TO_BREAKPOINT, /* continue */
    INTO_LINE,     /* step */
    OVER_LINE,     /* next */
    INTO_STEP,     /* stepi */
    OVER_STEP,     /* nexti */
    TO_LATER_LINE, /* until */
    TO_CALLER      /* finish */
};

/* The operands are a count, or nothing. */
bool move(struct debugger *debugger, enum goal goal, bool is_reversed, const char *operands);

/* The frame and the line at which the debugger has come to be, and the displays. */
void say_arrival(struct debugger *debugger);

command_function go_to_start, run_from_start, advance_to, run_until;
