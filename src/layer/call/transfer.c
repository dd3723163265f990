#include "layer/call/call.h"

#include "layer/objects/svm.h"

size_t image_length(const struct memory *image, unsigned axis)
{
    return axis < image->facts.axes ? image->facts.lengths[axis] : 1;
}

static struct box box_of_pixels(const struct memory *image, struct rectangle pixels)
{
    const size_t packed = image->facts.pixel_size * image_length(image, 0);
    struct box box = {0};
    pixels.unit = image->facts.pixel_size;
    pixels.row_pitch = image->row_pitch > packed ? image->row_pitch : packed;
    pixels.slice_pitch = pixels.row_pitch * image_length(image, 1);
    box_of_rectangle(&box, &pixels);
    return box;
}

struct box box_of_whole_image(const struct memory *image)
{
    return box_of_pixels(
        image, (struct rectangle){.region = {image_length(image, 0), image_length(image, 1),
                                             image_length(image, 2)}});
}

unsigned axis_outside(const struct memory *image, const struct rectangle *pixels)
{
    unsigned axis = 0;
    while (axis < 3 && pixels->origin[axis] < image_length(image, axis) &&
           pixels->region[axis] <= image_length(image, axis) - pixels->origin[axis])
        axis++;
    return axis;
}

static bool read_triple(size_t copy[3], const size_t *triple)
{
    if (!triple || !is_mapped(triple, 3 * sizeof *triple))
        return false;
    memcpy(copy, triple, 3 * sizeof *triple);
    return true;
}

/* Each of these three gives the side its box, or says why it has none. */
enum flaw place_in_buffer(struct side *side)
{
    const struct memory *buffer = side->memory;
    struct box box = box_of_run(side->offset, side->size);
    if (!buffer || buffer->facts.type != CL_MEM_OBJECT_BUFFER)
        return buffer ? FLAW_TYPE : FLAW_UNKNOWN;
    const enum flaw flaw =
        side->is_rectangle ? box_of_rectangle(&box, &side->rectangle) : FLAW_NONE;
    if (flaw || side->offset > SIZE_MAX - side->size || box_end(&box) > buffer->facts.size)
        return flaw ? flaw : FLAW_OUTSIDE;
    side->box = box;
    return FLAW_NONE;
}

/* A mipmap's level is one of the coordinates, so its bytes are not known. */
static enum flaw place_in_image(struct side *side)
{
    const struct memory *image = side->memory;
    struct rectangle *pixels = &side->rectangle;
    pixels->unit = image ? image->facts.pixel_size : 0;
    if (!image || !image->facts.axes)
        return image ? FLAW_TYPE : FLAW_UNKNOWN;
    if (rectangle_is_empty(pixels) || image->has_levels)
        return rectangle_is_empty(pixels) ? FLAW_EMPTY : FLAW_UNKNOWN;
    if (axis_outside(image, pixels) < 3)
        return FLAW_OUTSIDE;
    side->box = box_of_pixels(image, *pixels);
    return FLAW_NONE;
}

/* The layers of a one-dimensional array are its rows to the call, and slices on the host. */
static enum flaw place_on_host(struct side *side, const struct side *pixels)
{
    struct rectangle *rectangle = &side->rectangle;
    if (pixels && pixels->flaw)
        return FLAW_UNKNOWN;
    if (pixels)
        rectangle->unit = pixels->rectangle.unit;
    if (pixels && pixels->memory->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        rectangle->region[2] = rectangle->region[1];
        rectangle->region[1] = 1;
    } else if (pixels && pixels->memory->facts.axes < 3) {
        rectangle->slice_pitch = 0;
    }
    side->box = box_of_run(0, side->size);
    return side->is_rectangle ? box_of_rectangle(&side->box, rectangle) : FLAW_NONE;
}

/* `pixels` is the other side, if that is an image. A buffer's run then has as many bytes. */
static void place(struct side *side, const struct side *pixels)
{
    side->rectangle.unit = 1;
    if (pixels && side->kind == SIDE_BUFFER && (!pixels->flaw || pixels->flaw == FLAW_UNKNOWN))
        side->size = rectangle_bytes(&pixels->rectangle);
    if (side->is_rectangle && !(read_triple(side->rectangle.origin, side->origin) &&
                                read_triple(side->rectangle.region, side->region)))
        side->flaw = FLAW_UNKNOWN;
    else if (side->kind == SIDE_HOST)
        side->flaw = place_on_host(side, pixels);
    else if (side->kind)
        side->flaw = side->kind == SIDE_IMAGE ? place_in_image(side) : place_in_buffer(side);
}

const void *coarse_allocation(const void *start)
{
    HELD struct allocation *allocation = allocation_around(start);
    return allocation && !(allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) ? allocation : NULL;
}

/* An unmap names only its object and its pointer, and has the bytes of its mapping. */
static void find_mapping(struct transfer *transfer)
{
    struct side *side = &transfer->from;
    struct mapping *mapping = &transfer->mapping;
    const bool is_svm = side->kind == SIDE_HOST;
    const void *owner = is_svm ? coarse_allocation(side->host) : side->memory;
    if (transfer->kind == TRANSFER_MAP) {
        *mapping =
            (struct mapping){owner, .box = side->box, .writes = transfer->map_flags & MAP_WRITES};
        mapping->whole = side->memory ? whole_of(side->memory, &mapping->box.start) : owner;
    } else if (owner && (*mapping = mapping_at(owner, side->host)).owner) {
        *side = (struct side){side->kind, is_svm ? NULL : (struct memory *)mapping->whole,
                              is_svm ? side->host : NULL, .box = mapping->box};
    } else {
        *side = (struct side){0};
    }
}

const struct transfer *call_transfer(struct call *call)
{
    struct transfer *transfer = &call->transfer;
    if (call->has_transfer)
        return transfer;
    call->has_transfer = true;
    *transfer = (struct transfer){.kind = call->function->transfer};
    if (transfer->kind)
        call->function->name_sides(call->args, transfer);
    const bool is_to_first = transfer->to.kind == SIDE_IMAGE || !transfer->from.kind;
    struct side *first = is_to_first ? &transfer->to : &transfer->from;
    place(first, NULL);
    place(is_to_first ? &transfer->from : &transfer->to, first->kind == SIDE_IMAGE ? first : NULL);
    transfer->bytes = first->is_rectangle ? rectangle_bytes(&first->rectangle) : first->size;
    if (transfer->kind == TRANSFER_MAP || transfer->kind == TRANSFER_UNMAP)
        find_mapping(transfer);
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
