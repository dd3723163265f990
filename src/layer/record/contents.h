/* Copies a memory object's bytes to a capture's file, a piece at a time. */
#pragma once
#include "layer/record/describe.h"

/* Blocks until it is done. With no folder it only sums them. Gives the file's entry; or NULL, and
 * `refusal` says why. */
json_t *save_contents(cl_command_queue queue, const struct captured_bytes *place,
                      const char *folder, const char *name, struct text *refusal);
