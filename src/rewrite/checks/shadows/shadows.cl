/* Takes an access to the shadows that its object has. */

CLSAN_HOT void clsan_attach_shadows(CLSAN_CONTEXT, __private struct clsan_provenance *provenance,
                                    uint index)
{
#if CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS
    const ulong form = clsan_here->layouts[index].form;
    provenance->start = provenance->base - (form & ((1ul << CLSAN_FORM_SHIFT) - 1));
    provenance->form = (uint)(form >> CLSAN_FORM_SHIFT);
    provenance->race_shadow = clsan_here->layouts[index].race_shadow;
    provenance->first = clsan_here->layouts[index].first;
#endif
#if CLSAN_RACE_SHADOWS
    if (provenance->form & CLSAN_IN_LOCAL) {
        provenance->race_shadow += clsan_here->slot;
        provenance->form = clsan_here->slot < 0 ? 0 : provenance->form;
    }
#endif
}

CLSAN_HOT ulong clsan_bit_of(uint object)
{
    return object < 64 ? 1ul << object : 0;
}

/* Whether an access can do without the shadow of a local object: see CLSAN_UNTIL_SET. A GPU waits
 * long for global memory, so there a work-item asks only once between two barriers. */
CLSAN_HOT bool clsan_stays_set(CLSAN_CONTEXT, uint object, bool stores_unset)
{
    if (CLSAN_ON_GPU && stores_unset)
        clsan_here->set_objects = 0;
    return CLSAN_ON_GPU && clsan_here->set_objects & clsan_bit_of(object);
}

/* Gives the init mask of the cells in `select` as they were. A write leaves them
 * with `init_mask`. */
CLSAN_HOT ulong clsan_touch(CLSAN_CONTEXT, CLSAN_PROVENANCE provenance, ulong regions, uint how,
                            ulong offset, uint bytes, uint cell, ulong select, ulong init_mask,
                            uint digest)
{
    const uint object = provenance->object & CLSAN_OBJECT_MASK;
    ulong unset = 0;
#if CLSAN_RACE_SHADOWS
    const bool sees_local =
        how & CLSAN_CHANGES ? clsan_here->slot >= 0 : clsan_here->sees_local_reads;
    if (CLSAN_RACE_SHADOWS & regions && (regions & CLSAN_GLOBAL_REGIONS || sees_local) &&
        provenance->form & CLSAN_HAS_RACE_SHADOW) {
        const bool is_local = regions & CLSAN_LOCAL_REGIONS &&
                              (!(regions & CLSAN_GLOBAL_REGIONS) || provenance->form & CLSAN_IN_LOCAL);
        if (!is_local && bytes <= 16 && select)
            clsan_follow_global(clsan_here->race_state, provenance->race_shadow,
                                provenance->form | object << 8, how | digest << 24,
                                offset - provenance->first, select << 32 | cell << 8 | bytes);
        else if (!is_local || !clsan_stays_set(clsan_here, object, init_mask & select))
            unset = clsan_follow(clsan_here->race_state, is_local, provenance->race_shadow,
                                 provenance->form | object << 8, how | digest << 24,
                                 offset - provenance->first, bytes, cell, select, init_mask);
        if (CLSAN_ON_GPU && is_local && unset == CLSAN_ALL_SET) {
            clsan_here->set_objects |= clsan_bit_of(object);
            unset = 0;
        }
    }
#endif
#if CLSAN_BUFFER_INIT_SHADOWS
    if (CLSAN_BUFFER_INIT_SHADOWS & regions && provenance->init_shadow &&
        (init_mask & select || !CLSAN_LIKELY(clsan_is_set(provenance->init_shadow, offset, bytes))))
        unset = clsan_touch_init_shadow(provenance->init_shadow, how, offset, bytes, cell, select,
                                        init_mask);
#endif
#if CLSAN_ESCAPES
    if (regions >> CLSAN_REGION_ESCAPED & 1 && provenance->own)
        return clsan_touch_own(provenance->own, CLSAN_ESCAPED_GRAIN, how, (uint)offset, bytes, cell,
                               select, init_mask);
#endif
    return unset & CLSAN_COMPUTED ? unset : unset | (ulong)object << CLSAN_SOURCE_SHIFT;
}

#define CLSAN_TOUCH(provenance, regions, how, offset, bytes, cell, select, init_mask, digest) \
    ((CLSAN_RACE_SHADOWS | CLSAN_INIT_SHADOWS) & (regions)                                    \
         ? clsan_touch(clsan_here, provenance, regions, how, offset, bytes, cell, select,     \
                       init_mask, CLSAN_RACE_SHADOWS & (regions) ? digest : 0)                \
         : 0)

#if CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS | CLSAN_ESCAPES
#define CLSAN_OFFSET(provenance, address) ((address) - (provenance)->start)
#else
#define CLSAN_OFFSET(provenance, address) 0
#endif

/* The bytes that a faulty write has made count as set, so that one fault is one finding. In local
 * memory they may be parts of granules, and the launch then finds nothing unset there. */
CLSAN_HOT void clsan_touch_inside(CLSAN_CONTEXT, CLSAN_PROVENANCE provenance, ulong regions,
                                  ulong address)
{
    const uint first = (uint)clsan_here->inside, end = (uint)(clsan_here->inside >> 32);
#if CLSAN_BUFFER_INIT_SHADOWS
    if (CLSAN_BUFFER_INIT_SHADOWS & regions && provenance->init_shadow && first < end)
        clsan_touch_init_shadow(provenance->init_shadow, CLSAN_CHANGES,
                                address - provenance->start + first, end - first, end - first, 1,
                                0);
#endif
#if CLSAN_RACE_SHADOWS
    if (CLSAN_RACE_SHADOWS & regions & CLSAN_LOCAL_REGIONS && provenance->form & CLSAN_IN_LOCAL &&
        first < end)
        clsan_here->faults->has_faulty_local_write = 1;
#endif
#if CLSAN_ESCAPES
    if (regions >> CLSAN_REGION_ESCAPED & 1 && provenance->own && first < end)
        clsan_touch_cells(provenance->own, CLSAN_ESCAPED_GRAIN, CLSAN_CHANGES,
                          address - provenance->start + first, end - first, end - first, 1, 0);
#endif
}

/* The work-items share out the elements of an asynchronous copy. */
CLSAN_HOT void clsan_touch_copy(CLSAN_CONTEXT, ulong count, uint bytes, uint cell,
                                CLSAN_PROVENANCE to, ulong to_regions, uint to_how,
                                ulong to_address, ulong to_stride, CLSAN_PROVENANCE from,
                                ulong from_regions, uint from_how, ulong from_address,
                                ulong from_stride)
{
    const ulong all = (1ul << (bytes / cell)) - 1;
    for (ulong i = clsan_place_in_group();
         (CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS) & (to_regions | from_regions) &&
         i < count;
         i += clsan_items_in_group()) {
        const ulong init_mask = clsan_touch(
            clsan_here, from, from_regions, from_how,
            CLSAN_OFFSET(from, from_address + i * from_stride * bytes), bytes, cell, all, 0, 0);
        clsan_touch(clsan_here, to, to_regions, to_how,
                    CLSAN_OFFSET(to, to_address + i * to_stride * bytes), bytes, cell, all,
                    CLSAN_INIT_SHADOWS & from_regions ? init_mask : 0, 0);
    }
}
