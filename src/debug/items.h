/* The commands that look at other work-items. */
#pragma once
#include "debug/debugger.h"

/* Which work-item is followed, and what its trace lacks. */
void say_item(const struct debuggee *debuggee);

command_function change_item, print_writers, print_progress;
