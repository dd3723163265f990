/* The table of options and commands as a person reads it, or a shell. */
#pragma once
#include "base/text.h"

void print_usage(FILE *to);
void print_version(FILE *to);
void print_man_page(FILE *to);

/* Writes to standard output. Gives false for a shell that it does not know. */
bool print_completion(const char *shell);

/* Appends the names of those groups of checks, with `joint` between them. */
void add_groups(struct text *out, unsigned groups, const char *joint);
