/* The bytes that a command names must be all in its buffer, its image or the host's memory. */
#include "layer/api/shared.h"

static bool is_of_sort(struct call *call, struct memory *memory, bool wants_image, const char *role)
{
    const bool is_image = memory && memory->facts.axes;
    if (!memory)
        return false;
    if (wants_image ? !is_image : memory->facts.type != CL_MEM_OBJECT_BUFFER) {
        finding_add_note(WITHHOLD(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                                  "buffers and images each have functions of their own",
                                  "is given %s in place of %s",
                                  is_image      ? "an image"
                                  : wants_image ? "a buffer"
                                                : "a pipe",
                                  role),
                         &memory->object.made, "it was made at");
        return false;
    }
    check_backing(call, memory);
    return true;
}

/* A sum that wraps would get past a driver's own test. */
void take_run(struct call *call, struct side *side, struct memory *memory, size_t offset,
              size_t size, const char *role)
{
    if (!is_of_sort(call, memory, false, "a buffer"))
        return;
    if (offset <= memory->facts.size && size <= memory->facts.size - offset) {
        *side = (struct side){memory, NULL, box_of_run(offset, size)};
        return;
    }
    json_t *finding =
        MISTAKE(CL_INVALID_VALUE, "offsets and sizes count bytes, and must lie inside the buffer",
                "reaches %zu bytes from byte %zu of %s, which has %zu", size, offset, role,
                memory->facts.size);
    finding_add_note(finding, &memory->object.made, "the buffer was made at");
    if (offset > SIZE_MAX - size)
        withheld(call, CL_INVALID_VALUE, NULL);
}

static bool has_volume(struct call *call, const size_t *region)
{
    if (region[0] && region[1] && region[2])
        return true;
    MISTAKE(CL_INVALID_VALUE, "a dimension that is not used has a length of 1",
            "is given the region {%zu, %zu, %zu}, which is empty", region[0], region[1], region[2]);
    return false;
}

bool take_layout(struct call *call, struct box *box, const size_t *origin, const size_t *region,
                 size_t unit, size_t row_pitch, size_t slice_pitch, const char *role, cl_int code)
{
    size_t row = 0, slice = 0;
    if (!has_volume(call, region))
        return false;
    const bool fits = !__builtin_mul_overflow(region[0], unit, &row) &&
                      !__builtin_mul_overflow(row_pitch ? row_pitch : row, region[1], &slice);
    if (fits && row_pitch && row_pitch < row)
        MISTAKE(code, "a pitch counts bytes; 0 means that the rows are packed",
                "is given a row pitch of %zu for %s, and a row has %zu bytes", row_pitch, role,
                row);
    else if (fits && slice_pitch && slice_pitch < slice)
        MISTAKE(code, "a pitch counts bytes; 0 means that the slices are packed",
                "is given a slice pitch of %zu for %s, and a slice has %zu bytes", slice_pitch,
                role, slice);
    else if (fits && box_at(box, origin, region, unit, row_pitch ? row_pitch : row,
                            slice_pitch ? slice_pitch : slice))
        return true;
    else
        FATAL_MISTAKE(code, "a number may be negative, or never set",
                      "is given an origin, a region and pitches for %s that do not fit a size_t",
                      role);
    return false;
}

void check_slice_pitch(struct call *call, const size_t *region, size_t row_pitch,
                       size_t slice_pitch, const char *role)
{
    const size_t row = row_pitch ? row_pitch : region[0];
    if (row && slice_pitch % row)
        MISTAKE(
            CL_INVALID_VALUE, "pad each slice to whole rows",
            "is given a slice pitch of %zu for %s, which is not a multiple of the row pitch of %zu",
            slice_pitch, role, row);
}

void take_rectangle(struct call *call, struct side *side, struct memory *memory,
                    const size_t *origin, const size_t *region, size_t row_pitch,
                    size_t slice_pitch, const char *role)
{
    struct box box;
    if (!is_of_sort(call, memory, false, "a buffer") ||
        !take_layout(call, &box, origin, region, 1, row_pitch, slice_pitch, role, CL_INVALID_VALUE))
        return;
    check_slice_pitch(call, region, row_pitch, slice_pitch, role);
    if (box_end(&box) <= memory->facts.size) {
        *side = (struct side){memory, NULL, box};
        return;
    }
    json_t *finding = FATAL_MISTAKE(
        CL_INVALID_VALUE, "x counts bytes, y rows and z slices",
        "reaches byte %zu of %s, which has %zu, with the region {%zu, %zu, %zu} at {%zu, %zu, %zu}",
        box_end(&box) - 1, role, memory->facts.size, region[0], region[1], region[2], origin[0],
        origin[1], origin[2]);
    finding_add_note(finding, &memory->object.made, "the buffer was made at");
}

static size_t length_along(const struct memory *image, unsigned axis)
{
    return axis < image->facts.axes ? image->facts.lengths[axis] : 1;
}

static struct box box_of_pixels(const struct memory *image, const size_t *origin,
                                const size_t *region)
{
    const size_t pixel = image->facts.pixel_size, packed = pixel * length_along(image, 0);
    const size_t row = image->row_pitch > packed ? image->row_pitch : packed;
    struct box box = {0};
    box_at(&box, origin, region, pixel, row, row * length_along(image, 1));
    return box;
}

struct box box_of_image(const struct memory *image)
{
    return box_of_pixels(
        image, (const size_t[3]){0},
        (const size_t[]){length_along(image, 0), length_along(image, 1), length_along(image, 2)});
}

/* A mipmap's level is one of the coordinates. */
void take_pixels(struct call *call, struct side *side, struct memory *image, const size_t *origin,
                 const size_t *region)
{
    if (!is_of_sort(call, image, true, "an image") || !has_volume(call, region) ||
        image->has_levels)
        return;
    for (unsigned i = 0; i < 3; i++) {
        const size_t length = length_along(image, i);
        if (origin[i] < length && region[i] <= length - origin[i])
            continue;
        json_t *finding = FATAL_MISTAKE(
            CL_INVALID_VALUE,
            i < image->facts.axes ? "the origin and the region count pixels, not bytes"
                                  : "a dimension that the image lacks has origin 0 and length 1",
            "is given the region {%zu, %zu, %zu} at {%zu, %zu, %zu}, in an image of {%zu, %zu, "
            "%zu}",
            region[0], region[1], region[2], origin[0], origin[1], origin[2],
            length_along(image, 0), length_along(image, 1), length_along(image, 2));
        finding_add_note(finding, &image->object.made, "the image was made at");
        return;
    }
    *side = (struct side){image, NULL, box_of_pixels(image, origin, region)};
}

void take_host(struct call *call, struct side *side, void *host, struct box box)
{
    if (!box.width)
        return;
    if (box_end(&box) > UINTPTR_MAX - (uintptr_t)host || !host)
        check_host(call, host, box_end(&box), side == &call->to, CL_INVALID_VALUE);
    else
        check_host(call, (char *)host + box.start, box_end(&box) - box.start, side == &call->to,
                   CL_INVALID_VALUE);
    if (!call->finding)
        *side = (struct side){NULL, host, box};
}
