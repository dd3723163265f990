/* Asynchronous copies. */

/* Whether all `count` elements, `stride` elements apart, are right. */
CLSAN_HOT bool clsan_run_fits(CLSAN_ORIGIN origin, ulong address, ulong count, ulong stride,
                              uint bytes, uint mode)
{
    return (count | stride) >> 31 == 0 && count * stride >> 40 == 0 &&
           clsan_fits(origin, address, ((count - 1) * stride + 1) * bytes, mode, bytes);
}

CLSAN_HOT bool clsan_leads_group(void)
{
    return (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
}

/* Defines a function that gives the number of elements for the driver to copy: all of them or,
 * where the group's first work-item has to copy them one by one, none. Every work-item then still
 * makes the group-wide call. The walk ends one element past the local side's length. */
#define CLSAN_COPY(name, to_space, from_space, local_side) \
    CLSAN_COLD void name##_slowly(__global struct clsan_fault_buffer *report, ulong item, uint site, \
                                  uint bytes, ulong count, to_space uchar *to, ulong to_stride, \
                                  struct clsan_origin to_origin, from_space const uchar *from, \
                                  ulong from_stride, struct clsan_origin from_origin) \
    { \
        uchar element[128]; \
        const ulong all = (ulong)bytes << 32; \
        for (ulong i = 0; i < count && i <= local_side.size / bytes; i++) { \
            ulong inside = clsan_judge(report, item, site + 1, CLSAN_SHAPE(CLSAN_READ, bytes, 0, 0), \
                                       bytes, CLSAN_ADDRESS(from), from_origin.base, \
                                       from_origin.size, clsan_tag(&from_origin)); \
            clsan_gather##from_space(element, bytes, from, inside == CLSAN_WHOLE ? all : inside); \
            inside = clsan_judge(report, item, site, CLSAN_SHAPE(CLSAN_WRITE, bytes, 0, 0), bytes, \
                                 CLSAN_ADDRESS(to), to_origin.base, to_origin.size, \
                                 clsan_tag(&to_origin)); \
            clsan_scatter##to_space(element, to, inside == CLSAN_WHOLE ? all : inside); \
            from += from_stride * bytes; \
            to += to_stride * bytes; \
        } \
    } \
    CLSAN_HOT size_t name(CLSAN_CONTEXT, uint site, uint bytes, size_t count, to_space uchar *to, \
                          size_t to_stride, CLSAN_ORIGIN to_origin, from_space const uchar *from, \
                          size_t from_stride, CLSAN_ORIGIN from_origin) \
    { \
        if (CLSAN_LIKELY( \
                clsan_run_fits(to_origin, CLSAN_ADDRESS(to), count, to_stride, bytes, CLSAN_WRITE) && \
                clsan_run_fits(from_origin, CLSAN_ADDRESS(from), count, from_stride, bytes, CLSAN_READ))) \
            return count; \
        if (clsan_leads_group()) \
            name##_slowly(clsan_here->report, clsan_here->item, site, bytes, count, to, to_stride, \
                          *to_origin, from, from_stride, *from_origin); \
        return 0; \
    }

/* How many events from the start of a list are inside it, after a faulty wait. */
CLSAN_HOT int clsan_events_inside(CLSAN_CONTEXT, uint event_size)
{
    return (uint)clsan_here->inside ? 0 : (int)(clsan_here->inside >> 32) / event_size;
}
