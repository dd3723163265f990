/* The rules for reading and writing images: OpenCL C 3.0, 6.15.15, "Image Read and Write
 * Functions". */

/* The faults, with a record's `where` and `extent`. */
#define CLSAN_FORBIDDEN_IMAGE 0u /* nothing; the forbidden kinds of access */
#define CLSAN_OUTSIDE_IMAGE 1u   /* the coordinate, as a float's bits above the axis; the length */
#define CLSAN_WRONG_PIXELS 2u    /* nothing; the image's CLSAN_PIXELS_ */
#define CLSAN_REPEAT_NEEDS_NORMALIZED 3u /* these three: nothing; the sampler */
#define CLSAN_INTEGER_COORDINATES_NEED_PLAIN 4u
#define CLSAN_INTEGER_PIXELS_NEED_NEAREST 5u

/* Records what is undefined about the function and the sampler. The access is still made. */
CLSAN_COLD void clsan_record_image_faults(__global struct clsan_fault_buffer *faults, ulong item,
                                          uint site, uint object, uint forbidden, uint suits,
                                          uint pixels, uint rule, uint sampler)
{
    if (forbidden)
        clsan_record_fault(faults, item, site, CLSAN_FORBIDDEN_IMAGE, object, 0, forbidden, 0);
    if (!(suits & pixels))
        clsan_record_fault(faults, item, site, CLSAN_WRONG_PIXELS, object, 0, suits, 0);
    if (rule != ~0u)
        clsan_record_fault(faults, item, site, rule, object, 0, sampler, 0);
}

/* `sampler` is 0 for an access without one. */
CLSAN_HOT void clsan_check_image(CLSAN_CONTEXT, CLSAN_PROVENANCE image, uint site, uint mode,
                                 uint pixels, uint sampler, bool integer_coordinates)
{
    const bool repeats = (sampler & CLSAN_SAMPLER_ADDRESSING) >= CLSAN_SAMPLER_REPEAT;
    const bool normalized = sampler & CLSAN_SAMPLER_NORMALIZED;
    const bool linear = sampler & CLSAN_SAMPLER_LINEAR;
    uint rule = ~0u;
    if (linear && pixels != CLSAN_PIXELS_FLOAT)
        rule = CLSAN_INTEGER_PIXELS_NEED_NEAREST;
    else if (integer_coordinates && (repeats || normalized || linear))
        rule = CLSAN_INTEGER_COORDINATES_NEED_PLAIN;
    else if (repeats && !normalized)
        rule = CLSAN_REPEAT_NEEDS_NORMALIZED;
    if (!CLSAN_LIKELY((rule == ~0u) & !(image->flags & mode) & !!(image->size & pixels)))
        clsan_record_image_faults(clsan_here->faults, clsan_here->item, site, image->object,
                                  image->flags & mode, (uint)image->size, pixels, rule, sampler);
}

CLSAN_HOT bool clsan_outside_image(CLSAN_CONTEXT, CLSAN_PROVENANCE image, uint site, uint axis,
                                   float coordinate, uint length)
{
    clsan_fault(clsan_here, site, CLSAN_OUTSIDE_IMAGE, image->object,
                (ulong)as_uint(coordinate) << 32 | axis, length);
    return false;
}

CLSAN_HOT uint clsan_axis_length(CLSAN_PROVENANCE image, uint axis, uint axes)
{
    const uint most = (uint)((1ul << CLSAN_AXIS_BITS(axes)) - 1);
    const uint length =
        (uint)(image->size >> (CLSAN_PIXELS_BITS + axis * CLSAN_AXIS_BITS(axes))) & most;
    return length == most ? 0x7fffffffu : length;
}

/* Whether a coordinate is inside the image, or the sampler says what lies outside. */
CLSAN_HOT bool clsan_integer_in_image(CLSAN_CONTEXT, CLSAN_PROVENANCE image, uint site,
                                      uint sampler, uint axis, int coordinate, uint length)
{
    return CLSAN_LIKELY(sampler & CLSAN_SAMPLER_ADDRESSING || (uint)coordinate < length) ||
           clsan_outside_image(clsan_here, image, site, axis, (float)coordinate, length);
}

CLSAN_HOT bool clsan_float_in_image(CLSAN_CONTEXT, CLSAN_PROVENANCE image, uint site, uint sampler,
                                    uint axis, float coordinate, uint length)
{
    const float end = sampler & CLSAN_SAMPLER_NORMALIZED ? 1.0f : (float)length;
    const bool inside = coordinate >= 0.0f &&
                        (sampler & CLSAN_SAMPLER_LINEAR ? coordinate <= end : coordinate < end);
    return CLSAN_LIKELY(sampler & CLSAN_SAMPLER_ADDRESSING || inside) ||
           clsan_outside_image(clsan_here, image, site, axis, coordinate, length);
}
