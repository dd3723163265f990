/* The options of a run. */
#pragma once
#include "protocol/programs.h"
#include "protocol/settings.h"
#include "report/outputs.h"

struct options {
    struct settings settings;
    struct report_options report; /* its suppressions are the caller's to free */
    char **program;               /* and its arguments */
};

enum purpose {
    TO_CHECK,
    TO_PROFILE,
    TO_MERGE /* `program` is the files, among which the options may stand */
};

/* Takes CLSAN_OPTIONS, then the arguments. On --help, --version or a mistake, it prints and exits.
 */
struct options parse_options(enum purpose purpose, char **arguments);
