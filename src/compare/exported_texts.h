/* The texts of an exported capture. Nothing of the capture's is ever more than a string in them. */
#pragma once
#include "compare/comparison.h"

/* A C program that runs the launch from the files in its working directory. */
void add_exported_program(struct text *out, const json_t *capture);

/* The comparison need not have run. */
void add_exported_report(struct text *out, const struct comparison *comparison);

void add_exported_device(struct text *out, const json_t *capture);
