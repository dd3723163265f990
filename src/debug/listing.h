/* The work of `clsan trace`. */
#pragma once
#include "debug/debuggee.h"

/* The arguments are those of debug/start.h. Frees the debuggee, and gives the exit status. */
int print_trace(struct debuggee *debuggee, const char *item);
