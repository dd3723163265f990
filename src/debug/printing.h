/* The commands that show expressions. */
#pragma once
#include "debug/debugger.h"

/* Reads and evaluates an expression. At a mistake it says so. */
bool evaluate_text(struct evaluation *evaluation, const char *text, struct value *result);

/* Those that have a value here. */
void say_displays(struct debugger *debugger);

command_function print_expression, print_type, add_display, remove_displays;
