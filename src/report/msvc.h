/* The lines that Visual Studio lists as errors, and opens at a click. */
#pragma once
#include "report/report.h"

/* Appends `FILE(LINE,COLUMN): SEVERITY KIND: MESSAGE`, and a line for each of its other places. */
void add_msvc_heading(struct text *out, const json_t *finding);
