// What an application says on standard error: failures, notes and progress.
#pragma once

#include <stdbool.h>

// To MinGW's GCC, plain `printf` is Microsoft's old one, which is not the one that it links.
#ifdef __clang__
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#endif

enum verbosity { QUIET, NORMAL, VERBOSE };
extern enum verbosity verbosity;

// End the program: `fail` with status 1, `misuse`, for a wrong command line, with status 2.
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void misuse(const char *format, ...) PRINTF_LIKE(1);
// This adds what errno says.
_Noreturn void fail_with_errno(const char *format, ...) PRINTF_LIKE(1);

// `note` is silenced by --quiet, and `detail` needs --verbose.
void note(const char *format, ...) PRINTF_LIKE(1);
void detail(const char *format, ...) PRINTF_LIKE(1);

// Progress shows once the work has lasted a while. The shares of a job add up to 1. `step` names
// work that comes before the job itself, and is otherwise NULL.
void progress_start(const char *step);
// From here on, that many jobs in a row make up the whole.
void progress_divide(double jobs);
void progress_add(double share);
void progress_end(void);
