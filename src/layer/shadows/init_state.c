#include "layer/shadows/init_state.h"

#include "layer/objects/devices.h"
#include "layer/objects/handles.h"

/* A bitmap with more ranges to clear than this is given up. */
enum { MOST_STALE = 256 };

struct os_lock init_lock = OS_RECURSIVE_LOCK;

atomic_uint command_streams;

/* Only a user event can hold a command back for one that is enqueued after it. */
bool order_is_in_doubt(void)
{
    return has_open_user_events() && command_streams > 1;
}

struct wait_list joined_waits(struct text *own, struct wait_list given)
{
    text_add_bytes(own, (const void *)given.events,
                   given.events ? given.count * sizeof(cl_event) : 0);
    return (struct wait_list){(cl_uint)(own->length / sizeof(cl_event)),
                              own->length ? (const cl_event *)own->bytes : NULL};
}

void init_set_all(struct init_state *state)
{
    if (!state)
        return;
    RELEASE(state->bitmap);
    state->launches = 0;
    RELEASE(state->ready);
    text_free(&state->unset.list);
    text_free(&state->stale.list);
}

static void destroy(struct object *object)
{
    init_set_all((struct init_state *)object);
    text_free(&((struct init_state *)object)->writer);
    json_decref(((struct init_state *)object)->copy);
}

static const struct object_class init_state_class = {.size = sizeof(struct init_state),
                                                     .destroy = destroy};

struct init_state *init_state_new(cl_context context, size_t size, bool is_written)
{
    struct init_state *state = object_new(&init_state_class, NULL);
    if (state) {
        state->context = context;
        state->size = size;
        state->element = 1;
        state->began_unset = !is_written;
        byte_set_add(&state->unset, (struct byte_range){0, is_written ? 0 : size});
    }
    return state;
}

struct init_slice init_slice_of_svm(const struct allocation *allocation)
{
    return allocation && !writes_unseen
               ? (struct init_slice){(struct init_state *)allocation->init_state, 0,
                                     allocation->size}
               : (struct init_slice){0};
}

struct init_slice init_slice_of(const struct memory *memory)
{
    if (memory && memory->facts.axes && !writes_unseen)
        return (struct init_slice){(struct init_state *)memory->init_state, 0,
                                   shadowed_image_size(memory)};
    if (!memory || memory->facts.type != CL_MEM_OBJECT_BUFFER || writes_unseen)
        return (struct init_slice){0};
    const struct memory *whole = parent_memory(memory) ? parent_memory(memory) : memory;
    return (struct init_slice){(struct init_state *)whole->init_state, memory->facts.offset,
                               memory->facts.size};
}

/* The bitmap is cleared in whole bytes, each of which stands for eight. */
void init_set(struct init_state *state, struct byte_range range)
{
    if (!state || range.start >= range.end)
        return;
    byte_set_remove(&state->unset, range);
    if (state->bitmap)
        byte_set_add(&state->stale, (struct byte_range){range.start / 8, (range.end + 7) / 8});
    if (!state->unset.list.length || state->stale.list.length > MOST_STALE * sizeof range)
        init_set_all(state);
}

static cl_mem new_bitmap(const struct init_state *state)
{
    const size_t size = (state->size + 31) / 32 * sizeof(cl_uint);
    unsigned char *bits = calloc(1, size);
    if (!bits)
        return NULL;
    EACH_IN (const struct byte_range, range, state->unset.list) {
        size_t at = range->start, end = range->end;
        for (; at < end && at % 8; at++)
            bits[at / 8] |= 1U << at % 8;
        for (; end > at && end % 8; end--)
            bits[end / 8] |= 1U << (end - 1) % 8;
        memset(bits + at / 8, 0xff, (end - at) / 8);
    }
    cl_mem bitmap = driver.clCreateBuffer(state->context, CL_MEM_COPY_HOST_PTR, size, bits, NULL);
    free(bits);
    return bitmap;
}

/* The queue is flushed, since another's command may have to wait for this one. */
static bool clear_stale(struct init_state *state, const struct command_order *order)
{
    static const unsigned char zero = 0;
    const bool has_any = state->stale.list.length;
    EACH_IN (const struct byte_range, stale, state->stale.list) {
        cl_event done;
        if (driver.clEnqueueFillBuffer(order->queue, state->bitmap, &zero, 1, stale->start,
                                       stale->end - stale->start, state->ready != NULL,
                                       state->ready ? &state->ready : NULL, &done) != CL_SUCCESS)
            return false;
        RELEASE(state->ready);
        state->ready = done;
    }
    text_free(&state->stale.list);
    return !has_any || driver.clFlush(order->queue) == CL_SUCCESS;
}

/* Two devices would each change a copy of the bitmap. */
bool init_update_bitmap(struct init_state *state, const struct command_order *order,
                        struct text *waits)
{
    cl_device_id device = device_of_queue(order->queue);
    if (!state->bitmap) {
        state->bitmap = new_bitmap(state);
        state->device = device;
    }
    const cl_int progress = state->ready ? event_state(state->ready) : CL_COMPLETE;
    if (progress == CL_COMPLETE)
        RELEASE(state->ready);
    if (!state->bitmap || state->device != device || progress < 0 || order_is_in_doubt() ||
        !clear_stale(state, order)) {
        init_set_all(state);
        return false;
    }
    if (state->ready)
        text_add_bytes(waits, (const void *)&state->ready, sizeof(cl_event));
    return true;
}

static void copy_bitmap(struct init_slice to, struct init_slice from,
                        const struct command_order *order)
{
    const size_t skipped = -to.offset % 8, bytes = to.size > skipped ? (to.size - skipped) / 8 : 0;
    SCOPED struct text waits = {0};
    cl_event done;
    if (!bytes || to.offset % 8 != from.offset % 8 ||
        !init_update_bitmap(from.state, order, &waits))
        return;
    /* Readying the destination may replace the event that was just added. */
    if (to.state == from.state)
        waits.length = 0;
    if (!init_update_bitmap(to.state, order, &waits))
        return;
    const struct wait_list all = joined_waits(&waits, order->waits);
    if (!waits.failed &&
        driver.clEnqueueCopyBuffer(order->queue, from.state->bitmap, to.state->bitmap,
                                   (from.offset + skipped) / 8, (to.offset + skipped) / 8, bytes,
                                   all.count, all.events, &done) == CL_SUCCESS) {
        RELEASE(to.state->ready);
        to.state->ready = done;
        driver.clFlush(order->queue);
        byte_set_add(&to.state->unset,
                     (struct byte_range){to.offset + skipped, to.offset + skipped + bytes * 8});
    }
}

void init_copy(struct init_slice to, struct init_slice from, const struct command_order *order)
{
    SCOPED struct text unset = {0};
    if (!to.state)
        return;
    if (from.state && !to.state->is_shared && !order_is_in_doubt())
        byte_set_within(&from.state->unset, (struct byte_range){from.offset, from.offset + to.size},
                        &unset);
    init_set(to.state, (struct byte_range){to.offset, to.offset + to.size});
    if (unset.length) {
        to.state->generation++;
        if (!to.state->writer.length && from.state->writer.length) {
            text_add(&to.state->writer, from.state->writer.bytes);
            to.state->element = from.state->element;
            to.state->first_element =
                (to.offset + from.state->element -
                 (from.offset - from.state->first_element) % from.state->element) %
                from.state->element;
        }
    }
    if (unset.length && (from.state->bitmap || to.state->bitmap))
        copy_bitmap(to, from, order);
    else
        EACH_IN (const struct byte_range, part, unset)
            byte_set_add(&to.state->unset,
                         (struct byte_range){part->start - from.offset + to.offset,
                                             part->end - from.offset + to.offset});
}
