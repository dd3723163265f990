/* Takes an access to the shadows that its object has. */

CLSAN_HOT void clsan_shade(CLSAN_CONTEXT, __private struct clsan_origin *origin, uint spot)
{
#if CLSAN_TRAILS | CLSAN_BITMAPS
    const ulong form = clsan_here->spots[spot].form;
    origin->start = origin->base - (form & ((1ul << CLSAN_FORM_SHIFT) - 1));
    origin->form = (uint)(form >> CLSAN_FORM_SHIFT);
    origin->trail = clsan_here->spots[spot].trail;
    origin->first = clsan_here->spots[spot].first;
#endif
#if CLSAN_TRAILS
    if (origin->form & CLSAN_IN_LOCAL) {
        origin->trail += clsan_here->slot;
        origin->form = clsan_here->slot < 0 ? 0 : origin->form;
    }
#endif
}

/* Gives the mark of the cells in `select` as they were. A write leaves them with `mark`. */
CLSAN_HOT ulong clsan_touch(CLSAN_CONTEXT, CLSAN_ORIGIN origin, ulong targets, uint how, ulong offset,
                            uint bytes, uint cell, ulong select, ulong mark, uint digest)
{
    const uint object = origin->object & CLSAN_OBJECT_MASK;
    ulong unset = 0;
#if CLSAN_TRAILS
    const ulong index = (offset - origin->first) >> (31 - clz(bytes));
    const bool is_granule = targets & CLSAN_GLOBAL_TARGETS && bytes <= 16 && !(bytes & (bytes - 1)) && select &&
                            (origin->form & (CLSAN_GRANULE | CLSAN_IN_LOCAL)) == 31 - clz(bytes);
    const bool sees_local = how & CLSAN_CHANGES ? clsan_here->slot >= 0 : clsan_here->sees_local_reads;
    if (CLSAN_TRAILS & targets && (targets & CLSAN_GLOBAL_TARGETS || sees_local) &&
        origin->form & CLSAN_HAS_RACE_SHADOW &&
        !(is_granule && (index >= origin->trail >> 32 ||
                         clsan_glance(clsan_here, clsan_here->trail + (uint)origin->trail + index, how | digest << 24))))
        unset = clsan_follow(clsan_here->watcher,
                             targets & CLSAN_LOCAL_TARGETS && (!(targets & CLSAN_GLOBAL_TARGETS) || origin->form & CLSAN_IN_LOCAL),
                             origin->trail, origin->form | object << 8, how | digest << 24, offset - origin->first, bytes, cell, select, mark);
#endif
#if CLSAN_BITMAPS
    if (CLSAN_BITMAPS & targets && origin->bitmap &&
        (mark & select || !CLSAN_LIKELY(clsan_is_set(origin->bitmap, offset, bytes))))
        unset = clsan_consult(origin->bitmap, how, offset, bytes, cell, select, mark);
#endif
#if CLSAN_ESCAPES
    if (targets >> CLSAN_REGION_ESCAPED & 1 && origin->own)
        return clsan_touch_own(origin->own, CLSAN_ESCAPED_GRAIN, how, (uint)offset, bytes, cell,
                               select, mark);
#endif
    return unset | (ulong)object << CLSAN_MOST_CELLS;
}

#define CLSAN_TOUCH(origin, targets, how, offset, bytes, cell, select, mark, digest) \
    ((CLSAN_TRAILS | CLSAN_UNSETS) & (targets) \
         ? clsan_touch(clsan_here, origin, targets, how, offset, bytes, cell, select, mark, \
                       CLSAN_TRAILS & (targets) ? digest : 0) \
         : 0)

#if CLSAN_TRAILS | CLSAN_BITMAPS | CLSAN_ESCAPES
#define CLSAN_OFFSET(origin, address) ((address) - (origin)->start)
#else
#define CLSAN_OFFSET(origin, address) 0
#endif

/* The bytes that a faulty write has made count as set, so that one fault is one finding. In local
 * memory they may be parts of granules, and the launch then finds nothing unset there. */
CLSAN_HOT void clsan_touch_inside(CLSAN_CONTEXT, CLSAN_ORIGIN origin, ulong targets, ulong address)
{
    const uint first = (uint)clsan_here->inside, end = (uint)(clsan_here->inside >> 32);
#if CLSAN_BITMAPS
    if (CLSAN_BITMAPS & targets && origin->bitmap && first < end)
        clsan_consult(origin->bitmap, CLSAN_CHANGES, address - origin->start + first, end - first, end - first, 1, 0);
#endif
#if CLSAN_TRAILS
    if (CLSAN_TRAILS & targets & CLSAN_LOCAL_TARGETS && origin->form & CLSAN_IN_LOCAL && first < end)
        clsan_here->report->spoiled = 1;
#endif
#if CLSAN_ESCAPES
    if (targets >> CLSAN_REGION_ESCAPED & 1 && origin->own && first < end)
        clsan_touch_cells(origin->own, CLSAN_ESCAPED_GRAIN, CLSAN_CHANGES, address - origin->start + first,
                          end - first, end - first, 1, 0);
#endif
}

/* Values that differ in one byte differ in their digests. */
#define CLSAN_DIGEST(name, qualifier) \
    CLSAN_HOT uint name(qualifier __private const uchar *value, uint bytes, ulong members) \
    { \
        uint digest = 0; \
        for (uint i = 0; i < bytes; i++) \
            digest = members >> (i & 63) & 1 ? digest * 37 + value[i] : digest; \
        return digest & 255; \
    }

CLSAN_DIGEST(clsan_digest, )
/* A struct may have unset members, of which the compiler must not draw conclusions. */
CLSAN_DIGEST(clsan_digest_struct, volatile)

/* The work-items share out the elements of an asynchronous copy. */
CLSAN_HOT void clsan_touch_copy(CLSAN_CONTEXT, ulong count, uint bytes, uint cell, CLSAN_ORIGIN to,
                                ulong to_targets, uint to_how, ulong to_address, ulong to_stride,
                                CLSAN_ORIGIN from, ulong from_targets, uint from_how,
                                ulong from_address, ulong from_stride)
{
    const ulong all = (1ul << (bytes / cell)) - 1;
    const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    const size_t own = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    for (ulong i = own; (CLSAN_TRAILS | CLSAN_BITMAPS) & (to_targets | from_targets) && i < count; i += items) {
        const ulong mark = clsan_touch(clsan_here, from, from_targets, from_how,
                                       CLSAN_OFFSET(from, from_address + i * from_stride * bytes), bytes, cell, all, 0, 0);
        clsan_touch(clsan_here, to, to_targets, to_how, CLSAN_OFFSET(to, to_address + i * to_stride * bytes), bytes,
                    cell, all, CLSAN_UNSETS & from_targets ? mark : 0, 0);
    }
}

#if CLSAN_TRAILS
#define CLSAN_BEGIN_SHADOWS \
    (clsan_here->spots = clsan_plan.spots, clsan_begin_trails(clsan_here, &clsan_watcher, clsan_trail, &clsan_plan.head))
#elif CLSAN_BITMAPS
#define CLSAN_BEGIN_SHADOWS (clsan_here->spots = clsan_plan.spots)
#else
#define CLSAN_BEGIN_SHADOWS ((void)0)
#endif
