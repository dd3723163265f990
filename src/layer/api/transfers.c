/* The commands that read, write, copy and fill. */
#include "layer/api/rules.h"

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

/* The layers of a one-dimensional array are slices on the host. */
SHARED_RULE(CHECKS, IS(clEnqueueReadImage) || IS(clEnqueueWriteImage), check_has_slices)
{
    const bool reads = call->function->transfer == TRANSFER_READ;
    const struct side *pixels = reads ? &call_transfer(call)->from : &call_transfer(call)->to;
    const size_t pitch = call_number_named(call, reads ? "slice_pitch" : "input_slice_pitch");
    if (pitch && !pixels->flaw && pixels->memory->facts.axes < 3 &&
        pixels->memory->facts.type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
        MISTAKE(CL_INVALID_VALUE, "pass 0",
                "is given a slice pitch of %zu for an image that has no slices", pitch);
}

SHARED_RULE(CHECKS, function->transfer == TRANSFER_READ || function->transfer == TRANSFER_WRITE,
            check_read_or_write)
{
    const struct transfer *transfer = call_transfer(call);
    const bool reads = transfer->kind == TRANSFER_READ;
    const struct side *device = reads ? &transfer->from : &transfer->to;
    const struct side *host = reads ? &transfer->to : &transfer->from;
    check_side(call, device, NULL);
    check_side(call, host, NULL);
    if (device->kind == SIDE_BUFFER && host->is_rectangle)
        check_slice_pitch(call, &host->rectangle, "the host's memory");
    check_host_access(call, device->memory, reads, !reads);
}

SHARED_RULE(CHECKS, function->transfer == TRANSFER_FILL, check_filled)
{
    check_side(call, &call_transfer(call)->to, NULL);
}

/* The offset of SVM is that from the alignment of the largest pattern. */
SHARED_RULE(CHECKS, parameter_named(function, "pattern"), check_pattern)
{
    const struct side *to = &call_transfer(call)->to;
    const size_t length = call_number_named(call, "pattern_size");
    const size_t offset = to->offset + (uintptr_t)to->host % sizeof(cl_long16);
    if (!length || length > sizeof(cl_long16) || has_several_bits(length))
        MISTAKE(CL_INVALID_VALUE, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes",
                "is given a pattern of %zu bytes", length);
    else if (offset % length || to->size % length)
        MISTAKE(CL_INVALID_VALUE, "both count bytes, and must be multiples of the pattern's size",
                "fills %zu bytes from byte %zu with a pattern of %zu", to->size, offset, length);
    check_host(call, call_pointer_named(call, "pattern"), length, false);
}

/* An image comes first, since it tells how many bytes the buffer needs. */
SHARED_RULE(CHECKS, function->transfer == TRANSFER_COPY, check_copied)
{
    const struct transfer *copy = call_transfer(call);
    const bool is_to_first = copy->from.kind == SIDE_BUFFER && copy->to.kind == SIDE_IMAGE;
    if (is_to_first)
        check_side(call, &copy->to, "its destination");
    check_side(call, &copy->from, "its source");
    if (!is_to_first)
        check_side(call, &copy->to, "its destination");
}

RULE(CHECKS, clEnqueueCopyImage, check_formats_match)
{
    const struct memory *from = args->objects.src_image, *to = args->objects.dst_image;
    if (!from || !to ||
        memcmp(&from->facts.format, &to->facts.format, sizeof from->facts.format) == 0)
        return;
    json_t *finding = MISTAKE(CL_IMAGE_FORMAT_MISMATCH, "a copy does not convert; use a kernel",
                              "copies between images of different formats");
    finding_add_note(finding, &from->object.made, "the source was made at");
    finding_add_note(finding, &to->object.made, "the destination was made at");
}

SHARED_RULE(CHECKS, function->transfer == TRANSFER_COPY, check_overlap)
{
    const struct transfer *copy = call_transfer(call);
    struct box from = copy->from.box, to = copy->to.box;
    const void *source = copy->from.memory ? whole_of(copy->from.memory, &from.start) : NULL;
    const void *destination = copy->to.memory ? whole_of(copy->to.memory, &to.start) : NULL;
    from.start += (uintptr_t)copy->from.host;
    to.start += (uintptr_t)copy->to.host;
    if (source != destination || !boxes_meet(&from, &to))
        return;
    if (!source || copy->from.memory->facts.axes)
        MISTAKE(CL_MEM_COPY_OVERLAP, "copy through a second object",
                "copies %zu bytes, and the source and the destination overlap", copy->bytes);
    else
        MISTAKE(CL_MEM_COPY_OVERLAP, "copy through a second buffer",
                "copies %zu bytes from byte %zu to byte %zu of one buffer, and the two overlap",
                copy->bytes, from.start, to.start);
}

/* The versions of the specification, and the drivers, differ on these two. */
SHARED_RULE(EXPLAINS, function->transfer && function->transfer != TRANSFER_UNMAP, explain_no_bytes)
{
    const struct transfer *transfer = call_transfer(call);
    const struct side *side = transfer->from.memory ? &transfer->from : &transfer->to;
    const bool is_svm = side->kind == SIDE_HOST && transfer->from.kind != SIDE_BUFFER &&
                        transfer->from.kind != SIDE_IMAGE;
    if (call->status == CL_INVALID_VALUE && (side->memory || is_svm) && !side->flaw &&
        !transfer->bytes)
        MISTAKE(call->status, "skip the call when there is nothing to do", "is given a size of 0");
}

RULE(EXPLAINS, clEnqueueCopyBufferRect, explain_pitches)
{
    if (call->status == CL_INVALID_VALUE && args->src_buffer == args->dst_buffer)
        MISTAKE(call->status, "copy through a second buffer",
                "is given different pitches for the two ends of a copy within one buffer");
}
