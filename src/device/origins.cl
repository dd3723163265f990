/* Making origins, and finding one again for a pointer that has lost its own. */

#define CLSAN_ADDRESS(pointer) ((ulong)(size_t)(pointer))

/* The address of a `local` variable, as no constant. PoCL's compiler crashes on the constant
 * expressions that checks on such an address fold into. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CLSAN_HIDDEN(pointer) ((__local uchar *)(pointer) + get_work_dim() / 4)
#else
#define CLSAN_HIDDEN(pointer) ((__local uchar *)(pointer))
#endif

CLSAN_HOT void clsan_set(__private struct clsan_origin *origin, ulong base, ulong size, uint align,
                         uint object)
{
    origin->base = base;
    origin->size = size;
    origin->object = object;
    origin->flags = 0;
    origin->skew = (uint)base & ~(align - 1);
#if CLSAN_TRAILS | CLSAN_BITMAPS | CLSAN_ESCAPES
    origin->start = base;
    origin->trail = origin->first = origin->form = 0;
    origin->bitmap = 0;
    origin->own = 0;
#endif
}

CLSAN_HOT void clsan_copy_shadows(__private struct clsan_origin *to, CLSAN_ORIGIN from, ulong shift)
{
#if CLSAN_TRAILS | CLSAN_BITMAPS | CLSAN_ESCAPES
    to->start = from->start + shift;
    to->trail = from->trail;
    to->first = from->first;
    to->form = from->form;
    to->bitmap = from->bitmap;
    to->own = from->own;
#endif
}

#if CLSAN_ESCAPES
#define CLSAN_GIVE_OWN(origin, bits) ((origin)->own = (bits))
#else
#define CLSAN_GIVE_OWN(origin, bits) ((void)0)
#endif

CLSAN_HOT void clsan_copy(__private struct clsan_origin *to, CLSAN_ORIGIN from)
{
    to->base = from->base;
    to->size = from->size;
    to->object = from->object;
    to->flags = from->flags;
    to->skew = from->skew;
    clsan_copy_shadows(to, from, 0);
}

CLSAN_HOT void clsan_set_argument(__private struct clsan_origin *origin, ulong base, ulong word,
                                  uint align, uint object)
{
    clsan_set(origin, base, word & CLSAN_LARGEST_SIZE, align, object);
    origin->flags = (uint)(word >> CLSAN_FLAGS_SHIFT) | (base & (align - 1) ? CLSAN_SKEWED : 0);
}

/* Follows a pointer into another address space, where its number may be another. */
CLSAN_HOT void clsan_move(__private struct clsan_origin *to, CLSAN_ORIGIN from, ulong before,
                          ulong after)
{
    clsan_copy(to, from);
    to->base += after - before;
    clsan_copy_shadows(to, to, after - before);
}

/* Narrows to an array in a struct. One that is not wholly inside its object keeps the object's. */
CLSAN_HOT void clsan_narrow(__private struct clsan_origin *to, CLSAN_ORIGIN from, ulong base,
                            ulong size, uint part)
{
    const ulong offset = base - from->base;
    const bool inside = (offset <= from->size) & (size <= from->size - offset);
    to->object = inside ? (from->object & CLSAN_OBJECT_MASK) | part << CLSAN_PART_SHIFT : from->object;
    to->flags = inside ? from->flags & ~(CLSAN_INTERIOR | CLSAN_TRUSTED) : from->flags;
    to->skew = inside ? (uint)base : from->skew;
    to->size = inside ? size : from->size;
    to->base = inside ? base : from->base;
    clsan_copy_shadows(to, from, 0);
}

#define CLSAN_NO_SPACE (~0u)

CLSAN_HOT void clsan_know_nothing(CLSAN_CONTEXT, __private struct clsan_known *known)
{
    clsan_here->known = known;
    for (uint i = 0; i < CLSAN_KNOWN_COUNT; i++)
        known[i].space = CLSAN_NO_SPACE;
}

CLSAN_HOT void clsan_know(CLSAN_CONTEXT, uint slot, uint space, CLSAN_ORIGIN origin, ulong shift)
{
    clsan_move(&clsan_here->known[slot].origin, origin, 0, shift);
    clsan_here->known[slot].space = space;
}

CLSAN_HOT __global const struct clsan_range *clsan_ranges(__global struct clsan_fault_buffer *report)
{
    return (__global const struct clsan_range *)(clsan_records(report) + report->capacity);
}

/* How many SVM allocations start at or below `address`. */
CLSAN_STATIC uint clsan_ranges_below(__global struct clsan_fault_buffer *report, ulong address)
{
    uint low = 0, high = report->ranges;
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (clsan_ranges(report)[middle].base <= address)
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
/* An object further than this from a faulty address is not named in the report. */
#define CLSAN_NEAR 65536u

CLSAN_STATIC __attribute__((noinline)) void
clsan_search(__private struct clsan_origin *best, __global struct clsan_fault_buffer *report,
             __private const struct clsan_known *known, uint space, uint may_be, ulong address,
             ulong bytes, uint mode)
{
    ulong least = CLSAN_NEAR;
    bool excused = may_be & CLSAN_MAY_BE_UNLISTED;
    clsan_set(best, 0, 0, 1, address < CLSAN_NEAR ? CLSAN_NULL : CLSAN_LOST);
    for (uint i = 0; i < CLSAN_KNOWN_COUNT && least; i++) {
        if (known[i].space != space)
            continue;
        CLSAN_ORIGIN origin = &known[i].origin;
        const ulong distance =
            clsan_distance(origin->base, origin->size, origin->flags, address, bytes, mode);
        if (origin->flags & CLSAN_TRUSTED) {
            excused = true;
        } else if (distance < least && origin->size) {
            least = distance;
            clsan_copy(best, origin);
        }
    }
    if (least && may_be & CLSAN_MAY_BE_SVM) {
        const uint below = clsan_ranges_below(report, address);
        bool in_margin = false;
        for (uint i = below ? below - 1 : 0; i <= below && i < report->ranges; i++) {
            const struct clsan_range range = clsan_ranges(report)[i];
            const ulong distance =
                clsan_distance(range.base, range.size, (uint)range.flags, address, bytes, mode);
            in_margin |= address - range.base < range.size + CLSAN_SVM_MARGIN;
            if (distance < least) {
                least = distance;
                clsan_set(best, range.base, range.size, 1, CLSAN_SVM);
                best->flags = (uint)range.flags;
#if CLSAN_TRAILS
                best->trail = range.trail;
                best->form = (uint)(range.form >> CLSAN_FORM_SHIFT);
#endif
            }
        }
        excused |= report->system_svm && !in_margin;
    }
    if (least > 1 && excused && address >= 4096) {
        clsan_set(best, 0, 0, 1, CLSAN_LOST);
        best->flags = CLSAN_TRUSTED;
    }
}
