/* The kernel's stack: the commands that show it, and those that choose a frame. */
#pragma once
#include "debug/debugger.h"

struct position selected_position(const struct debugger *debugger);

/* One that is ready for expressions in the selected frame. */
struct evaluation evaluation_in(struct debugger *debugger);

/* "sample (in=&in[0], x=3) at kernel.cl:12" */
void add_frame(struct text *out, const struct debuggee *debuggee, size_t moment,
               struct position position);

/* The line of the selected frame, and a mark where that is within it. */
void say_current_line(const struct debugger *debugger);

/* The selected frame with its number, and its line. */
void say_frame(struct debugger *debugger);

/* Reads a count, which is 1 if there are no operands. At a mistake it says so. */
bool read_count(const char *operands, unsigned *count);

command_function print_backtrace, select_frame, select_caller, select_callee, print_locals,
    print_arguments;
