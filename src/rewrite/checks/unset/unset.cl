/* Which bytes have no value. A bit is 1 while they are unset. A cell counts as unset only where all
 * of it is, so a doubt never becomes a finding. */

#define CLSAN_UNSET_USE 0u /* at the read; `where` is the site of the use, `extent` its unset cells */
#define CLSAN_UNSET_COPY 0u /* at a site of its own; `object` is the copy's, `where` the read's site */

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

/* A private variable has an array: the origin of the last unset value that it was given,
 * and then a bit for each `grain` bytes. With constant offsets it all stays in registers. */
CLSAN_HOT void clsan_declare(__private uint *own, uint words, uint object, uint bits)
{
    own[0] = object << (CLSAN_SOURCE_SHIFT - CLSAN_MOST_CELLS);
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

/* PoCL 7 loads a value again after a barrier, in place of keeping it, even if the memory has changed
 * or gone. It keeps what has been through assembly. */
CLSAN_HOT uint clsan_kept(uint value)
{
#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(__x86_64__) || defined(__aarch64__))
    if (!__builtin_constant_p(value))
        __asm__("" : "+r"(value));
#endif
    return value;
}

CLSAN_HOT ulong clsan_touch_own(__private uint *own, uint grain, uint how, uint offset, uint bytes,
                                uint cell, ulong select, ulong init_mask)
{
    const ulong source = (ulong)clsan_kept(own[0]) << CLSAN_MOST_CELLS;
    own[0] = init_mask & select ? (uint)(init_mask >> CLSAN_MOST_CELLS) : own[0];
    const bool is_one = bytes == cell && cell > grain;
    const uint shift = offset / grain % 32;
    if (shift + bytes / grain > 32 || (cell != grain && !is_one))
        return source | clsan_touch_cells(own, grain, how, offset, bytes, cell, select, init_mask);
    __private uint *word = own + 1 + offset / grain / 32;
    const uint bits = is_one ? CLSAN_LOW(bytes / grain) : (uint)select;
    const uint found = clsan_kept(*word >> shift & bits),
               given = is_one ? -((uint)init_mask & 1) : (uint)init_mask;
    if (how & CLSAN_CHANGES)
        *word = (*word & ~(bits << shift)) | (given & bits) << shift;
    return source | (is_one ? found == bits : found);
}

/* Sites past the last that a mask can name get 0, and a finding then points at the use. */
#define CLSAN_ORIGIN(site)                                                      \
    ((site) - CLSAN_FIRST_UNSET_SITE < CLSAN_MOST_ORIGINS                       \
         ? (ulong)((site) - CLSAN_FIRST_UNSET_SITE + 1) << CLSAN_MOST_CELLS \
         : 0)

CLSAN_HOT ulong clsan_read_at(ulong init_mask, ulong origin)
{
    if (!(init_mask & CLSAN_CELLS))
        return 0;
    return init_mask >> CLSAN_MOST_CELLS & CLSAN_MOST_ORIGINS ? init_mask : init_mask | origin;
}

CLSAN_HOT void clsan_use(CLSAN_CONTEXT, uint site, ulong init_mask)
{
    const uint origin = init_mask >> CLSAN_MOST_CELLS & CLSAN_MOST_ORIGINS;
    if (!CLSAN_LIKELY(!(init_mask & CLSAN_CELLS)))
        clsan_fault(clsan_here, origin ? CLSAN_FIRST_UNSET_SITE + origin - 1 : site, CLSAN_UNSET_USE,
                    (uint)(init_mask >> CLSAN_SOURCE_SHIFT), site, init_mask & CLSAN_CELLS);
}

/* For a store in global memory. It gives what stays unset there: a copy, which is no use. */
CLSAN_HOT ulong clsan_store(CLSAN_CONTEXT, uint site, ulong init_mask)
{
    clsan_use(clsan_here, site, init_mask & CLSAN_COMPUTED ? init_mask : 0);
    return init_mask & CLSAN_COMPUTED ? 0 : init_mask;
}

/* The same into a buffer. If that keeps track, a copy of unset `members` is recorded: it is no
 * fault, but a later finding names it. One call serves both, to keep the cold code small. */
CLSAN_HOT ulong clsan_store_in(CLSAN_CONTEXT, uint site, ulong init_mask,
                               CLSAN_PROVENANCE provenance, uint copy_site, ulong members)
{
#if CLSAN_BUFFER_INIT_SHADOWS
    const bool is_use = init_mask & CLSAN_COMPUTED;
    const uint origin = init_mask >> CLSAN_MOST_CELLS & CLSAN_MOST_ORIGINS;
    const uint read = origin ? CLSAN_FIRST_UNSET_SITE + origin - 1 : site;
    if (!CLSAN_LIKELY(!(init_mask & (is_use ? CLSAN_CELLS : provenance->init_shadow ? members : 0))))
        clsan_fault(clsan_here, is_use ? read : copy_site,
                    is_use ? CLSAN_UNSET_USE : CLSAN_UNSET_COPY,
                    is_use ? (uint)(init_mask >> CLSAN_SOURCE_SHIFT) : provenance->object,
                    is_use ? site : read, init_mask & CLSAN_CELLS);
    return is_use ? 0 : init_mask;
#else
    return clsan_store(clsan_here, site, init_mask);
#endif
}

CLSAN_HOT ulong clsan_spoilt_mask(CLSAN_CONTEXT, ulong by_zero, ulong by_minus_one)
{
    const uint lanes = clsan_here->spoilt;
    return (lanes & 0xffff ? by_zero : by_minus_one) | ((lanes | lanes >> 16) & 0xffff);
}

/* What is guarded by a set of regions is left out where the launch needs none of their shadows. */
#define CLSAN_IF_UNSET(regions, value) (CLSAN_INIT_SHADOWS & (regions) ? (value) : 0)
#define CLSAN_DECLARE(regions, own, words, object, is_unset)                               \
    (CLSAN_INIT_SHADOWS & (regions) ? clsan_declare(own, words, object, -(uint)(is_unset)) \
                                    : (void)0)
#define CLSAN_USE(regions, site, init_mask) \
    (CLSAN_INIT_SHADOWS & (regions) ? clsan_use(clsan_here, site, init_mask) : (void)0)

#define CLSAN_STORE(regions, site, init_mask) \
    CLSAN_IF_UNSET(regions, clsan_store(clsan_here, site, init_mask))
#define CLSAN_STORE_IN(regions, site, init_mask, provenance, copy_site, members) \
    CLSAN_IF_UNSET(regions,                                                      \
                   clsan_store_in(clsan_here, site, init_mask, provenance, copy_site, members))
#define CLSAN_SET_MASK(regions, variable, init_mask) \
    (CLSAN_INIT_SHADOWS & (regions) ? (void)(variable = (init_mask)) : (void)0)
#define CLSAN_WHERE_UNSET(regions, init_mask, step)                                            \
    (CLSAN_INIT_SHADOWS & (regions) && !CLSAN_LIKELY(!((init_mask) & CLSAN_CELLS)) ? (void)(step) \
                                                                                   : (void)0)

#if CLSAN_ESCAPES
#define CLSAN_GIVE_OWN(provenance, bits) ((provenance)->own = (bits))
#else
#define CLSAN_GIVE_OWN(provenance, bits) ((void)0)
#endif
