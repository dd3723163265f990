/* Runs a kernel with a known fault on each device, as any program is run. */
#pragma once
#include <stdbool.h>

/* Prints what works, and how to mend what does not. True if all is well. */
bool examine_set_up(void);
