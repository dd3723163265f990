/* What the debugger prints. A user's text in it cannot steer a terminal. */
#pragma once
#include "base/text.h"

/* A line on standard output. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* A line on standard error, about a command that cannot be carried out. Gives false. */
bool refuse_command(const char *format, ...) PRINTF_LIKE(1);
