/* How a tracing twin writes a log: see device/trace.h.
 *
 * The time to compile counts here, and the time to run does not. So nothing is to be inlined or
 * unrolled; and in case a compiler inlines all the same, what each point calls is kept short. */

#define CLSAN_TRACING CLSAN_STATIC __attribute__((noinline))

#define CLSAN_ROLLED _Pragma("unroll 1")

#define CLSAN_PROBES 32u

CLSAN_HOT __global struct clsan_event *clsan_events_of(__global struct clsan_log *log)
{
    return (__global struct clsan_event *)(log + 1);
}

CLSAN_HOT __global struct clsan_saved_event *clsan_table_of(__global struct clsan_trace *trace,
                                                            __global struct clsan_log *log,
                                                            uint table)
{
    return (__global struct clsan_saved_event *)(clsan_events_of(log) + trace->head + trace->ring) +
           table * trace->saved;
}

CLSAN_TRACING __global struct clsan_log *clsan_log_of(__global struct clsan_trace *trace,
                                                      ulong item)
{
    CLSAN_ROLLED
    for (uint i = 0; i < trace->item_count; i++)
        if (trace->items[i] == item)
            return (__global struct clsan_log *)((__global uchar *)(trace + 1) +
                                                 i * trace->log_bytes);
    return 0;
}

/* Of the addresses of one object, and of the calls of one function, only the last counts. */
CLSAN_HOT ulong clsan_place_of_event(__global const struct clsan_event *event)
{
    const uint kind = event->tag & CLSAN_EVENT_KIND;
    return kind == CLSAN_EVENT_STORE || kind == CLSAN_EVENT_SEEN ? event->where : 0;
}

CLSAN_TRACING void clsan_save_event(__global struct clsan_trace *trace,
                                    __global struct clsan_log *log,
                                    __global const struct clsan_event *event, ulong number)
{
    const uint table = (event->tag >> CLSAN_EVENT_TABLE_SHIFT & 3) - 1;
    if (table >= CLSAN_TABLES || log->full_tables >> table & 1)
        return;
    const ulong place = clsan_place_of_event(event);
    const uint hash = (place + ((ulong)event->point << 40)) * 0x9e3779b97f4a7c15ul >> 44;
    CLSAN_ROLLED
    for (uint i = 0; i < CLSAN_PROBES; i++) {
        __global struct clsan_saved_event *saved =
            clsan_table_of(trace, log, table) + ((hash + i) & (trace->saved - 1));
        if (!saved->number || (saved->event.point == event->point && saved->event.tag == event->tag &&
                               clsan_place_of_event(&saved->event) == place)) {
            saved->event.point = event->point;
            saved->event.tag = event->tag;
            saved->event.where = event->where;
            saved->event.bytes = event->bytes;
            saved->number = number + 1;
            return;
        }
    }
    log->full_tables |= 1u << table;
}

CLSAN_HOT __global struct clsan_event *clsan_event_at(__global struct clsan_trace *trace,
                                                      __global struct clsan_log *log, ulong number)
{
    const ulong head = trace->head;
    return clsan_events_of(log) +
           (number < head ? number : head + ((number - head) & (trace->ring - 1)));
}

/* Saves the oldest events until a quarter of the ring is free. Each round of a loop calls it. */
CLSAN_TRACING void clsan_make_room(__global struct clsan_trace *trace,
                                   __global struct clsan_log *log)
{
    if (!log)
        return;
    if (log->events > trace->head + log->saved + trace->ring)
        log->full_tables = CLSAN_ALL_TABLES;
    CLSAN_ROLLED
    for (; log->events > trace->head + log->saved + trace->ring / 4 * 3; log->saved++)
        clsan_save_event(trace, log, clsan_event_at(trace, log, trace->head + log->saved),
                         trace->head + log->saved);
}

/* `log` is null for a work-item that is not traced. */
CLSAN_TRACING void clsan_log_event(__global struct clsan_trace *trace,
                                   __global struct clsan_log *log, uint point, uint tag,
                                   ulong where, ulong bytes)
{
    if (!log || (log->limit && log->events >= log->limit))
        return;
    __global struct clsan_event *event = clsan_event_at(trace, log, log->events++);
    event->point = point;
    event->tag = tag;
    event->where = where;
    event->bytes = bytes;
}

/* Ends the log before the latest event has gone half way round the ring. Unless the head has that,
 * which is kept anyway. */
CLSAN_HOT void clsan_keep_latest(__global struct clsan_trace *trace, __global struct clsan_log *log)
{
    if (!log->limit)
        log->limit = log->events < trace->head ? ~0ul : log->events + trace->ring / 2;
}

CLSAN_TRACING void clsan_log_fault(__global struct clsan_fault_buffer *faults, ulong item,
                                   uint site, uint fault, ulong where)
{
    __global struct clsan_trace *trace = (__global struct clsan_trace *)(size_t)faults->trace;
    __global struct clsan_log *log = clsan_log_of(trace, item);
    clsan_log_event(trace, log, site, CLSAN_EVENT_FAULT, where, fault);
    if (log && !trace->has_kept_points)
        clsan_keep_latest(trace, log);
}

#define CLSAN_LOG_NO_FAULT(faults, item, site, fault, where)
