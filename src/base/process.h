/* Runs a process for its output. */
#pragma once
#include "base/fields.h"
#include "os/process.h"

/* Runs the command, whose streams it sets, with `input`. It appends what that writes to `output`,
 * and its complaints to `errors` unless that is NULL. Gives its exit status; or -1 with errno,
 * which is EFBIG if it was ended for writing more than `limit` bytes. */
int run_for_output(struct os_command command, struct span input, size_t limit, struct text *output,
                   struct text *errors);
