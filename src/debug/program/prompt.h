/* Reads the debugger's commands from standard input; on a terminal with libedit, for its editing,
 * history and completion. */
#pragma once
#include "debug/debugger.h"

/* Gives the next line, which the caller frees. NULL at the end of the input, or if a signal has
 * asked the debugger to end. On a terminal, Ctrl-C only drops the line. */
char *read_command(struct debugger *debugger);

#define PROMPT "(clsan) "

/* The same, from a terminal. libedit.c has it; or console.c, where the terminal edits the line. */
char *edit_line(struct debugger *debugger);

/* For those two. They give NULL and EOF at the end of the input, and on a signal. */
char *read_line(void);
int next_byte(void);
