/* The commands that read, write, copy and fill. */
#include "layer/api/shared.h"

void check_host_access(struct call *call, const struct memory *memory, bool reads, bool writes)
{
    const cl_mem_flags flags = memory ? memory->facts.flags : 0;
    const bool may_not_read = reads && flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
    if (may_not_read || (writes && flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        finding_add_note(MISTAKE(CL_INVALID_OPERATION, "leave out its CL_MEM_HOST_ flag",
                                 "%s an object whose flags forbid that to the host",
                                 may_not_read ? "reads" : "writes"),
                         &memory->object.made, "the object was made at");
}

void check_pattern(struct call *call, const void *pattern, size_t pattern_size, size_t offset,
                   size_t size)
{
    if (!pattern_size || pattern_size > sizeof(cl_long16) || has_several(pattern_size))
        MISTAKE(CL_INVALID_VALUE, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes",
                "is given a pattern of %zu bytes", pattern_size);
    else if (offset % pattern_size || size % pattern_size)
        MISTAKE(CL_INVALID_VALUE, "both count bytes, and must be multiples of the pattern's size",
                "fills %zu bytes from byte %zu with a pattern of %zu", size, offset, pattern_size);
    check_host(call, pattern, pattern_size, false, CL_INVALID_VALUE);
}

/* The layers of a one-dimensional array are its rows to the call, and slices on the host. */
static void take_host_pixels(struct call *call, struct side *side, const struct memory *image)
{
    const size_t *region = POINTER(4);
    const bool is_stack = image->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const size_t shape[] = {region[0], is_stack ? 1 : region[1], is_stack ? region[1] : region[2]};
    struct box box;
    if (NUMBER(6) && !is_stack && image->facts.axes < 3)
        MISTAKE(CL_INVALID_VALUE, "pass 0",
                "is given a slice pitch of %zu for an image that has no slices", NUMBER(6));
    if (take_layout(call, &box, (const size_t[3]){0}, shape, image->facts.pixel_size, NUMBER(5),
                    is_stack || image->facts.axes == 3 ? NUMBER(6) : 0, "the host's memory",
                    CL_INVALID_VALUE))
        take_host(call, side, POINTER(7), box);
}

static void check_with_host(struct call *call, bool reads)
{
    struct side *device = reads ? &call->from : &call->to, *host = reads ? &call->to : &call->from;
    struct memory *memory = call->objects[1];
    struct box box;
    if (ends_with(call->name, "Rect")) {
        take_rectangle(call, device, memory, POINTER(3), POINTER(5), NUMBER(6), NUMBER(7),
                       "the buffer");
        if (take_layout(call, &box, POINTER(4), POINTER(5), 1, NUMBER(8), NUMBER(9),
                        "the host's memory", CL_INVALID_VALUE))
            take_host(call, host, POINTER(10), box);
        check_slice_pitch(call, POINTER(5), NUMBER(8), NUMBER(9), "the host's memory");
    } else if (ends_with(call->name, "Image")) {
        take_pixels(call, device, memory, POINTER(3), POINTER(4));
        if (device->memory)
            take_host_pixels(call, host, memory);
    } else {
        take_run(call, device, memory, NUMBER(3), NUMBER(4), "a buffer");
        take_host(call, host, POINTER(5), box_of_run(0, NUMBER(4)));
    }
    check_host_access(call, memory, reads, !reads);
}

static size_t bytes_in(const struct box *box)
{
    return box->width * box->rows * box->slices;
}

static void check_overlap(struct call *call)
{
    struct box from = call->from.box, to = call->to.box;
    const void *source = call->from.memory ? whole_of(call->from.memory, &from.start) : NULL;
    const void *target = call->to.memory ? whole_of(call->to.memory, &to.start) : NULL;
    from.start += (uintptr_t)call->from.host;
    to.start += (uintptr_t)call->to.host;
    if (source != target || !boxes_meet(&from, &to))
        return;
    if (!source || call->from.memory->facts.axes)
        MISTAKE(CL_MEM_COPY_OVERLAP, "copy through a second object",
                "copies %zu bytes, and the source and the destination overlap", bytes_in(&from));
    else
        MISTAKE(CL_MEM_COPY_OVERLAP, "copy through a second buffer",
                "copies %zu bytes from byte %zu to byte %zu of one buffer, and the two overlap",
                bytes_in(&from), from.start, to.start);
}

static void check_image_copy(struct call *call)
{
    const struct memory *from = call->objects[1], *to = call->objects[2];
    take_pixels(call, &call->from, call->objects[1], POINTER(3), POINTER(5));
    take_pixels(call, &call->to, call->objects[2], POINTER(4), POINTER(5));
    if (!from || !to ||
        memcmp(&from->facts.format, &to->facts.format, sizeof from->facts.format) == 0)
        return;
    json_t *finding = MISTAKE(CL_IMAGE_FORMAT_MISMATCH, "a copy does not convert; use a kernel",
                              "copies between images of different formats");
    finding_add_note(finding, &from->object.made, "the source was made at");
    finding_add_note(finding, &to->object.made, "the destination was made at");
}

static void check_rectangle_copy(struct call *call)
{
    take_rectangle(call, &call->from, call->objects[1], POINTER(3), POINTER(5), NUMBER(6),
                   NUMBER(7), "its source");
    take_rectangle(call, &call->to, call->objects[2], POINTER(4), POINTER(5), NUMBER(8), NUMBER(9),
                   "its destination");
}

static void check_copy(struct call *call)
{
    struct side *from = &call->from, *to = &call->to;
    switch (call->function) {
    case ID_clEnqueueCopyBuffer:
        take_run(call, from, call->objects[1], NUMBER(3), NUMBER(5), "its source");
        take_run(call, to, call->objects[2], NUMBER(4), NUMBER(5), "its destination");
        break;
    case ID_clEnqueueCopyBufferRect:
        check_rectangle_copy(call);
        break;
    case ID_clEnqueueCopyImage:
        check_image_copy(call);
        break;
    case ID_clEnqueueCopyImageToBuffer:
        take_pixels(call, from, call->objects[1], POINTER(3), POINTER(4));
        take_run(call, to, call->objects[2], NUMBER(5), bytes_in(&from->box), "its destination");
        break;
    case ID_clEnqueueCopyBufferToImage:
        take_pixels(call, to, call->objects[2], POINTER(4), POINTER(5));
        take_run(call, from, call->objects[1], NUMBER(3), bytes_in(&to->box), "its source");
        break;
    case ID_clEnqueueSVMMemcpy:
        take_host(call, from, POINTER(3), box_of_run(0, NUMBER(4)));
        take_host(call, to, POINTER(2), box_of_run(0, NUMBER(4)));
        break;
    default:
        return;
    }
    check_overlap(call);
}

void check_transfer(struct call *call)
{
    switch (call->function) {
    case ID_clEnqueueReadBuffer:
    case ID_clEnqueueReadBufferRect:
    case ID_clEnqueueReadImage:
        check_with_host(call, true);
        break;
    case ID_clEnqueueWriteBuffer:
    case ID_clEnqueueWriteBufferRect:
    case ID_clEnqueueWriteImage:
        check_with_host(call, false);
        break;
    case ID_clEnqueueFillBuffer:
        take_run(call, &call->to, call->objects[1], NUMBER(4), NUMBER(5), "a buffer");
        check_pattern(call, POINTER(2), NUMBER(3), NUMBER(4), NUMBER(5));
        break;
    case ID_clEnqueueFillImage:
        take_pixels(call, &call->to, call->objects[1], POINTER(3), POINTER(4));
        break;
    case ID_clEnqueueSVMMemFill:
        take_host(call, &call->to, POINTER(1), box_of_run(0, NUMBER(4)));
        check_pattern(call, POINTER(2), NUMBER(3), NUMBER(1) % sizeof(cl_long16), NUMBER(4));
        break;
    default:
        check_copy(call);
    }
}

/* The versions of the specification, and the drivers, differ on these. */
void explain_transfer(struct call *call)
{
    const struct side *side = call->from.memory ? &call->from : &call->to;
    if (call->status == CL_INVALID_VALUE && side->memory && !side->box.width)
        MISTAKE(call->status, "skip the call when there is nothing to do", "is given a size of 0");
    else if (call->status == CL_INVALID_VALUE && call->function == ID_clEnqueueCopyBufferRect &&
             POINTER(1) == POINTER(2))
        MISTAKE(call->status, "copy through a second buffer",
                "is given different pitches for the two ends of a copy within one buffer");
}
