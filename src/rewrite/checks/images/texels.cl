/* Takes a read or a write of an image to its shadows, in which the texels lie packed. A texel's
 * number is made axis by axis, from the last. It is negative outside the image, or in doubt. */

/* In place of a sampler, for the axis of an array's layers. */
#define CLSAN_LAYER (~0u)

CLSAN_HOT long clsan_integer_texel(long outer, uint sampler, int coordinate, uint length)
{
    return outer < 0 || (uint)coordinate >= length || length == 0x7fffffff
               ? -1
               : outer * length + coordinate;
}

/* A linear sampler takes more texels, of which this one has the most weight. */
CLSAN_HOT long clsan_float_texel(long outer, uint sampler, float coordinate, uint length)
{
    const bool is_scaled = sampler != CLSAN_LAYER && sampler & CLSAN_SAMPLER_NORMALIZED;
    const float at = sampler == CLSAN_LAYER ? rint(coordinate)
                                            : coordinate * (is_scaled ? (float)length : 1.0f);
    const bool may_round_otherwise =
        is_scaled && !(sampler & CLSAN_SAMPLER_LINEAR) && fabs(at - rint(at)) < 0.0625f;
    return at >= 0.0f && at < 0x1p24f && !may_round_otherwise
               ? clsan_integer_texel(outer, sampler, (int)at, length)
               : -1;
}

/* Gives `lanes` if the texel was unset. */
CLSAN_HOT ulong clsan_touch_texel(CLSAN_CONTEXT, CLSAN_PROVENANCE image, ulong regions, uint how,
                                  long texel, ulong lanes, uint digest)
{
    const uint bytes = 1u << (image->flags >> CLSAN_TEXEL_SHIFT);
    return texel < 0 ? 0
                     : clsan_spread(clsan_touch(clsan_here, image, regions, how, texel * bytes,
                                                bytes, bytes, 1, 0, digest),
                                    lanes);
}

#define CLSAN_TOUCH_TEXEL(image, regions, how, texel, lanes, digest)      \
    ((CLSAN_RACE_SHADOWS | CLSAN_INIT_SHADOWS) & (regions)                \
         ? clsan_touch_texel(clsan_here, image, regions, how, texel, lanes, \
                             CLSAN_RACE_SHADOWS & (regions) ? digest : 0) \
         : 0)
