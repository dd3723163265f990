/* Integers that a floating type cannot hold. A record has the lane, and the integer. */

#define CLSAN_ROUNDED 0u

/* The type has `digits` significant bits, and holds no integer above `largest`. */
CLSAN_HOT bool clsan_integer_is_held(CLSAN_CONTEXT, uint site, uint lane, uint digits,
                                     ulong largest, bool is_signed, ulong value)
{
    const ulong size = is_signed && (long)value < 0 ? -value : value;
    if (CLSAN_LIKELY(size >> digits == 0))
        return true;
    const bool is_held = clz(size & -size) - clz(size) < digits && size <= largest;
    if (!is_held)
        clsan_fault(clsan_here, site, CLSAN_ROUNDED, lane, value, 0);
    return is_held;
}
