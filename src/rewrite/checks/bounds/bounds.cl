/* Judging an access that has failed its quick test, and making what may be made of it.
 *
 * A verdict is CLSAN_WHOLE, where the access can be made as written, or else the bytes of it that
 * are inside the object: the first in the low half, and one past the last in the high half. */

#define CLSAN_WHOLE (~0ul)

/* The faults, with a record's `where` and `extent`. An index has only the first. */
#define CLSAN_OUTSIDE 0u        /* offset in the object, or index; the object's size, or length */
#define CLSAN_MISALIGNED 1u     /* offset in the object; the object's size */
#define CLSAN_FORBIDDEN 2u      /* offset in the object; the forbidden kinds of access */
#define CLSAN_UNKNOWN_OBJECT 3u /* no fault: an address that could not be checked */

/* The shape of an access in one word: its kind, its alignment and, for some components of a
 * vector, how many bytes at the front and back it leaves alone. */
#define CLSAN_SHAPE(mode, align, front, back) ((mode) | (front) << 2 | (back) << 9 | (align) << 16)

/* `tag` is the provenance's object number below its flags. */
CLSAN_COLD ulong clsan_check_slowly(__global struct clsan_fault_buffer *faults, ulong item,
                                    uint site, uint shape, uint bytes, ulong address, ulong base,
                                    ulong size, ulong tag)
{
    const uint object = (uint)tag, flags = (uint)(tag >> 32);
    const uint mode = shape & 3, front = shape >> 2 & 127, back = shape >> 9 & 127;
    if (flags & CLSAN_INTERIOR) {
        const struct clsan_range range = clsan_ranges(faults)[clsan_ranges_below(faults, base) - 1];
        base = range.base;
        size = range.size;
    }
    const long offset = (long)(address - base);
    ulong first = 0, end = bytes;
    if (flags & CLSAN_TRUSTED) {
        if (object == CLSAN_LOST)
            clsan_record_fault(faults, item, site, CLSAN_UNKNOWN_OBJECT, object, address, 0, 0);
    } else if (offset <= -(long)bytes || offset >= (long)size) {
        end = 0;
    } else {
        first = offset < 0 ? -offset : 0;
        end = size - offset < bytes ? size - offset : bytes;
    }
    const bool outside = first > front || end < bytes - back;
    const bool misaligned = address & ((shape >> 16) - 1);
    if (outside || misaligned)
        clsan_record_fault(faults, item, site, outside ? CLSAN_OUTSIDE : CLSAN_MISALIGNED, object,
                           offset, size, base);
    if (!outside && flags & mode)
        clsan_record_fault(faults, item, site, CLSAN_FORBIDDEN, object, offset, flags & mode, base);
    if (first == 0 && end == bytes && !misaligned)
        return CLSAN_WHOLE;
    return (first > front ? first : front) | (end < bytes - back ? end : bytes - back) << 32;
}

CLSAN_HOT ulong clsan_tag(CLSAN_PROVENANCE provenance)
{
    return provenance->object | (ulong)provenance->flags << 32;
}

/* Defines the byte-by-byte read from one address space. Bytes outside the verdict are zero. */
#define CLSAN_READ_BYTES(name, space)                                                       \
    CLSAN_COLD void name(__private uchar *to, uint bytes, volatile space const uchar *from, \
                         ulong inside)                                                      \
    {                                                                                       \
        for (uint i = 0; i < bytes; i++)                                                    \
            to[i] = i >= (uint)inside && i < inside >> 32 ? from[i] : 0;                    \
    }

#define CLSAN_WRITE_BYTES(name, space)                                                        \
    CLSAN_COLD void name(__private const uchar *from, volatile space uchar *to, ulong inside) \
    {                                                                                         \
        for (uint i = (uint)inside; i < inside >> 32; i++)                                    \
            to[i] = from[i];                                                                  \
    }

CLSAN_READ_BYTES(clsan_read_private, __private)
CLSAN_READ_BYTES(clsan_read_global, __global)
CLSAN_READ_BYTES(clsan_read_constant, __constant)
CLSAN_READ_BYTES(clsan_read_local, __local)
CLSAN_READ_BYTES(clsan_read_generic, )
CLSAN_WRITE_BYTES(clsan_write_private, __private)
CLSAN_WRITE_BYTES(clsan_write_global, __global)
CLSAN_WRITE_BYTES(clsan_write_local, __local)
CLSAN_WRITE_BYTES(clsan_write_generic, )
