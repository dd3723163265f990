#include "layer/launch/batch_memory.h"

#include "layer/objects/locks.h"
#include "layer/shadows/race_buffers.h"

#include <utlist.h>

enum { MOST_SPARES = 32 };

static void batch_free(struct batch *batch)
{
    RELEASE(batch->handle);
    if (batch->pinned)
        pinned_give_back(batch->pinned);
    else if (batch->buffers->is_live)
        driver.clSVMFree(batch->history->on.context, batch->bytes);
    else
        free(batch->bytes);
    free(batch);
}

static struct batch *batch_new(struct history *history, const struct fault_buffer_setup *setup,
                               unsigned count)
{
    const size_t stride = setup->size, size = stride * count;
    struct batch *batch = calloc(1, sizeof *batch + count * sizeof(struct fault_buffer));
    if (!batch)
        return NULL;
    void *shared =
        history->is_live
            ? driver.clSVMAlloc(history->on.context,
                                CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0)
            : NULL;
    batch->history = history;
    batch->stride = stride;
    batch->count = count;
    batch->pinned = shared ? NULL : pinned_take(history->on, size);
    batch->bytes = shared ? shared : batch->pinned ? batch->pinned->bytes : malloc(size);
    if (batch->bytes)
        memset(batch->bytes, 0, size);
    for (unsigned i = 0; batch->bytes && i < count; i++) {
        batch->buffers[i] = (struct fault_buffer){batch, (void *)(batch->bytes + i * stride),
                                                  i * stride, .is_live = shared != NULL};
        fault_buffer_set_up(&batch->buffers[i], setup);
    }
    if (batch->bytes && !shared)
        batch->handle = driver.clCreateBuffer(history->on.context, CL_MEM_COPY_HOST_PTR, size,
                                              batch->bytes, NULL);
    if (shared || batch->handle)
        return batch;
    batch_free(batch);
    return NULL;
}

bool batch_suits(const struct batch *batch, const struct fault_buffer_setup *setup, unsigned count)
{
    return batch->count == count && fault_buffer_suits(batch->buffers, setup);
}

static struct batch *take_spare(struct history *history)
{
    OS_HOLD(&launch_lists_lock);
    struct batch *batch = history->spares;
    if (batch) {
        history->spares = batch->next;
        history->spare_count--;
    }
    return batch;
}

struct batch *batch_take(struct history *history, const struct fault_buffer_setup *setup,
                         unsigned count)
{
    struct batch *batch;
    while ((batch = take_spare(history)) && !batch_suits(batch, setup, count))
        batch_free(batch);
    return batch ? batch : batch_new(history, setup, count);
}

void batch_give_back(struct batch *batch)
{
    struct history *history = batch->history;
    os_lock(&launch_lists_lock);
    const bool is_kept = !batch->is_dirty && history->spare_count < MOST_SPARES;
    if (is_kept) {
        LL_PREPEND(history->spares, batch);
        history->spare_count++;
    }
    os_unlock(&launch_lists_lock);
    if (!is_kept)
        batch_free(batch);
}

/* What clsan keeps in a context must not outlive the program's twins, or it keeps that alive. */
static void destroy(struct object *object)
{
    struct history *history = (struct history *)object;
    for (struct batch *batch; (batch = take_spare(history));)
        batch_free(batch);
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
        /* On a GPU each record would cross the bus, and atomics on it are an option. */
        fresh->is_live = is_cpu(twin->on.device) &&
                         svm_abilities(twin->on.device) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
        if (!atomic_compare_exchange_strong(&twin->history, &none, &fresh->object))
            object_drop(fresh);
    }
    return (struct history *)twin->history;
}
