/* Making provenances, and finding one again for a pointer that has lost its own. */

#define CLSAN_ADDRESS(pointer) ((ulong)(size_t)(pointer))

/* The address of a `local` variable, as no constant. PoCL's compiler crashes on the constant
 * expressions that checks on such an address fold into. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CLSAN_HIDDEN(pointer) ((__local uchar *)(pointer) + get_work_dim() / 4)
#else
#define CLSAN_HIDDEN(pointer) ((__local uchar *)(pointer))
#endif

CLSAN_HOT void clsan_set(__private struct clsan_provenance *provenance, ulong base, ulong size,
                         uint align, uint object)
{
    provenance->base = base;
    provenance->size = size;
    provenance->object = object;
    provenance->flags = 0;
    provenance->skew = (uint)base & ~(align - 1);
#if CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS | CLSAN_ESCAPES
    provenance->start = base;
    provenance->race_shadow = provenance->first = provenance->form = 0;
    provenance->init_shadow = 0;
    provenance->own = 0;
#endif
}

CLSAN_HOT void clsan_copy_shadows(__private struct clsan_provenance *to, CLSAN_PROVENANCE from,
                                  ulong shift)
{
#if CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS | CLSAN_ESCAPES
    to->start = from->start + shift;
    to->race_shadow = from->race_shadow;
    to->first = from->first;
    to->form = from->form;
    to->init_shadow = from->init_shadow;
    to->own = from->own;
#endif
}

CLSAN_HOT void clsan_copy(__private struct clsan_provenance *to, CLSAN_PROVENANCE from)
{
    to->base = from->base;
    to->size = from->size;
    to->object = from->object;
    to->flags = from->flags;
    to->skew = from->skew;
    clsan_copy_shadows(to, from, 0);
}

CLSAN_HOT void clsan_set_argument(__private struct clsan_provenance *provenance, ulong base,
                                  ulong word, uint align, uint object)
{
    clsan_set(provenance, base, word & CLSAN_LARGEST_SIZE, align, object);
    provenance->flags = (uint)(word >> CLSAN_FLAGS_SHIFT) | (base & (align - 1) ? CLSAN_SKEWED : 0);
}

/* Follows a pointer into another address space, where its number may be another. */
CLSAN_HOT void clsan_move(__private struct clsan_provenance *to, CLSAN_PROVENANCE from,
                          ulong before, ulong after)
{
    clsan_copy(to, from);
    to->base += after - before;
    clsan_copy_shadows(to, to, after - before);
}

/* Narrows to an array in a struct. One that is not wholly inside its object keeps the object's. */
CLSAN_HOT void clsan_narrow(__private struct clsan_provenance *to, CLSAN_PROVENANCE from,
                            ulong base, ulong size, uint part)
{
    const ulong offset = base - from->base;
    const bool inside = (offset <= from->size) & (size <= from->size - offset);
    to->object =
        inside ? (from->object & CLSAN_OBJECT_MASK) | part << CLSAN_PART_SHIFT : from->object;
    to->flags = inside ? from->flags & ~(CLSAN_INTERIOR | CLSAN_TRUSTED) : from->flags;
    to->skew = inside ? (uint)base : from->skew;
    to->size = inside ? size : from->size;
    to->base = inside ? base : from->base;
    clsan_copy_shadows(to, from, 0);
}

#define CLSAN_NO_SPACE (~0u)

typedef struct clsan_known clsan_known_list[CLSAN_KNOWN_COUNT];

CLSAN_HOT void clsan_know_nothing(CLSAN_CONTEXT, __private struct clsan_known *known)
{
    clsan_here->known = known;
    for (uint i = 0; i < CLSAN_KNOWN_COUNT; i++)
        known[i].space = CLSAN_NO_SPACE;
}

CLSAN_HOT void clsan_know(CLSAN_CONTEXT, uint slot, uint space, CLSAN_PROVENANCE provenance,
                          ulong shift)
{
    clsan_move(&clsan_here->known[slot].provenance, provenance, 0, shift);
    clsan_here->known[slot].space = space;
}

CLSAN_HOT void clsan_know_object(CLSAN_CONTEXT, uint slot, uint space, ulong base, ulong size,
                                 uint object)
{
    clsan_set(&clsan_here->known[slot].provenance, base, size, 1, object);
    clsan_here->known[slot].space = space;
}

CLSAN_HOT __global const struct clsan_range *
clsan_ranges(__global struct clsan_fault_buffer *faults)
{
    return (__global const struct clsan_range *)(clsan_records(faults) + faults->capacity);
}

/* How many SVM allocations start at or below `address`. */
CLSAN_STATIC uint clsan_ranges_below(__global struct clsan_fault_buffer *faults, ulong address)
{
    uint low = 0, high = faults->ranges;
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (clsan_ranges(faults)[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* 0 where the object allows the access, 1 where only its flags do not, and more the further away
 * the access is. */
CLSAN_HOT ulong clsan_distance(ulong base, ulong size, uint flags, ulong address, ulong bytes,
                               uint mode)
{
    if (address < base)
        return 2 + (base - address);
    if (address - base > size)
        return 2 + (address - base - size);
    return bytes > size - (address - base) ? 2 : (flags & mode) != 0;
}

/* What else an address that is in no known object might be. */
#define CLSAN_MAY_BE_SVM 1u
#define CLSAN_MAY_BE_UNLISTED 2u
#define CLSAN_MAY_BE_IMPORTED 4u /* from the host, if the device can reach all its memory */
/* On a GPU the addresses of constants count from 0. */
#define CLSAN_MAY_BE_LOW (CLSAN_ON_GPU ? 8u : 0u)
/* An object further than this from a faulty address is not named in the finding. */
#define CLSAN_NEAR 65536u

CLSAN_STATIC __attribute__((noinline)) void clsan_search(__private struct clsan_provenance *best,
                                                         __global struct clsan_fault_buffer *faults,
                                                         __private const struct clsan_known *known,
                                                         uint space, uint may_be, ulong address,
                                                         ulong bytes, uint mode)
{
    ulong least = CLSAN_NEAR;
    bool may_be_valid = may_be & CLSAN_MAY_BE_UNLISTED;
    clsan_set(best, 0, 0, 1, address < CLSAN_NEAR ? CLSAN_NULL : CLSAN_LOST);
    for (uint i = 0; i < CLSAN_KNOWN_COUNT && least; i++) {
        if (known[i].space != space)
            continue;
        CLSAN_PROVENANCE provenance = &known[i].provenance;
        const ulong distance = clsan_distance(provenance->base, provenance->size, provenance->flags,
                                              address, bytes, mode);
        if (provenance->flags & CLSAN_TRUSTED) {
            may_be_valid = true;
        } else if (distance < least && provenance->size) {
            least = distance;
            clsan_copy(best, provenance);
        }
    }
    if (least && may_be & CLSAN_MAY_BE_SVM) {
        const uint below = clsan_ranges_below(faults, address);
        bool in_margin = false;
        for (uint i = below ? below - 1 : 0; i <= below && i < faults->ranges; i++) {
            const struct clsan_range range = clsan_ranges(faults)[i];
            const ulong distance =
                clsan_distance(range.base, range.size, (uint)range.flags, address, bytes, mode);
            in_margin |= address - range.base < range.size + CLSAN_SVM_MARGIN;
            if (distance < least) {
                least = distance;
                clsan_set(best, range.base, range.size, 1, CLSAN_SVM);
                best->flags = (uint)range.flags;
#if CLSAN_RACE_SHADOWS
                best->race_shadow = range.race_shadow;
                best->form = (uint)(range.form >> CLSAN_FORM_SHIFT);
#endif
            }
        }
        may_be_valid |= may_be & CLSAN_MAY_BE_IMPORTED && faults->system_svm && !in_margin;
    }
    if (least > 1 && may_be_valid && (address >= 4096 || may_be & CLSAN_MAY_BE_LOW)) {
        clsan_set(best, 0, 0, 1, CLSAN_LOST);
        best->flags = CLSAN_TRUSTED;
    }
}

/* A quick test that is true only of accesses that are right. All but the comparison is the same
 * each time round a loop, and the alignment test folds away for a plain index. */
CLSAN_HOT bool clsan_fits(CLSAN_PROVENANCE provenance, ulong address, ulong bytes, uint mode,
                          uint align)
{
    const ulong offset = address - provenance->base;
    const ulong size = provenance->flags & (mode | CLSAN_SKEWED) ? 0 : provenance->size;
    const long limit = (long)(size - bytes + 1);
    return (offset < (ulong)(limit & ~(limit >> 63))) &
           !(((uint)offset + provenance->skew) & (align - 1));
}

/* Gives a pointer of lost provenance the object that suits this access best. `to` belongs to one
 * site, which mostly meets the same object as last time. */
CLSAN_HOT void clsan_find(CLSAN_CONTEXT, __private struct clsan_provenance *to,
                          CLSAN_PROVENANCE from, uint space, uint may_be, ulong address,
                          ulong bytes, uint mode)
{
    if (from->object != CLSAN_LOST) {
        clsan_copy(to, from);
    } else if (!clsan_fits(to, address, bytes, mode, 1)) {
        struct clsan_provenance best;
        clsan_search(&best, clsan_here->faults, clsan_here->known, space, may_be, address, bytes,
                     mode);
        clsan_copy(to, &best);
    }
}

/* Gives such a pointer the known object in `slot`, if it is certain to be from that or if the access
 * fits there. */
CLSAN_HOT void clsan_try_known(CLSAN_CONTEXT, __private struct clsan_provenance *to,
                               CLSAN_PROVENANCE from, uint slot, bool is_certain, ulong address,
                               ulong bytes, uint mode)
{
    CLSAN_PROVENANCE known = &clsan_here->known[slot].provenance;
    clsan_copy(to, from);
    if (from->object == CLSAN_LOST && clsan_here->known[slot].space != CLSAN_NO_SPACE &&
        (is_certain || clsan_fits(known, address, bytes, mode, 1)))
        clsan_copy(to, known);
}
