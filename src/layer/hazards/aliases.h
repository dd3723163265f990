/* Two memory objects that share bytes: a buffer and what is made from it, or objects on the same
 * memory of the host's. A driver may keep a copy of each, so the order of commands does not help.
 */
#pragma once
#include "layer/hazards/storage.h"

/* For a new object that has a host pointer. */
void note_host_buffer(struct memory *memory);

/* For a command that has its uses, and is not yet entered. */
void check_aliases(const struct command *command);
