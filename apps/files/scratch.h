// A temporary file, in which a stack that is larger than memory is put into another order. It lies
// beside the output, since /tmp is often memory, and it has no name, so nothing is left behind.
#pragma once

#include <stddef.h>

struct scratch;

// An output must be open.
struct scratch *scratch_open(void);
void scratch_write(struct scratch *scratch, size_t offset, const void *data, size_t bytes);
void scratch_read(struct scratch *scratch, size_t offset, void *data, size_t bytes);

// Takes NULL too.
void scratch_close(struct scratch *scratch);
