// What an application says on standard error: failures, notes and progress.
#pragma once

#include <stdbool.h>

enum verbosity { QUIET, NORMAL, VERBOSE };
extern enum verbosity verbosity;

// End the program: `fail` with status 1, `misuse`, for a wrong command line, with status 2.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

// `note` is silenced by --quiet, and `detail` needs --verbose.
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void detail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Progress shows once the work has lasted a while. The shares of a job add up to 1. `step` names
// work that comes before the job itself, and is otherwise NULL.
void progress_start(const char *step);
// From here on, that many jobs in a row make up the whole.
void progress_divide(double jobs);
void progress_add(double share);
void progress_end(void);

// A monotonic clock.
double seconds_now(void);
