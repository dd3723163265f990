/* Which launches --kernel and --launches choose for checking. */
#pragma once
#include "protocol/settings.h"

#include <stdatomic.h>

struct selection {
    const struct settings *settings;
    struct os_pattern *kernels; /* NULL for all */
    _Atomic uint64_t *matched; /* counts the launches of those, in all of the program's processes */
};

struct selection selection_of(const struct settings *settings, _Atomic uint64_t *matched);

/* To be asked once for each launch. */
bool selection_takes(const struct selection *selection, const char *kernel);
