/* What became of handles that are no longer, or never were, alive. */
#pragma once
#include "layer/call/call.h"

/* Remembers where an object was last released, and where a call failed to make one. */
void note_release(const struct object *object);
void note_failure(const struct function *function, const char *cause);

/* Whether an object that had this handle was released. If so, adds to the finding, which may be
 * NULL, where it was made and released. */
bool add_history(json_t *finding, const void *handle);

/* Adds to a finding the last call that failed to make an object of that type, if any. */
void add_failure(json_t *finding, enum handle_type type);
