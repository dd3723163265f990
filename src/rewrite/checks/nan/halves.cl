/* Finite values that become an infinity when they are stored as halves. It looks at bits, as nan.cl
 * does. A record has the lane, and the value. */

#define CLSAN_HALF_OVERFLOW 0u

/* Under `mask`, the bits of the values that overflow run from `first` up to `end`. */
CLSAN_HOT bool clsan_half_fits(CLSAN_CONTEXT, uint site, uint lane, ulong mask, ulong first,
                               ulong end, ulong bits)
{
    const bool fits = (bits & mask) - first >= end - first;
    if (!CLSAN_LIKELY(fits))
        clsan_fault(clsan_here, site, CLSAN_HALF_OVERFLOW, lane, bits, 0);
    return fits;
}
