/* Places in the source as a user names them: LINE, +OFFSET, FILE:LINE or FUNCTION. */
#pragma once
#include "debug/debugger.h"

/* With no text it is the selected frame's line. At a mistake it says so. */
bool read_location(struct debugger *debugger, const char *text, struct location *location);

/* Moves it to the line at which a statement begins: the function's first, the one that has that
 * line in it, or the next. If there is none, it says so. */
bool move_to_statement(const struct manifest *manifest, struct location *location);

bool is_at_location(const struct debug_point *point, const struct location *location);

void location_free(struct location *location);
#define SCOPED_LOCATION __attribute__((cleanup(location_free)))

command_function list_source;
