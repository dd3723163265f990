#include "layer/call/call.h"

#include "layer/objects/svm.h"

size_t image_length(const struct memory *image, unsigned axis)
{
    return axis < image->facts.axes ? image->facts.lengths[axis] : 1;
}

static struct box box_of_pixels(const struct memory *image, const size_t *origin,
                                const size_t *region)
{
    const size_t pixel = image->facts.pixel_size, packed = pixel * image_length(image, 0);
    const size_t row = image->row_pitch > packed ? image->row_pitch : packed;
    struct box box = {0};
    box_at(&box, origin, region, pixel, row, row * image_length(image, 1));
    return box;
}

struct box box_of_whole_image(const struct memory *image)
{
    return box_of_pixels(
        image, (const size_t[3]){0},
        (const size_t[]){image_length(image, 0), image_length(image, 1), image_length(image, 2)});
}

static bool read_triple(size_t copy[3], const size_t *triple)
{
    if (!triple || !is_mapped(triple, 3 * sizeof *triple))
        return false;
    memcpy(copy, triple, 3 * sizeof *triple);
    return true;
}

static struct side side_of_rectangle(const size_t *origin, const size_t *region, size_t row_pitch,
                                     size_t slice_pitch)
{
    struct side side = {
        .is_rectangle = true,
        .rectangle = {.unit = 1, .row_pitch = row_pitch, .slice_pitch = slice_pitch}};
    if (!read_triple(side.rectangle.origin, origin) || !read_triple(side.rectangle.region, region))
        side.flaw = FLAW_UNKNOWN;
    return side;
}

static enum flaw flaw_of_buffer(const struct memory *memory)
{
    return !memory                                      ? FLAW_UNKNOWN
           : memory->facts.type != CL_MEM_OBJECT_BUFFER ? FLAW_TYPE
                                                        : FLAW_NONE;
}

struct side buffer_run(struct memory *memory, size_t offset, size_t size)
{
    struct side side = {SIDE_BUFFER, memory, .offset = offset, .size = size,
                        .flaw = flaw_of_buffer(memory)};
    if (!side.flaw && (offset > memory->facts.size || size > memory->facts.size - offset))
        side.flaw = FLAW_OUTSIDE;
    if (!side.flaw)
        side.box = box_of_run(offset, size);
    return side;
}

static struct side buffer_rectangle(struct memory *memory, const size_t *origin,
                                    const size_t *region, size_t row_pitch, size_t slice_pitch)
{
    struct side side = side_of_rectangle(origin, region, row_pitch, slice_pitch);
    struct box box;
    side.kind = SIDE_BUFFER;
    side.memory = memory;
    if (side.flaw || (side.flaw = flaw_of_buffer(memory)) ||
        (side.flaw = box_of_rectangle(&box, &side.rectangle)))
        return side;
    if (box_end(&box) > memory->facts.size)
        side.flaw = FLAW_OUTSIDE;
    else
        side.box = box;
    return side;
}

/* A mipmap's level is one of the coordinates, so its bytes are not known. */
static enum flaw flaw_of_pixels(const struct memory *image, const struct rectangle *pixels)
{
    if (!image || !image->facts.axes)
        return image ? FLAW_TYPE : FLAW_UNKNOWN;
    if (rectangle_is_empty(pixels))
        return FLAW_EMPTY;
    if (image->has_levels)
        return FLAW_UNKNOWN;
    return axis_outside(image, pixels) < 3 ? FLAW_OUTSIDE : FLAW_NONE;
}

unsigned axis_outside(const struct memory *image, const struct rectangle *pixels)
{
    unsigned axis = 0;
    while (axis < 3 && pixels->origin[axis] < image_length(image, axis) &&
           pixels->region[axis] <= image_length(image, axis) - pixels->origin[axis])
        axis++;
    return axis;
}

static struct side image_pixels(struct memory *image, const size_t *origin, const size_t *region)
{
    struct side side = side_of_rectangle(origin, region, 0, 0);
    side.kind = SIDE_IMAGE;
    side.memory = image;
    side.rectangle.unit = image ? image->facts.pixel_size : 0;
    if (!side.flaw && !(side.flaw = flaw_of_pixels(image, &side.rectangle)) && image)
        side.box = box_of_pixels(image, origin, region);
    return side;
}

/* The run of a buffer that an image's pixels are copied to or from. */
static struct side buffer_for_pixels(struct memory *buffer, size_t offset,
                                     const struct side *pixels)
{
    const bool is_sound = !pixels->flaw || pixels->flaw == FLAW_UNKNOWN;
    return buffer_run(buffer, offset, is_sound ? rectangle_bytes(&pixels->rectangle) : 0);
}

static struct side host_run(const void *host, size_t size)
{
    return (struct side){SIDE_HOST, .host = (char *)host, .size = size, .box = box_of_run(0, size)};
}

static struct side on_host(struct side side, const void *host)
{
    side.kind = SIDE_HOST;
    side.host = (char *)host;
    if (!side.flaw)
        side.flaw = box_of_rectangle(&side.box, &side.rectangle);
    return side;
}

/* The layers of a one-dimensional array are its rows to the call, and slices on the host. */
static struct side host_pixels(const void *host, const struct side *pixels, size_t row_pitch,
                               size_t slice_pitch)
{
    if (pixels->flaw)
        return on_host((struct side){.flaw = FLAW_UNKNOWN}, host);
    const struct memory_facts *image = &pixels->memory->facts;
    const size_t *region = pixels->rectangle.region;
    const bool is_stack = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const struct rectangle rectangle = {
        .region = {region[0], is_stack ? 1 : region[1], is_stack ? region[1] : region[2]},
        .unit = image->pixel_size,
        .row_pitch = row_pitch,
        .slice_pitch = is_stack || image->axes == 3 ? slice_pitch : 0};
    return on_host((struct side){.is_rectangle = true, .rectangle = rectangle}, host);
}

const void *coarse_allocation(const void *start)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)start);
    return allocation && !(allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
                   (uintptr_t)start - allocation->base < allocation->size
               ? allocation
               : NULL;
}

static void decode_map(struct transfer *transfer, cl_map_flags flags, struct side side)
{
    struct mapping *mapping = &transfer->mapping;
    transfer->from = side;
    transfer->map_flags = flags;
    mapping->writes = flags & MAP_WRITES;
    mapping->box = side.box;
    mapping->owner = side.kind == SIDE_HOST ? coarse_allocation(side.host) : side.memory;
    mapping->whole = side.memory ? whole_of(side.memory, &mapping->box.start) : mapping->owner;
}

static void decode_unmap(struct transfer *transfer, const void *owner, void *start, bool is_svm)
{
    const struct mapping *mapping = &transfer->mapping;
    if (!owner || !mapping_at(owner, start, &transfer->mapping))
        return;
    transfer->from =
        is_svm ? host_run(start, mapping->box.width)
               : (struct side){SIDE_BUFFER, (struct memory *)mapping->whole, .box = mapping->box};
}

static void decode(const struct call *call, struct transfer *transfer)
{
    struct side *from = &transfer->from, *to = &transfer->to;
    switch (call->function->id) {
    case CALL_clEnqueueReadBuffer: {
        const struct clEnqueueReadBuffer_args *args = call->args;
        *from = buffer_run(args->objects.buffer, args->offset, args->size);
        *to = host_run(args->ptr, args->size);
        break;
    }
    case CALL_clEnqueueWriteBuffer: {
        const struct clEnqueueWriteBuffer_args *args = call->args;
        *from = host_run(args->ptr, args->size);
        *to = buffer_run(args->objects.buffer, args->offset, args->size);
        break;
    }
    case CALL_clEnqueueReadBufferRect: {
        const struct clEnqueueReadBufferRect_args *args = call->args;
        *from = buffer_rectangle(args->objects.buffer, args->buffer_origin, args->region,
                                 args->buffer_row_pitch, args->buffer_slice_pitch);
        *to = on_host(side_of_rectangle(args->host_origin, args->region, args->host_row_pitch,
                                        args->host_slice_pitch),
                      args->ptr);
        break;
    }
    case CALL_clEnqueueWriteBufferRect: {
        const struct clEnqueueWriteBufferRect_args *args = call->args;
        *from = on_host(side_of_rectangle(args->host_origin, args->region, args->host_row_pitch,
                                          args->host_slice_pitch),
                        args->ptr);
        *to = buffer_rectangle(args->objects.buffer, args->buffer_origin, args->region,
                               args->buffer_row_pitch, args->buffer_slice_pitch);
        break;
    }
    case CALL_clEnqueueReadImage: {
        const struct clEnqueueReadImage_args *args = call->args;
        *from = image_pixels(args->objects.image, args->origin, args->region);
        *to = host_pixels(args->ptr, from, args->row_pitch, args->slice_pitch);
        break;
    }
    case CALL_clEnqueueWriteImage: {
        const struct clEnqueueWriteImage_args *args = call->args;
        *to = image_pixels(args->objects.image, args->origin, args->region);
        *from = host_pixels(args->ptr, to, args->input_row_pitch, args->input_slice_pitch);
        break;
    }
    case CALL_clEnqueueCopyBuffer: {
        const struct clEnqueueCopyBuffer_args *args = call->args;
        *from = buffer_run(args->objects.src_buffer, args->src_offset, args->size);
        *to = buffer_run(args->objects.dst_buffer, args->dst_offset, args->size);
        break;
    }
    case CALL_clEnqueueCopyBufferRect: {
        const struct clEnqueueCopyBufferRect_args *args = call->args;
        *from = buffer_rectangle(args->objects.src_buffer, args->src_origin, args->region,
                                 args->src_row_pitch, args->src_slice_pitch);
        *to = buffer_rectangle(args->objects.dst_buffer, args->dst_origin, args->region,
                               args->dst_row_pitch, args->dst_slice_pitch);
        break;
    }
    case CALL_clEnqueueCopyImage: {
        const struct clEnqueueCopyImage_args *args = call->args;
        *from = image_pixels(args->objects.src_image, args->src_origin, args->region);
        *to = image_pixels(args->objects.dst_image, args->dst_origin, args->region);
        break;
    }
    case CALL_clEnqueueCopyImageToBuffer: {
        const struct clEnqueueCopyImageToBuffer_args *args = call->args;
        *from = image_pixels(args->objects.src_image, args->src_origin, args->region);
        *to = buffer_for_pixels(args->objects.dst_buffer, args->dst_offset, from);
        break;
    }
    case CALL_clEnqueueCopyBufferToImage: {
        const struct clEnqueueCopyBufferToImage_args *args = call->args;
        *to = image_pixels(args->objects.dst_image, args->dst_origin, args->region);
        *from = buffer_for_pixels(args->objects.src_buffer, args->src_offset, to);
        break;
    }
    case CALL_clEnqueueSVMMemcpy: {
        const struct clEnqueueSVMMemcpy_args *args = call->args;
        *from = host_run(args->src_ptr, args->size);
        *to = host_run(args->dst_ptr, args->size);
        break;
    }
    case CALL_clEnqueueFillBuffer: {
        const struct clEnqueueFillBuffer_args *args = call->args;
        *to = buffer_run(args->objects.buffer, args->offset, args->size);
        break;
    }
    case CALL_clEnqueueFillImage: {
        const struct clEnqueueFillImage_args *args = call->args;
        *to = image_pixels(args->objects.image, args->origin, args->region);
        break;
    }
    case CALL_clEnqueueSVMMemFill: {
        const struct clEnqueueSVMMemFill_args *args = call->args;
        *to = host_run(args->svm_ptr, args->size);
        break;
    }
    case CALL_clEnqueueMapBuffer: {
        const struct clEnqueueMapBuffer_args *args = call->args;
        decode_map(transfer, args->map_flags,
                   buffer_run(args->objects.buffer, args->offset, args->size));
        break;
    }
    case CALL_clEnqueueMapImage: {
        const struct clEnqueueMapImage_args *args = call->args;
        decode_map(transfer, args->map_flags,
                   image_pixels(args->objects.image, args->origin, args->region));
        break;
    }
    case CALL_clEnqueueSVMMap: {
        const struct clEnqueueSVMMap_args *args = call->args;
        decode_map(transfer, args->flags, host_run(args->svm_ptr, args->size));
        break;
    }
    case CALL_clEnqueueUnmapMemObject: {
        const struct clEnqueueUnmapMemObject_args *args = call->args;
        decode_unmap(transfer, args->objects.memobj, args->mapped_ptr, false);
        break;
    }
    case CALL_clEnqueueSVMUnmap: {
        const struct clEnqueueSVMUnmap_args *args = call->args;
        decode_unmap(transfer, coarse_allocation(args->svm_ptr), args->svm_ptr, true);
        break;
    }
    default:
        break;
    }
}

enum transfer_kind transfer_kind_of(const struct function *function)
{
    static const enum transfer_kind kinds[FUNCTION_COUNT] = {
        [CALL_clEnqueueReadBuffer] = TRANSFER_READ,
        [CALL_clEnqueueWriteBuffer] = TRANSFER_WRITE,
        [CALL_clEnqueueReadBufferRect] = TRANSFER_READ,
        [CALL_clEnqueueWriteBufferRect] = TRANSFER_WRITE,
        [CALL_clEnqueueReadImage] = TRANSFER_READ,
        [CALL_clEnqueueWriteImage] = TRANSFER_WRITE,
        [CALL_clEnqueueCopyBuffer] = TRANSFER_COPY,
        [CALL_clEnqueueCopyBufferRect] = TRANSFER_COPY,
        [CALL_clEnqueueCopyImage] = TRANSFER_COPY,
        [CALL_clEnqueueCopyImageToBuffer] = TRANSFER_COPY,
        [CALL_clEnqueueCopyBufferToImage] = TRANSFER_COPY,
        [CALL_clEnqueueSVMMemcpy] = TRANSFER_COPY,
        [CALL_clEnqueueFillBuffer] = TRANSFER_FILL,
        [CALL_clEnqueueFillImage] = TRANSFER_FILL,
        [CALL_clEnqueueSVMMemFill] = TRANSFER_FILL,
        [CALL_clEnqueueMapBuffer] = TRANSFER_MAP,
        [CALL_clEnqueueMapImage] = TRANSFER_MAP,
        [CALL_clEnqueueSVMMap] = TRANSFER_MAP,
        [CALL_clEnqueueUnmapMemObject] = TRANSFER_UNMAP,
        [CALL_clEnqueueSVMUnmap] = TRANSFER_UNMAP};
    return kinds[function->id];
}

const struct transfer *call_transfer(struct call *call)
{
    struct transfer *transfer = &call->transfer;
    if (call->has_transfer)
        return transfer;
    call->has_transfer = true;
    *transfer = (struct transfer){.kind = transfer_kind_of(call->function)};
    decode(call, transfer);
    const struct side *side =
        transfer->from.kind == SIDE_IMAGE || !transfer->to.kind ? &transfer->from : &transfer->to;
    if (transfer->kind != TRANSFER_UNMAP)
        transfer->bytes = side->is_rectangle ? rectangle_bytes(&side->rectangle) : side->size;
    return transfer;
}

struct host_fault call_host_fault(struct call *call, const struct side *side)
{
    struct side *own = side == &call->transfer.from ? &call->transfer.from : &call->transfer.to;
    if (!own->fault.length && own->box.width) {
        const size_t end = box_end(&own->box);
        const size_t start =
            own->host && end <= UINTPTR_MAX - (uintptr_t)own->host ? own->box.start : 0;
        own->fault = host_or_svm_fault_of(start ? own->host + start : own->host, end - start);
    }
    return own->fault;
}
