#include "common/messages.h"

#include "common/system.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum verbosity verbosity = NORMAL;

static struct {
    const char *step;
    double started, next_shown, done, jobs;
    bool on_screen;
} progress = {.jobs = 1};

void progress_start(const char *step)
{
    progress.step = step;
    progress.started = seconds_now();
    progress.next_shown = progress.started + (isatty(STDERR_FILENO) ? 0.5 : 2);
    progress.done = 0;
    progress.jobs = 1;
}

void progress_divide(double jobs)
{
    progress.jobs = jobs;
}

void progress_add(double share)
{
    progress.done = fmin(progress.done + share / progress.jobs, 1);
    const double now = seconds_now();
    if (verbosity == QUIET || now < progress.next_shown || progress.done < 1e-4 ||
        progress.done > 1 - 1e-4)
        return;
    const double spent = now - progress.started;
    // A terminal has one line rewritten; a log gets ever rarer lines.
    progress.on_screen = isatty(STDERR_FILENO);
    progress.next_shown = now + (progress.on_screen ? 0.2 : fmax(2, spent / 4));
    fprintf(stderr, "%s: %s%s%.0f%%, about %.0f s left%s", program_name(),
            progress.step ? progress.step : "", progress.step ? ", " : "",
            floor(100 * progress.done), ceil(spent / progress.done - spent),
            progress.on_screen ? "\033[K\r" : "\n");
}

void progress_end(void)
{
    if (progress.on_screen)
        fputs("\033[K", stderr);
    progress.on_screen = false;
}

#define SAY(format, cause)                                      \
    do {                                                        \
        va_list arguments;                                      \
        progress_end();                                         \
        fprintf(stderr, "%s: ", program_name());                \
        va_start(arguments, format);                            \
        vfprintf(stderr, format, arguments);                    \
        va_end(arguments);                                      \
        fprintf(stderr, "%s%s\n", *(cause) ? ": " : "", cause); \
    } while (0)

void fail(const char *format, ...)
{
    SAY(format, "");
    exit(1);
}

void fail_with_errno(const char *format, ...)
{
    const char *cause = strerror(errno);
    SAY(format, cause);
    exit(1);
}

void misuse(const char *format, ...)
{
    SAY(format, "");
    fprintf(stderr, "Try `%s --help`.\n", program_name());
    exit(2);
}

void note(const char *format, ...)
{
    // Each of a thousand pages may give cause for the same note.
    enum { MOST_ALIKE = 3 };
    static const char *last;
    static size_t alike;
    alike = format == last ? alike + 1 : 1;
    last = format;
    if (verbosity == VERBOSE || (verbosity == NORMAL && alike <= MOST_ALIKE))
        SAY(format, "");
    else if (verbosity == NORMAL && alike == MOST_ALIKE + 1)
        fprintf(stderr, "%s: --verbose shows more notes like these\n", program_name());
}

void detail(const char *format, ...)
{
    if (verbosity >= VERBOSE)
        SAY(format, "");
}
