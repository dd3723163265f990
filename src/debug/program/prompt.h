/* Reads the debugger's commands from standard input; on a terminal with libedit, for its editing,
 * history and completion. */
#pragma once
#include "debug/debugger.h"

/* Gives the next line, which the caller frees. NULL at the end of the input, or if a signal has
 * asked the debugger to end. On a terminal, Ctrl-C only drops the line. */
char *read_command(struct debugger *debugger);
