/* Follows the host's commands that write, copy and read buffers and SVM. Each is noted before the
 * driver has it, since another thread may depend on it from then on. */
#include "layer/shadows/init_scans.h"

/* A rectangle with more rows than this counts as written whole, once it is copied. */
enum { MOST_ROWS_COPIED = 4096 };

/* Some rows of a buffer or an allocation. The state is held, or NULL; and is first, for HELD. */
struct rows {
    struct init_state *state;
    struct box box;
};

/* What the driver will refuse has no state. */
static struct rows rows_in(struct init_slice whole, struct box box)
{
    const bool is_valid = box.width && box.start <= whole.size &&
                          box.width <= whole.size - box.start && box_end(&box) <= whole.size;
    box.start += whole.offset;
    return (struct rows){is_valid ? object_hold(whole.state) : NULL, box};
}

/* A read or a write reaches SVM only while that is mapped, and so counts as written. It may reach
 * unified memory at any time. */
static struct rows rows_of(const struct transfer *transfer, const struct side *side)
{
    if (side->kind == SIDE_BUFFER || side->kind == SIDE_IMAGE)
        return rows_in(init_slice_of(side->memory), side->box);
    HELD struct allocation *allocation =
        side->kind == SIDE_HOST ? allocation_around(side->host) : NULL;
    if (!allocation || (allocation->kind == ALLOCATION_SVM &&
                        (transfer->kind == TRANSFER_READ || transfer->kind == TRANSFER_WRITE)))
        return (struct rows){0};
    struct box box = side->box;
    box.start += (uintptr_t)side->host - allocation->base;
    return rows_in(init_slice_of_svm(allocation), box);
}

static size_t byte_count(const struct rows *rows)
{
    return rows->state ? rows->box.width * rows->box.rows * rows->box.slices : 0;
}

/* `size` bytes of one row, after `skipped` bytes of all rows. */
static struct init_slice piece_of(const struct rows *rows, size_t skipped, size_t size)
{
    return (struct init_slice){rows->state, box_byte(&rows->box, skipped), size};
}

static void note_write(const struct rows *rows)
{
    const size_t width = rows->box.width;
    for (size_t done = 0; done < byte_count(rows) && rows->state->unset.list.length;
         done += width) {
        const size_t start = box_byte(&rows->box, done);
        init_set(rows->state, (struct byte_range){start, start + width});
    }
}

/* A box whose rows are packed has them as one, so the narrower side has the call's rows. */
static void note_copy(const struct rows *to, const struct rows *from,
                      const struct command_order *order)
{
    const size_t width = to->box.width < from->box.width ? to->box.width : from->box.width;
    if (!to->state || !from->state || !from->state->unset.list.length ||
        byte_count(to) / width > MOST_ROWS_COPIED)
        note_write(to);
    else
        for (size_t done = 0; done < byte_count(to); done += width)
            init_copy(piece_of(to, done, width), piece_of(from, done, width), order);
}

static bool reads_back(const struct transfer *transfer, const struct rows *to)
{
    if (transfer->kind != TRANSFER_COPY || transfer->to.kind != SIDE_HOST)
        return (transfer->kind == TRANSFER_READ && !to->state) ||
               (transfer->kind == TRANSFER_MAP && transfer->map_flags == CL_MAP_READ);
    HELD struct allocation *destination = svm_find((uintptr_t)transfer->to.host);
    return !destination;
}

/* To get pinned memory, programs map a new CL_MEM_ALLOC_HOST_PTR buffer, with any flags. */
static bool fetches_pinned_memory(const struct transfer *transfer, const struct rows *rows)
{
    const struct init_state *state = rows->state;
    SCOPED struct text unset = {0};
    if (!state || transfer->kind != TRANSFER_MAP || !transfer->from.memory ||
        state->writer.length || state->generation ||
        !(whole_of(transfer->from.memory, &(size_t){0})->facts.flags & CL_MEM_ALLOC_HOST_PTR))
        return false;
    const struct byte_range mapped = {rows->box.start, box_end(&rows->box)};
    byte_set_within(&state->unset, mapped, &unset);
    return unset.length && memcmp(unset.bytes, &mapped, sizeof mapped) == 0;
}

/* Gives the scan of what the host reads, if there is one. */
static struct scan *note_transfer(struct call *call)
{
    const struct transfer *transfer = call_transfer(call);
    const struct command_order order = {call_queue(call), call_wait_list(call)};
    HELD struct rows from = rows_of(transfer, &transfer->from),
                     to = rows_of(transfer, &transfer->to);
    if (!from.state && !to.state)
        return NULL;
    OS_HOLD(&init_lock);
    if (reads_back(transfer, &to))
        return fetches_pinned_memory(transfer, &from)
                   ? NULL
                   : scan_begin(call->function->name, from.state, &from.box, &order);
    if (transfer->kind == TRANSFER_MAP)
        note_write(&from);
    else
        note_copy(&to, &from, &order);
    return NULL;
}

static void follow_transfer(struct call *call)
{
    struct scan *scan = note_transfer(call);
    call_continue(call);
    if (!scan)
        return;
    os_lock(&init_lock);
    scan_submit(scan, call->status == CL_SUCCESS);
    os_unlock(&init_lock);
    collect_scans(false);
}

static void set_whole(const struct memory *memory)
{
    const struct init_slice whole = init_slice_of(memory);
    OS_HOLD(&init_lock);
    init_set(whole.state, (struct byte_range){whole.offset, whole.offset + whole.size});
}

static void note_native_kernel(const struct clEnqueueNativeKernel_args *args)
{
    for (cl_uint i = 0; args->mem_list && i < args->num_mem_objects; i++) {
        HELD struct memory *memory = object_find(&memory_class, args->mem_list[i]);
        set_whole(memory);
    }
}

/* The pixels of an image that an extension made have no known size. */
static void note_unknown_image(const struct clEnqueueCopyImageToBuffer_args *args)
{
    if (!args->objects.src_image)
        set_whole(args->objects.dst_buffer);
}

void observe_unset_transfers(void)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    HOOK_EACH(PHASE_AROUND, function->transfer && function->transfer != TRANSFER_UNMAP,
              follow_transfer);
    BEFORE(clEnqueueNativeKernel, note_native_kernel);
    BEFORE(clEnqueueCopyImageToBuffer, note_unknown_image);
}
