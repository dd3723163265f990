/* The sources of the programs whose kernels were timed. They are in the session's store. */
#pragma once
#include "report/report.h"

/* Adds them, and the files that they include, to the report's texts. */
void add_timed_sources(struct report *report);

/* What the rewriter expects a launch to do: see rewrite/survey/survey.h. NULL if it cannot say. */
json_t *survey_launch(const struct activity *launch);
