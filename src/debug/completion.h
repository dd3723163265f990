/* The kernel's own names that may come next in a command. These append them as fields. */
#pragma once
#include "debug/debugger.h"

void add_function_names(const struct debugger *debugger, struct text *words);

/* Members, if `before` ends in an operand with `.` or `->`; and else variables and buffers. */
void add_operand_names(struct debugger *debugger, const char *before, struct text *words);
