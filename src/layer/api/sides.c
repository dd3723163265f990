/* The bytes that a command names must all be in its buffer, its image or the host's memory. */
#include "layer/api/rules.h"

#define TRIPLE(sizes) (sizes)[0], (sizes)[1], (sizes)[2]

void check_rectangle(struct call *call, enum flaw flaw, const struct rectangle *rectangle,
                     const char *role, cl_int code)
{
    const size_t row = rectangle->region[0] * rectangle->unit;
    if (flaw == FLAW_EMPTY)
        MISTAKE(CL_INVALID_VALUE, "a dimension that is not used has a length of 1",
                "is given the region {%zu, %zu, %zu}, which is empty", TRIPLE(rectangle->region));
    else if (flaw == FLAW_ROW_PITCH)
        MISTAKE(code, "a pitch counts bytes; 0 means that the rows are packed",
                "is given a row pitch of %zu for %s, and a row has %zu bytes", rectangle->row_pitch,
                role, row);
    else if (flaw == FLAW_SLICE_PITCH)
        MISTAKE(code, "a pitch counts bytes; 0 means that the slices are packed",
                "is given a slice pitch of %zu for %s, and a slice has %zu bytes",
                rectangle->slice_pitch, role,
                (rectangle->row_pitch ? rectangle->row_pitch : row) * rectangle->region[1]);
    else if (flaw == FLAW_OVERFLOW)
        FATAL_MISTAKE(code, "",
                      "is given an origin, a region and pitches for %s that do not fit a size_t",
                      role);
}

/* This holds for the rectangles of buffers, and not for the pixels of images. */
void check_slice_pitch(struct call *call, const struct rectangle *rectangle, const char *role)
{
    const size_t row = rectangle->row_pitch ? rectangle->row_pitch : rectangle->region[0];
    if (row && rectangle->slice_pitch % row)
        MISTAKE(
            CL_INVALID_VALUE, "pad each slice to whole rows",
            "is given a slice pitch of %zu for %s, which is not a multiple of the row pitch of %zu",
            rectangle->slice_pitch, role, row);
}

static void describe_type(struct call *call, const struct side *side)
{
    const bool wants_image = side->kind == SIDE_IMAGE;
    finding_add_note(WITHHOLD(call, "invalid-handle", CL_INVALID_MEM_OBJECT, "",
                              "is given %s in place of %s",
                              side->memory->facts.axes ? "an image"
                              : wants_image            ? "a buffer"
                                                       : "a pipe",
                              wants_image ? "an image" : "a buffer"),
                     &side->memory->object.made, "it was made at");
}

/* A sum that wraps would get past a driver's own test. */
static void check_run(struct call *call, const struct side *side, const char *role)
{
    if (side->flaw != FLAW_OUTSIDE)
        return;
    json_t *finding =
        MISTAKE(CL_INVALID_VALUE, "", "reaches %zu bytes from byte %zu of %s, which has %zu",
                side->size, side->offset, role, side->memory->facts.size);
    finding_add_note(finding, &side->memory->object.made, "the buffer was made at");
    hint_at_overrun(finding, "buffer", side->memory->facts.size, side->offset, side->size);
    hint_at_size(finding, "the offset", side->offset);
    hint_at_size(finding, "the size", side->size);
    if (side->offset > SIZE_MAX - side->size)
        withhold(call, CL_INVALID_VALUE, NULL);
}

static void check_rows(struct call *call, const struct side *side, const char *role)
{
    const struct rectangle *rectangle = &side->rectangle;
    struct box box;
    check_rectangle(call, side->flaw, rectangle, role, CL_INVALID_VALUE);
    check_slice_pitch(call, rectangle, role);
    if (side->flaw != FLAW_OUTSIDE || box_of_rectangle(&box, rectangle))
        return;
    json_t *finding = FATAL_MISTAKE(
        CL_INVALID_VALUE, "x counts bytes, y rows and z slices",
        "reaches byte %zu of %s, which has %zu, with the region {%zu, %zu, %zu} at {%zu, %zu, %zu}",
        box_end(&box) - 1, role, side->memory->facts.size, TRIPLE(rectangle->region),
        TRIPLE(rectangle->origin));
    finding_add_note(finding, &side->memory->object.made, "the buffer was made at");
}

static const char *hint_for_pixels(const struct memory *image, const struct rectangle *pixels)
{
    const size_t width = image_length(image, 0), height = image_length(image, 1);
    if (axis_outside(image, pixels) >= image->facts.axes)
        return "a dimension that the image lacks has origin 0 and length 1";
    if (width != height && pixels->region[0] == height && pixels->region[1] == width)
        return "the region has the image's width and height swapped; the width comes first";
    return image->facts.pixel_size > 1 && pixels->region[0] == width * image->facts.pixel_size
               ? "the region's width is that of a row in bytes, and it should count pixels"
               : "";
}

static void check_pixels(struct call *call, const struct side *side)
{
    const struct memory *image = side->memory;
    const struct rectangle *pixels = &side->rectangle;
    check_rectangle(call, side->flaw, pixels, "the image", CL_INVALID_VALUE);
    if (side->flaw != FLAW_OUTSIDE)
        return;
    json_t *finding = FATAL_MISTAKE(
        CL_INVALID_VALUE, hint_for_pixels(image, pixels),
        "is given the region {%zu, %zu, %zu} at {%zu, %zu, %zu}, in an image of {%zu, %zu, %zu}",
        TRIPLE(pixels->region), TRIPLE(pixels->origin), image_length(image, 0),
        image_length(image, 1), image_length(image, 2));
    finding_add_note(finding, &image->object.made, "the image was made at");
}

void check_side(struct call *call, const struct side *side, const char *role)
{
    if (side->kind == SIDE_HOST) {
        check_rectangle(call, side->flaw, &side->rectangle, "the host's memory", CL_INVALID_VALUE);
        check_host_fault(call, call_host_fault(call, side), side == &call_transfer(call)->to);
    } else if (side->flaw == FLAW_TYPE) {
        describe_type(call, side);
    } else if (side->memory) {
        check_backing(call, side->memory);
        if (side->kind == SIDE_IMAGE)
            check_pixels(call, side);
        else if (side->is_rectangle)
            check_rows(call, side, role ? role : "the buffer");
        else
            check_run(call, side, role ? role : "a buffer");
    }
}
