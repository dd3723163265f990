/* Findings that a team knows of, and has set aside. docs/ci.md has the file's format.
 *
 * Suppressions are a JSON array of {file, line, text, kind, is_used}, each with a member for each
 * of its conditions. */
#pragma once
#include "report/report.h"

/* Adds the entries of a file. If it cannot, it says why. */
bool suppressions_load(json_t *suppressions, const char *path);

/* Whether an entry covers the finding. Each that does is marked as used. */
bool suppress(json_t *suppressions, const json_t *finding);

/* A new array of {file, line, text}. */
json_t *unused_suppressions(const json_t *suppressions);

/* Appends a file that covers the report's findings: the entries that were used, then new ones. */
void add_new_suppressions(struct text *out, const struct report *report);

/* Appends a pattern for a message, which holds whatever its numbers are. */
void add_shape(struct text *out, const char *message);
