/* A report as SARIF 2.1.0, which code-scanning services and editors read. */
#pragma once
#include "report/report.h"

/* A finding that has no line in any file is placed at the top of the file `origin`. */
json_t *report_sarif(const struct report *report, const char *origin);
