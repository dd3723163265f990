/* What a tracing twin calls at its points. */

/* A block of local memory, which the log's mirror has from `place` on. */
struct clsan_local_object {
    volatile __local uchar *start;
    uint size, place, is_new;
};

struct clsan_tracer {
    __global struct clsan_trace *trace;
    __global struct clsan_log *log; /* null unless this work-item is traced */
    ulong item;
    ulong watched[2]; /* the address of those bytes, and the same in a generic pointer */
    ulong watched_size;
    uint is_in_first_group, local_count, local_bytes;
    struct clsan_local_object locals[CLSAN_LOCAL_OBJECTS];
    uchar has_seen[CLSAN_FILE_OBJECTS];
};

#define CLSAN_TRACER ((__private struct clsan_tracer *)clsan_here->tracer)

CLSAN_HOT bool clsan_shares_group(__global struct clsan_trace *trace, uint axis)
{
    return trace->first_ids[axis] - (get_global_id(axis) - get_local_id(axis)) <
           get_local_size(axis);
}

CLSAN_HOT void clsan_begin_trace(CLSAN_CONTEXT, __private struct clsan_tracer *tracer,
                                 __global uchar *buffer)
{
    __global struct clsan_trace *trace = (__global struct clsan_trace *)buffer;
    clsan_here->tracer = tracer;
    clsan_here->faults->trace = CLSAN_ADDRESS(trace);
    tracer->trace = trace;
    tracer->item = CLSAN_ITEM;
    tracer->log = clsan_log_of(trace, tracer->item);
    tracer->watched[0] = tracer->watched[1] = tracer->watched_size = 0;
    tracer->local_count = tracer->local_bytes = 0;
    tracer->is_in_first_group =
        clsan_shares_group(trace, 0) & clsan_shares_group(trace, 1) & clsan_shares_group(trace, 2);
    CLSAN_ROLLED
    for (uint i = 0; i < CLSAN_FILE_OBJECTS; i++)
        tracer->has_seen[i] = 0;
}

CLSAN_TRACING void clsan_trace_event(CLSAN_CONTEXT, uint point, uint tag, ulong where, ulong bytes)
{
    if (CLSAN_TRACER->log && !clsan_here->is_guest)
        clsan_log_event(CLSAN_TRACER->trace, CLSAN_TRACER->log, point, tag, where, bytes);
}

/* Once other work-items have left their loops early, this one's values may be wrong. */
CLSAN_HOT void clsan_end_if_stopped(CLSAN_CONTEXT, __global struct clsan_log *log)
{
    if (((volatile __global struct clsan_fault_buffer *)clsan_here->faults)->stop) {
        log->was_stopped = 1;
        log->limit = log->events + !log->events;
    }
}

CLSAN_TRACING void clsan_trace_step(CLSAN_CONTEXT, uint point)
{
    __global struct clsan_trace *trace = CLSAN_TRACER->trace;
    __global struct clsan_log *log = CLSAN_TRACER->log;
    if (!log || log->was_stopped)
        return;
    if (log->steps % CLSAN_STEPS_PER_LOOK == 0)
        clsan_end_if_stopped(clsan_here, log);
    if (trace->kept_points[point / 8 % CLSAN_POINT_SET_BYTES] >> point % 8 & 1 &&
        log->steps >= trace->kept_after)
        clsan_keep_latest(trace, log);
    clsan_log_event(trace, log, point, CLSAN_EVENT_STEP, log->steps++, 0);
}

/* `space` is 1 for a generic address, and else 0. */
CLSAN_TRACING void clsan_trace_address(CLSAN_CONTEXT, uint point, uint object, uint is_local,
                                       uint space, ulong address, ulong size)
{
    __private struct clsan_tracer *tracer = CLSAN_TRACER;
    if (object == tracer->trace->watched && (!is_local || tracer->is_in_first_group)) {
        tracer->watched[space] = address + tracer->trace->watched_offset;
        tracer->watched_size = tracer->trace->watched_size;
    }
    clsan_trace_event(clsan_here, point,
                      (CLSAN_EVENT_ADDRESS + space) | 1u << CLSAN_EVENT_TABLE_SHIFT, address, size);
}

/* Of `count` elements, `stride` bytes apart. */
CLSAN_TRACING void clsan_trace_writer(CLSAN_CONTEXT, uint point, uint space, ulong address,
                                      ulong size, ulong count, ulong stride)
{
    __private struct clsan_tracer *tracer = CLSAN_TRACER;
    const ulong watched = tracer->watched[space];
    bool overlaps = false;
    CLSAN_ROLLED
    for (ulong i = 0; tracer->watched_size && i < count; i++, address += stride)
        overlaps |= address < watched + tracer->watched_size && watched < address + size;
    if (!overlaps)
        return;
    const uint index = CLSAN_ATOMIC(inc)(&tracer->trace->writes);
    if (index < CLSAN_MOST_WRITERS) {
        tracer->trace->writers[index].item = tracer->item;
        tracer->trace->writers[index].point = point;
    }
}

/* Defines the function that records the bytes in one address space from `first` up to `end`. */
#define CLSAN_TRACE_BYTES(name, space)                                                          \
    CLSAN_TRACING void name(CLSAN_CONTEXT, uint point, uint tag, ulong where,                   \
                            volatile space const uchar *start, ulong first, ulong end)          \
    {                                                                                           \
        CLSAN_ROLLED                                                                            \
        for (ulong at = first; CLSAN_TRACER->log && at < end; at += 8) {                        \
            const uint size = end - at < 8 ? end - at : 8;                                      \
            ulong bytes = 0;                                                                    \
            CLSAN_ROLLED                                                                        \
            for (uint i = 0; i < size; i++)                                                     \
                bytes |= (ulong)start[at + i] << 8 * i;                                         \
            clsan_trace_event(clsan_here, point,                                                \
                              tag | size << CLSAN_EVENT_SIZE_SHIFT |                            \
                                  (at > first ? CLSAN_EVENT_CONTINUES : 0),                     \
                              where + at, bytes);                                               \
        }                                                                                       \
    }

CLSAN_TRACE_BYTES(clsan_trace_private, __private)
CLSAN_TRACE_BYTES(clsan_trace_global, __global)
CLSAN_TRACE_BYTES(clsan_trace_constant, __constant)
CLSAN_TRACE_BYTES(clsan_trace_local, __local)
CLSAN_TRACE_BYTES(clsan_trace_generic, )

/* How many bytes of a variable at file scope are to be recorded: none, but the first time. */
CLSAN_TRACING ulong clsan_unseen_bytes(CLSAN_CONTEXT, uint index, ulong size)
{
    const bool is_new = !CLSAN_TRACER->has_seen[index] && !clsan_here->is_guest;
    CLSAN_TRACER->has_seen[index] |= is_new;
    return is_new ? min(size, (ulong)CLSAN_TRACER->trace->constant_bytes) : 0;
}

CLSAN_TRACING void clsan_mirror_local(CLSAN_CONTEXT, __local uchar *start, ulong size)
{
    __private struct clsan_tracer *tracer = CLSAN_TRACER;
    if (tracer->local_count == CLSAN_LOCAL_OBJECTS)
        return;
    __private struct clsan_local_object *object = &tracer->locals[tracer->local_count++];
    object->start = start;
    object->size = min(size, (ulong)(tracer->trace->mirror - tracer->local_bytes));
    object->place = tracer->local_bytes;
    object->is_new = 1;
    tracer->local_bytes += object->size;
}

/* Records what has changed in local memory since the last barrier. */
CLSAN_TRACING void clsan_trace_changes(CLSAN_CONTEXT, uint point)
{
    __private struct clsan_tracer *tracer = CLSAN_TRACER;
    if (!tracer->log)
        return;
    clsan_end_if_stopped(clsan_here, tracer->log);
    CLSAN_ROLLED
    for (uint i = 0; i < tracer->local_count; i++) {
        __private struct clsan_local_object *object = &tracer->locals[i];
        __global uchar *mirror =
            (__global uchar *)clsan_table_of(tracer->trace, tracer->log, CLSAN_TABLES) +
            object->place;
        CLSAN_ROLLED
        for (uint at = 0; at < object->size; at += 8) {
            const uint size = min(object->size - at, 8u);
            bool differs = object->is_new;
            ulong bytes = 0;
            CLSAN_ROLLED
            for (uint k = 0; k < size; k++) {
                const uchar byte = object->start[at + k];
                differs |= mirror[at + k] != byte;
                mirror[at + k] = byte;
                bytes |= (ulong)byte << 8 * k;
            }
            if (differs)
                clsan_log_event(tracer->trace, tracer->log, point,
                                CLSAN_EVENT_SEEN | size << CLSAN_EVENT_SIZE_SHIFT |
                                    2u << CLSAN_EVENT_TABLE_SHIFT,
                                CLSAN_ADDRESS(object->start + at), bytes);
        }
        object->is_new = 0;
    }
}

/* The mirror must have the work-item's own writes too, since another may put the old bytes back. */
CLSAN_TRACING void clsan_mirror_store(CLSAN_CONTEXT, ulong address, ulong size)
{
    __private struct clsan_tracer *tracer = CLSAN_TRACER;
    CLSAN_ROLLED
    for (uint i = 0; tracer->log && i < tracer->local_count; i++) {
        __private struct clsan_local_object *object = &tracer->locals[i];
        __global uchar *mirror =
            (__global uchar *)clsan_table_of(tracer->trace, tracer->log, CLSAN_TABLES) +
            object->place;
        const ulong first = address - CLSAN_ADDRESS(object->start);
        CLSAN_ROLLED
        for (ulong at = first; at < object->size && at - first < size; at++)
            mirror[at] = object->start[at];
    }
}

/* The second barrier keeps the others from going on before it is done. */
#define CLSAN_TRACE_BARRIER(point) \
    (clsan_trace_changes(clsan_here, point), barrier(CLK_LOCAL_MEM_FENCE))

CLSAN_HOT void clsan_trace_round(CLSAN_CONTEXT)
{
    clsan_make_room(CLSAN_TRACER->trace, CLSAN_TRACER->log);
}
