/* The options of a run. */
#pragma once
#include "protocol/session.h"

/* clsan's own exit statuses. The last two are the shell's. */
enum {
    EXIT_USAGE = 2,
    EXIT_FOUND = 66,
    EXIT_SETUP = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

enum output {
    OUTPUT_LOG,
    OUTPUT_JSON,
    OUTPUT_SARIF,
    OUTPUT_HTML,
    OUTPUT_TRACE,
    OUTPUT_SUPPRESSIONS,
    OUTPUTS
};

struct options {
    struct settings settings;
    const char *outputs[OUTPUTS]; /* paths, as they were given; or NULL */
    bool prints_suppressions;
    json_t *suppressions; /* the caller's to free; or NULL */
    int error_status;
    bool fails_unchecked;
    char **program; /* and its arguments */
};

enum purpose {
    TO_CHECK,
    TO_PROFILE,
    TO_MERGE /* `program` is the files, among which the options may stand */
};

/* Takes CLSAN_OPTIONS, then the arguments. On --help, --version or a mistake, it prints and exits.
 */
struct options parse_options(enum purpose purpose, int count, char **arguments);
