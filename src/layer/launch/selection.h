/* Which launches --kernel and --launches choose for checking. */
#pragma once

#include "os/strings.h"

/* To be asked once for each launch. `kernels` is the pattern of --kernel, or NULL for all. */
bool selection_takes(struct os_pattern *kernels, const char *kernel);
