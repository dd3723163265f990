#include "layer/launch/history.h"

#include "layer/launch/batch_memory.h"
#include "layer/shadows/race_buffers.h"

/* What clsan keeps in a context must not outlive the program's twins, or it keeps that alive. */
static void destroy(struct object *object)
{
    struct history *history = (struct history *)object;
    free_spare_batches(history);
    free_idle_pinned(history->on.context);
    free_idle_race_buffers(history->on.context);
}

static const struct object_class history_class = {.size = sizeof(struct history),
                                                  .destroy = destroy};

struct history *history_of(struct twin *twin)
{
    struct history *fresh = twin->history ? NULL : object_new(&history_class, NULL);
    struct object *none = NULL;
    if (fresh) {
        fresh->on = twin->on;
        if (!atomic_compare_exchange_strong(&twin->history, &none, &fresh->object))
            object_drop(fresh);
    }
    return (struct history *)twin->history;
}
