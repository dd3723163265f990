/* The debugger's commands, as one table that running, help and completion all read. */
#pragma once
#include "debug/debugger.h"

/* One line, as it was typed. An empty one repeats the last command, if gdb's would. */
void run_line(struct debugger *debugger, const char *line);

/* Appends, as fields, the words that may follow `before` in a line: commands, variables, members or
 * functions. */
void add_completions(struct debugger *debugger, const char *before, struct text *words);

void debugger_free(struct debugger *debugger);
