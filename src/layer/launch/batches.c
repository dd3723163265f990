/* A batch is *open* while it takes more launches. It does not retain its queue, since to release
 * that would be to flush it; so it is closed before the program releases the queue. */
#include "layer/launch/batches.h"

#include "layer/launch/batch_memory.h"
#include "layer/objects/handles.h"
#include "layer/objects/locks.h"

#include <utlist.h>

enum { FEW_LAUNCHES = 8, MOST_LAUNCHES = 64, LARGEST_BATCH = 1 << 17 };

/* A batch that a thread has taken off this list is that thread's. */
static struct batch *open_batches;
static atomic_bool any_has_untimed;

/* A queue must not be released while another thread closes one of its batches. */
static struct os_lock fetching = OS_RECURSIVE_LOCK;

static void batch_open(struct batch *batch, struct twin *twin, cl_command_queue queue)
{
    batch->twin = object_hold(twin);
    batch->queue = queue;
    batch->taken = batch->launched = 0;
    batch->users = 1;
    batch->has_untimed = false;
    batch->is_closed = batch->is_fetched = false;
}

static void batch_leave(struct batch *batch)
{
    if (--batch->users)
        return;
    RELEASE(batch->fetched);
    RELEASE(batch->last);
    batch_give_back(batch);
}

static void batch_close(struct batch *batch, bool flushes)
{
    struct twin *twin = batch->twin;
    if (batch->last) {
        driver.clEnqueueReadBuffer(batch->queue, batch->handle, CL_FALSE, 0,
                                   batch->launched * batch->stride, batch->bytes, 1, &batch->last,
                                   &batch->fetched);
        if (flushes || batch->has_untimed)
            driver.clFlush(batch->queue);
    }
    batch->is_closed = true;
    batch_leave(batch);
    object_drop(twin);
}

/* A launch that hangs, fails or is overtaken would take the faults of those before it along, if
 * they are read together. Where they need no read, a batch only saves the room of many small ones.
 */
static unsigned launches_to_batch(const struct history *history, cl_command_queue queue,
                                  size_t stride)
{
    const unsigned long clean = history->clean_launches,
                        waiting = history->is_live ? history->waiting : 0;
    if (waiting < FEW_LAUNCHES && (clean < FEW_LAUNCHES || session->settings.kernel_timeout > 0 ||
                                   has_open_user_events() || is_out_of_order(queue)))
        return 1;
    const unsigned count = clean + waiting < MOST_LAUNCHES ? FEW_LAUNCHES : MOST_LAUNCHES;
    return count * stride <= LARGEST_BATCH ? count : (unsigned)(LARGEST_BATCH / stride + 1);
}

static struct batch *take_open(const struct twin *twin, cl_command_queue queue)
{
    struct batch *batch;
    OS_HOLD(&launch_lists_lock);
    LL_FOREACH (open_batches, batch)
        if (batch->twin == twin && batch->queue == queue)
            break;
    if (batch)
        LL_DELETE(open_batches, batch);
    return batch;
}

struct fault_buffer *fault_buffer_take(struct twin *twin, cl_command_queue queue,
                                       const struct fault_buffer_setup *setup)
{
    struct history *history = history_of(twin);
    if (!history)
        return NULL;
    const unsigned count = launches_to_batch(history, queue, setup->size);
    struct batch *batch = take_open(twin, queue);
    if (!batch || !batch_suits(batch, setup, count)) {
        if (batch)
            batch_close(batch, false);
        if (!(batch = batch_take(history, setup, count)))
            return NULL;
        batch_open(batch, twin, queue);
    }
    batch->users++;
    history->waiting++;
    return &batch->buffers[batch->taken++];
}

cl_int fault_buffer_set_argument(const struct fault_buffer *buffer, cl_kernel kernel, cl_uint index)
{
    const struct batch *batch = buffer->batch;
    return batch->handle
               ? driver.clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&batch->handle)
               : driver.clSetKernelArgSVMPointer(kernel, index, batch->bytes);
}

cl_event fault_buffer_share_event(struct fault_buffer *buffer)
{
    struct batch *batch = buffer->batch;
    if (!batch->pinned || !batch->last)
        return NULL;
    any_has_untimed = batch->has_untimed = true;
    driver.clRetainEvent(batch->last);
    return batch->last;
}

void fault_buffer_launched(struct fault_buffer *buffer, cl_event launch)
{
    struct batch *batch = buffer->batch;
    buffer->is_launched = true;
    batch->launched++;
    if (batch->last && batch->last != launch)
        driver.clReleaseEvent(batch->last);
    if (batch->handle && batch->last != launch)
        driver.clRetainEvent(batch->last = launch);
    if (batch->taken == batch->count) {
        batch_close(batch, false);
        return;
    }
    OS_HOLD(&launch_lists_lock);
    LL_PREPEND(open_batches, batch);
}

cl_int fault_buffer_state(const struct fault_buffer *buffer)
{
    struct batch *batch = buffer->batch;
    if (buffer->is_live || batch->is_fetched)
        return CL_COMPLETE;
    if (!batch->is_closed)
        return CL_QUEUED;
    const cl_int state = batch->fetched ? event_state(batch->fetched) : CL_OUT_OF_HOST_MEMORY;
    batch->is_fetched = state == CL_COMPLETE;
    return state;
}

void fault_buffer_give_back(struct fault_buffer *buffer)
{
    if (!buffer)
        return;
    struct batch *batch = buffer->batch;
    if (!buffer->is_launched) {
        batch_close(batch, false);
    } else if (fault_buffer_is_clean(buffer)) {
        batch->history->clean_launches++;
    } else {
        batch->history->clean_launches = 0;
        batch->is_dirty = true;
    }
    buffer->is_launched = false;
    batch->history->waiting--;
    batch_leave(batch);
}

enum choice { ALL_BATCHES, READ_BATCHES, UNTIMED_BATCHES };

static void fetch(enum choice choice, bool flushes)
{
    struct batch *taken = NULL, *batch, *next;
    os_lock(&fetching);
    os_lock(&launch_lists_lock);
    LL_FOREACH_SAFE (open_batches, batch, next) {
        if (choice == ALL_BATCHES || (choice == READ_BATCHES && batch->handle) ||
            batch->has_untimed) {
            LL_DELETE(open_batches, batch);
            LL_PREPEND(taken, batch);
        }
    }
    os_unlock(&launch_lists_lock);
    LL_FOREACH_SAFE (taken, batch, next)
        batch_close(batch, flushes);
    os_unlock(&fetching);
}

void fetch_batches(bool flushes)
{
    fetch(ALL_BATCHES, flushes);
}

void fetch_read_batches(void)
{
    fetch(READ_BATCHES, false);
}

void fetch_untimed_batches(void)
{
    if (any_has_untimed)
        fetch(UNTIMED_BATCHES, false);
}

void forget_batches_after_fork(void)
{
    fetching = (struct os_lock)OS_RECURSIVE_LOCK;
    open_batches = NULL;
}
