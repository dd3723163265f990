/* memcpy, memmove and memset. */

/* The verdict on one side of a call. A fault is recorded at the first byte that has one. */
CLSAN_HOT ulong clsan_check_bytes(CLSAN_CONTEXT, CLSAN_PROVENANCE provenance, uint site, uint mode,
                                  ulong address, ulong count)
{
    if (CLSAN_LIKELY(!count ||
                     (count >> 62 == 0 && clsan_fits(provenance, address, count, mode, 1))))
        return CLSAN_WHOLE;
    ulong base = provenance->base, size = provenance->size;
    if (provenance->flags & CLSAN_INTERIOR) {
        const uint index = clsan_ranges_below(clsan_here->faults, base) - 1;
        base = clsan_ranges(clsan_here->faults)[index].base;
        size = clsan_ranges(clsan_here->faults)[index].size;
    }
    const long offset = (long)(address - base);
    ulong first = 0, end = count;
    if (!(provenance->flags & CLSAN_TRUSTED)) {
        first = offset < 0 ? -offset : 0;
        end = offset >= (long)size ? 0 : size - offset < count ? size - offset : count;
    }
    clsan_check_slowly(clsan_here->faults, clsan_here->item, site, CLSAN_SHAPE(mode, 1, 0, 0), 1,
                       address + (first || end == count ? 0 : end), provenance->base,
                       provenance->size, clsan_tag(provenance));
    if (!first && end == count)
        return CLSAN_WHOLE;
    return first >= end || first >> 31 ? 0 : first | (end >> 31 ? 1ul << 31 : end) << 32;
}

/* A verdict as the bytes that are inside, even if that is all. */
CLSAN_HOT ulong clsan_bytes_inside(ulong verdict, ulong count)
{
    return verdict != CLSAN_WHOLE ? verdict : (count >> 31 ? 1ul << 31 : count) << 32;
}

/* Defines what takes a faulty call's place. Bytes that are not in `from_inside` are `fill`. */
#define CLSAN_MOVE_BYTES(name, to_type, from_type)                                      \
    CLSAN_COLD void name(volatile to_type to, ulong to_inside, volatile from_type from, \
                         ulong from_inside, uchar fill)                                 \
    {                                                                                   \
        const uint first = (uint)to_inside, end = (uint)(to_inside >> 32);              \
        const bool goes_down = CLSAN_ADDRESS(to) > CLSAN_ADDRESS(from);                 \
        for (uint step = first; step < end; step++) {                                   \
            const uint i = goes_down ? end - 1 - (step - first) : step;                 \
            to[i] = i >= (uint)from_inside && i < from_inside >> 32 ? from[i] : fill;   \
        }                                                                               \
    }
