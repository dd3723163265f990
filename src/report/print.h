/* Findings as a person reads them: on standard error unless print_to says otherwise, and in colour
 * if that is a terminal. */
#pragma once
#include "report/report.h"

/* Where findings and summaries go from here on. With `failed` it is a log, which gets complaints
 * too: if a write fails, that is called with errno, and the rest goes to standard error. */
void print_to(int stream, void (*failed)(void));

/* Whether a finding begins as Microsoft's compiler begins an error, for Visual Studio. */
void print_as_msvc(bool is_on);

void print_finding(const json_t *finding);

/* Appends what that prints. */
void add_finding_text(struct text *text, const json_t *finding);

/* The unused suppressions, and the closing line. */
void print_summary(const struct report *report);

/* Appends the words of the closing line. */
void add_summary(struct text *out, const struct report *report);

/* Prints text that is safe to show as it is, and frees it. */
void print_text(struct text *out);

/* "clsan: ", the message and a line end. */
void complain(const char *format, ...) PRINTF_LIKE(1);

/* The same, and then ends clsan. */
_Noreturn void exit_with(int status, const char *format, ...) PRINTF_LIKE(2);

/* Appends a line in the way of add_shown. */
void add_shown_line(struct text *out, const char *format, ...) PRINTF_LIKE(2);

/* Appends a user's text so that it cannot steer a terminal, and gives the columns taken. */
int add_shown(struct text *out, const char *text);

/* The bytes of the control character at `text`, or 0 if it is none. */
int control_length(const char *text);
