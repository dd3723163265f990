/* The commands that lead from a run's first error in a kernel into the debugger. */
#pragma once
#include "supervise/supervise.h"

/* `typed` is the run's own command line as a list of fields, from clsan's name on. */
void print_debugging_commands(const struct run *run, struct span typed);
