/* What a twin's launches leave for its next ones. */
#pragma once
#include "layer/twins/twin.h"

/* How long its launches take: see watchdog.c. */
enum duration { DURATION_UNKNOWN, DURATION_BRIEF, DURATION_UNEVEN };

struct history {
    struct object object; /* never published */
    struct device_context on;
    struct batch *spares; /* see batch_memory.h */
    unsigned spare_count;
    atomic_ulong clean_launches; /* in a row, up to the last */
    _Atomic(enum duration) duration;
};

/* Made if need be, and the twin's own. NULL only for lack of memory. */
struct history *history_of(struct twin *twin);
