/* The files that a report goes to. They are opened first, so that a long run is not in vain. */
#pragma once
#include "cli/options.h"
#include "report/report.h"

/* If one cannot be opened, it says why and leaves none behind. `text_to` is where findings are
 * printed without --log, unless an output is there too. `inputs`, which may be NULL, are files that
 * must not be written. */
bool outputs_open(const struct options *options, int text_to, char *const *inputs);

/* Removes those that were made, for a run that never began. */
void outputs_abandon(void);

/* Keeps the JSON report up to date, in case the command itself is killed. */
void outputs_update(struct report *report);

/* Adds the error that --fail-unchecked asks for, if it is due; writes the outputs and the closing
 * line; and gives the exit status, which without an error is `status`. */
int outputs_conclude(struct report *report, const struct options *options, bool attached,
                     int status);
