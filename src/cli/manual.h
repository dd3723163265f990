/* The table of options and commands as a person reads it, or a shell. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

void print_usage(FILE *to);

/* These two write to standard output. The second gives false for a shell that it does not know. */
void print_man_page(void);
bool print_completion(const char *shell);
