/* Asynchronous copies. */

/* Whether all `count` elements, `stride` elements apart, are right. */
CLSAN_HOT bool clsan_run_fits(CLSAN_PROVENANCE provenance, ulong address, ulong count, ulong stride,
                              uint bytes, uint mode)
{
    return (count | stride) >> 31 == 0 && count * stride >> 40 == 0 &&
           clsan_fits(provenance, address, ((count - 1) * stride + 1) * bytes, mode, bytes);
}

CLSAN_HOT bool clsan_leads_group(void)
{
    return (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
}

/* Defines a function that gives the number of elements for the driver to copy: all of them or,
 * where the group's first work-item has to copy them one by one, none. Every work-item then still
 * makes the group-wide call. The walk ends one element past the local side's length. */
#define CLSAN_COPY(name, to_space, write, from_space, read, local_side)                            \
    CLSAN_COLD void name##_slowly(                                                                 \
        __global struct clsan_fault_buffer *faults, ulong item, uint site, uint from_site,         \
        uint bytes, ulong count, to_space uchar *to, ulong to_stride,                              \
        struct clsan_provenance to_provenance, from_space const uchar *from, ulong from_stride,    \
        struct clsan_provenance from_provenance)                                                   \
    {                                                                                              \
        uchar element[128];                                                                        \
        const ulong all = (ulong)bytes << 32;                                                      \
        for (ulong i = 0; i < count && i <= local_side.size / bytes; i++) {                        \
            ulong inside =                                                                         \
                clsan_check_slowly(faults, item, from_site, CLSAN_SHAPE(CLSAN_READ, bytes, 0, 0),  \
                                   bytes, CLSAN_ADDRESS(from), from_provenance.base,               \
                                   from_provenance.size, clsan_tag(&from_provenance));             \
            read(element, bytes, from, inside == CLSAN_WHOLE ? all : inside);                      \
            inside = clsan_check_slowly(faults, item, site, CLSAN_SHAPE(CLSAN_WRITE, bytes, 0, 0), \
                                        bytes, CLSAN_ADDRESS(to), to_provenance.base,              \
                                        to_provenance.size, clsan_tag(&to_provenance));            \
            write(element, to, inside == CLSAN_WHOLE ? all : inside);                              \
            from += from_stride * bytes;                                                           \
            to += to_stride * bytes;                                                               \
        }                                                                                          \
    }                                                                                              \
    CLSAN_HOT size_t name(CLSAN_CONTEXT, uint site, uint from_site, uint bytes, size_t count,      \
                          to_space uchar *to, size_t to_stride, CLSAN_PROVENANCE to_provenance,    \
                          from_space const uchar *from, size_t from_stride,                        \
                          CLSAN_PROVENANCE from_provenance)                                        \
    {                                                                                              \
        if (CLSAN_LIKELY(clsan_run_fits(to_provenance, CLSAN_ADDRESS(to), count, to_stride, bytes, \
                                        CLSAN_WRITE) &&                                            \
                         clsan_run_fits(from_provenance, CLSAN_ADDRESS(from), count, from_stride,  \
                                        bytes, CLSAN_READ)))                                       \
            return count;                                                                          \
        if (clsan_leads_group())                                                                   \
            name##_slowly(clsan_here->faults, clsan_here->item, site, from_site, bytes, count, to, \
                          to_stride, *to_provenance, from, from_stride, *from_provenance);         \
        return 0;                                                                                  \
    }

CLSAN_COPY(clsan_copy_to_local, __local, clsan_write_local, __global, clsan_read_global,
           to_provenance)
CLSAN_COPY(clsan_copy_to_global, __global, clsan_write_global, __local, clsan_read_local,
           from_provenance)

/* How many events from the start of a list are inside it, after a faulty wait. */
CLSAN_HOT int clsan_events_inside(CLSAN_CONTEXT, uint event_size)
{
    return (uint)clsan_here->inside ? 0 : (int)(clsan_here->inside >> 32) / event_size;
}
