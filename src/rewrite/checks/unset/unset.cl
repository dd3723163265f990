/* Which bytes have no value. A bit is 1 while they are unset. A cell counts as unset only where all
 * of it is, so a doubt never becomes a finding. */

#define CLSAN_UNSET_USE 0u /* `where` has the unset cells */

#define CLSAN_LOW(count) ((count) >= 32 ? ~0u : (1u << (count)) - 1)

#if CLSAN_BUFFER_INIT_SHADOWS
/* A buffer's init shadow has a bit for each byte. Work-items share its words. */
CLSAN_STATIC __attribute__((noinline)) ulong
clsan_touch_init_shadow(volatile __global uint *init_shadow, uint how, ulong offset, uint bytes,
                        uint cell, ulong select, ulong init_mask)
{
    ulong unset = select;
    /* A plain store of a whole value is one step. */
    if (!(how & CLSAN_LOADS) && !(init_mask & select) && !(select & (select + 1)) &&
        (64 - clz(select)) * (ulong)cell >= bytes)
        cell = bytes;
    for (uint i = 0; i * cell < bytes; i++) {
        const ulong end = offset + min(bytes, (i + 1) * cell);
        for (ulong at = offset + i * cell; select >> i & 1 && at < end; at = (at | 31) + 1) {
            const uint bits = CLSAN_LOW(end - at) << (at & 31), found = init_shadow[at >> 5] & bits;
            unset &= found == bits ? ~0ul : ~(1ul << i);
            if (how & CLSAN_CHANGES && init_mask >> i & 1 && found != bits)
                CLSAN_ATOMIC(or)(init_shadow + (at >> 5), bits);
            else if (how & CLSAN_CHANGES && !(init_mask >> i & 1) && found)
                CLSAN_ATOMIC (and)(init_shadow + (at >> 5), ~bits);
        }
    }
    return unset;
}

CLSAN_HOT bool clsan_is_set(__global const uint *init_shadow, ulong offset, uint bytes)
{
    return (offset & 31) + bytes <= 32 &&
           !(init_shadow[offset >> 5] >> (offset & 31) & CLSAN_LOW(bytes));
}
#endif

/* A private variable has an array: the number of the object that its last unset value came from,
 * and then a bit for each `grain` bytes. With constant offsets it all stays in registers. */
CLSAN_HOT void clsan_declare(__private uint *own, uint words, uint object, uint bits)
{
    own[0] = object;
    for (uint i = 1; i < words; i++)
        own[i] = bits;
}

CLSAN_STATIC __attribute__((noinline)) ulong clsan_touch_cells(__private uint *own, uint grain,
                                                               uint how, uint offset, uint bytes,
                                                               uint cell, ulong select,
                                                               ulong init_mask)
{
    ulong unset = select;
    for (uint i = 0; i * cell < bytes; i++) {
        const uint start = offset + i * cell, end = offset + min(bytes, (i + 1) * cell);
        for (uint at = start / grain; select >> i & 1 && at * grain < end; at++) {
            __private uint *word = own + 1 + at / 32;
            const uint bit = 1u << at % 32;
            unset &= *word & bit ? ~0ul : ~(1ul << i);
            if (how & CLSAN_CHANGES && !(init_mask >> i & 1))
                *word &= ~bit;
            else if (how & CLSAN_CHANGES && at * grain >= start && (at + 1) * grain <= end)
                *word |= bit;
        }
    }
    return unset;
}

CLSAN_HOT ulong clsan_touch_own(__private uint *own, uint grain, uint how, uint offset, uint bytes,
                                uint cell, ulong select, ulong init_mask)
{
    const ulong source = (ulong)own[0] << CLSAN_MOST_CELLS;
    own[0] = init_mask & select ? (uint)(init_mask >> CLSAN_MOST_CELLS) : own[0];
    const bool is_one = bytes == cell && cell > grain;
    const uint shift = offset / grain % 32;
    if (shift + bytes / grain > 32 || (cell != grain && !is_one))
        return source | clsan_touch_cells(own, grain, how, offset, bytes, cell, select, init_mask);
    __private uint *word = own + 1 + offset / grain / 32;
    const uint bits = is_one ? CLSAN_LOW(bytes / grain) : (uint)select;
    const uint found = *word >> shift & bits,
               given = is_one ? -((uint)init_mask & 1) : (uint)init_mask;
    if (how & CLSAN_CHANGES)
        *word = (*word & ~(bits << shift)) | (given & bits) << shift;
    return source | (is_one ? found == bits : found);
}

CLSAN_HOT void clsan_use(CLSAN_CONTEXT, uint site, ulong init_mask)
{
    if (!CLSAN_LIKELY(!(init_mask & CLSAN_CELLS)))
        clsan_fault(clsan_here, site, CLSAN_UNSET_USE, (uint)(init_mask >> CLSAN_MOST_CELLS),
                    init_mask & CLSAN_CELLS, 0);
}

/* What is guarded by a set of regions is left out where the launch needs none of their shadows. */
#define CLSAN_IF_UNSET(regions, value) (CLSAN_INIT_SHADOWS & (regions) ? (value) : 0)
#define CLSAN_DECLARE(regions, own, words, object, is_unset)                               \
    (CLSAN_INIT_SHADOWS & (regions) ? clsan_declare(own, words, object, -(uint)(is_unset)) \
                                    : (void)0)
#define CLSAN_USE(regions, site, init_mask) \
    (CLSAN_INIT_SHADOWS & (regions) ? clsan_use(clsan_here, site, init_mask) : (void)0)

/* Adds the init mask of a part of a vector, from `lane` on. */
#define CLSAN_JOINED(init_mask, part, lane)                                         \
    ((part) & CLSAN_CELLS ? ((init_mask) & CLSAN_CELLS) | ((part) & ~CLSAN_CELLS) | \
                                ((part) & CLSAN_CELLS) << (lane)                    \
                          : (init_mask))

#if CLSAN_ESCAPES
#define CLSAN_GIVE_OWN(provenance, bits) ((provenance)->own = (bits))
#else
#define CLSAN_GIVE_OWN(provenance, bits) ((void)0)
#endif
