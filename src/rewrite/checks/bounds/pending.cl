/* Tests in loops. A GPU's compiler unrolls a loop, and overlaps its rounds' loads, only if it has no
 * call. So there a test just counts its faults, and they are recorded after the loop.
 *
 * A CPU records them at once: the layer can read its records while a loop never ends. */

struct clsan_pending {
    ulong first; /* the bits of the offset or the index at the first fault */
    uint count;
};

CLSAN_HOT bool clsan_count_unless(__private struct clsan_pending *pending, bool passes, ulong index)
{
    pending->first = pending->count ? pending->first : index;
    pending->count += !passes;
    return passes;
}

CLSAN_COLD void clsan_record_repeatedly(__global struct clsan_fault_buffer *faults, uint times,
                                        uint site, uint object, ulong where, ulong extent,
                                        ulong base)
{
    clsan_add_faults(faults, times, 0, site, CLSAN_OUTSIDE, object, where, extent, base);
}

CLSAN_HOT void clsan_record_pending(CLSAN_CONTEXT, __private struct clsan_pending *pending,
                                    uint site, ulong where, ulong extent, uint object, ulong base)
{
    if (!CLSAN_LIKELY(!pending->count))
        clsan_record_repeatedly(clsan_here->faults, pending->count, site, object, where, extent,
                                base);
    pending->first = pending->count = 0;
}

#if CLSAN_ON_GPU
#define CLSAN_KEEP_PAST_LOOP(copy, provenance) clsan_copy(copy, provenance)
#define CLSAN_IN_LOOP(pending, passes, index, at_once) clsan_count_unless(pending, passes, index)
#define CLSAN_RECORD_PENDING(pending, site, where, extent, object, base) \
    clsan_record_pending(clsan_here, pending, site, where, extent, object, base)
#else
#define CLSAN_KEEP_PAST_LOOP(copy, provenance) ((void)0)
#define CLSAN_IN_LOOP(pending, passes, index, at_once) at_once
#define CLSAN_RECORD_PENDING(pending, site, where, extent, object, base) ((void)0)
#endif
