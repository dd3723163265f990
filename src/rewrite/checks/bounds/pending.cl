/* Tests in loops. A GPU's compiler unrolls a loop, and overlaps its rounds' loads, only if it has no
 * call. So there a test just counts its faults, and they are recorded after the loop.
 *
 * A CPU records them at once: the layer can read its records while a loop never ends. */

struct clsan_pending {
    ulong first; /* the offset or the index at the first fault */
    uint count;
};

CLSAN_HOT bool clsan_is_below(__private struct clsan_pending *pending, ulong where, ulong extent)
{
    pending->first = pending->count ? pending->first : where;
    pending->count += where >= extent;
    return where < extent;
}

CLSAN_COLD void clsan_record_repeatedly(__global struct clsan_fault_buffer *faults, ulong item,
                                        uint count, uint site, uint object, ulong where,
                                        ulong extent, ulong base)
{
    while (count--)
        clsan_record_fault(faults, item, site, CLSAN_OUTSIDE, object, where, extent, base);
}

CLSAN_HOT void clsan_record_pending(CLSAN_CONTEXT, __private struct clsan_pending *pending,
                                    uint site, ulong extent, uint object, ulong base)
{
    if (!CLSAN_LIKELY(!pending->count))
        clsan_record_repeatedly(clsan_here->faults, clsan_here->item, pending->count, site, object,
                                pending->first, extent, base);
    pending->first = pending->count = 0;
}

#if CLSAN_ON_GPU
#define CLSAN_IN_ARRAY_IN_LOOP(pending, site, index, length) \
    clsan_is_below(pending, (long)(index), length)
#define CLSAN_IN_OBJECT_IN_LOOP(pending, site, provenance, address) \
    clsan_is_below(pending, (address) - (provenance)->base, (provenance)->size)
#define CLSAN_RECORD_PENDING(pending, site, extent, object, base) \
    clsan_record_pending(clsan_here, pending, site, extent, object, base)
#else
#define CLSAN_IN_ARRAY_IN_LOOP(pending, site, index, length) \
    clsan_in_array(clsan_here, site, index, length)
#define CLSAN_IN_OBJECT_IN_LOOP(pending, site, provenance, address) \
    clsan_in_object(clsan_here, site, provenance, address)
#define CLSAN_RECORD_PENDING(pending, site, extent, object, base) ((void)0)
#endif
