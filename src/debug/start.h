/* Where `clsan debug` and `clsan trace` begin: in the work-item that has the launch's first fault.
 */
#pragma once
#include "debug/debugger.h"

#define NO_FAULT SIZE_MAX

/* Given the first part of the debuggee, where 0 seconds means the default. `item` is the user's
 * text, which is empty to leave the choice. It opens the debuggee, records the trace, and prints
 * the finding and the work-item. Gives the moment of the fault, or NO_FAULT. On failure it says
 * why, and exits. */
size_t record_first_trace(struct debuggee *debuggee, const char *item);

/* The same, and it shows where it has stopped. */
void begin_debugging(struct debugger *debugger, const char *item);
