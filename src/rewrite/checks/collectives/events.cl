/* Events count from 1. Each site of a copy has a bit for each of the last CLSAN_EVENTS, which is set
 * while a copy that it began with that event runs. Older events count as ended. */

#define CLSAN_NEVER_AWAITED 0u
#define CLSAN_STALE_EVENT 0u

typedef event_t clsan_real_event;

#define CLSAN_WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define CLSAN_SHARE_OUT(name, to_pointer, from_pointer)                                       \
    CLSAN_HOT void name(size_t count, to_pointer to, size_t to_stride, from_pointer from,     \
                        size_t from_stride)                                                   \
    {                                                                                         \
        for (size_t i = clsan_place_in_group(); i < count; i += clsan_items_in_group())       \
            to[i * to_stride] = from[i * from_stride];                                        \
    }

CLSAN_HOT void clsan_begin_copies(CLSAN_CONTEXT)
{
    clsan_here->last_event = 0;
    for (uint i = 0; i < CLSAN_COPY_SITES; i++)
        clsan_here->running[i] = 0;
}

CLSAN_HOT uint clsan_running(CLSAN_CONTEXT)
{
    uint all = 0;
    for (uint i = 0; i < CLSAN_COPY_SITES; i++)
        all |= clsan_here->running[i];
    return all;
}

CLSAN_HOT void clsan_end_event(CLSAN_CONTEXT, size_t event)
{
    for (uint i = 0; i < CLSAN_COPY_SITES; i++)
        clsan_here->running[i] &= ~(1u << event % CLSAN_EVENTS);
}

/* Whether it is one of the last, and runs. 0 is no event, which drivers let a kernel wait for. */
CLSAN_HOT bool clsan_check_event(CLSAN_CONTEXT, uint site, size_t event)
{
    const bool is_old = event <= clsan_here->last_event &&
                        (!event || clsan_here->last_event - event >= CLSAN_EVENTS);
    const bool runs = !is_old && event <= clsan_here->last_event &&
                      clsan_running(clsan_here) >> event % CLSAN_EVENTS & 1;
    if (!is_old && !runs)
        clsan_fault(clsan_here, site, CLSAN_STALE_EVENT, 0, 0, 0);
    return runs;
}

CLSAN_HOT void clsan_tell_copies(CLSAN_CONTEXT, uint event)
{
    CLSAN_CHANGE_STATE(copies = CLSAN_COPIES(clsan_running(clsan_here), clsan_here->last_event, event));
}

/* A copy that is given an event shares it. */
CLSAN_HOT uint clsan_begin_copy(CLSAN_CONTEXT, uint site, uint index, size_t event)
{
    const bool is_old = event && event + CLSAN_EVENTS <= clsan_here->last_event;
    const bool runs = clsan_check_event(clsan_here, site, event);
    if (!runs && !is_old)
        clsan_end_event(clsan_here, event = ++clsan_here->last_event);
    if (!is_old)
        clsan_here->running[index] |= 1u << event % CLSAN_EVENTS;
    clsan_tell_copies(clsan_here, event);
    return event;
}

CLSAN_HOT ulong clsan_digest_events(int count, __private const size_t *events)
{
    ulong digest = 0;
    for (int i = 0; i < count; i++)
        digest = clsan_mix(digest, events[i]);
    return digest;
}

/* A list may have an event twice. */
CLSAN_HOT void clsan_wait_for(CLSAN_CONTEXT, uint site, int count, __private const size_t *events)
{
    uint ended = 0;
    for (int i = 0; i < count; i++)
        ended |= (uint)clsan_check_event(clsan_here, site, events[i]) << events[i] % CLSAN_EVENTS;
    for (uint i = 0; i < CLSAN_COPY_SITES; i++)
        clsan_here->running[i] &= ~ended;
    clsan_tell_copies(clsan_here, 0);
}

CLSAN_HOT void clsan_end_copies(CLSAN_CONTEXT)
{
    for (uint i = 0; i < CLSAN_COPY_SITES; i++)
        if (clsan_here->running[i])
            clsan_fault(clsan_here, CLSAN_FIRST_COPY_SITE + i, CLSAN_NEVER_AWAITED, 0, 0, 0);
}
