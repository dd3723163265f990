/* The files that a report goes to. They are opened first, so that a long run is not in vain. */
#pragma once
#include "report/report.h"

enum output {
    OUTPUT_LOG,
    OUTPUT_JSON,
    OUTPUT_SARIF,
    OUTPUT_HTML,
    OUTPUT_TRACE,
    OUTPUT_SUPPRESSIONS,
    OUTPUTS
};

/* What the user wants done with the findings. */
struct report_options {
    const char *outputs[OUTPUTS]; /* paths, as they were given; or NULL */
    json_t *suppressions;         /* or NULL */
    bool prints_suppressions, fails_unchecked;
    int error_status;
};

/* If one cannot be opened, it says why and leaves none behind. `text_to` is where findings are
 * printed without --log, unless an output is there too. `inputs`, which may be NULL, are files that
 * must not be written. */
bool outputs_open(const struct report_options *options, int text_to, char *const *inputs);

/* Removes those that were made, for a run that never began. */
void outputs_abandon(void);

/* In case the command itself is killed: brings the JSON report up to date, and empties the others,
 * which may be an earlier run's. */
void outputs_update(const struct report *report);

/* Adds the error that --fail-unchecked asks for, if it is due; writes the outputs, with the words
 * of `subject` as a title, and the closing line; and gives the exit status, which without an error
 * is `status`. */
int outputs_conclude(struct report *report, const struct report_options *options,
                     char *const *subject, int status);
