/* The work of `clsan report`. */
#pragma once
#include "report/outputs.h"

/* Merges stored reports, prints and writes the result, and gives the exit status. */
int merge_reports(char *const *paths, const struct report_options *options);
