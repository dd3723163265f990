/* Stopping a launch's loops, and counting the work-items that finish. */

#define CLSAN_STOPPED 0u /* `where` is how often the loop had gone round */

/* NVIDIA's host cannot reach a launch that runs, but its work-items have a clock. */
CLSAN_HOT bool clsan_is_overdue(CLSAN_CONTEXT)
{
    volatile __global struct clsan_fault_buffer *faults = clsan_here->faults;
#ifdef __NV_CL_C_VERSION
    ulong nanoseconds;
    __asm__ __volatile__("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    clsan_here->began = clsan_here->began ? clsan_here->began : nanoseconds;
    if ((long)(nanoseconds - clsan_here->began) > faults->timeout_ms * 1000000l)
        faults->stop = 1;
#endif
    return faults->stop;
}

/* Whether the launch is to stop. Each loop that then runs says how long it has. */
CLSAN_HOT bool clsan_is_stopped(CLSAN_CONTEXT, uint site, __private ulong *trips)
{
    if (CLSAN_LIKELY(++*trips % 256 || !clsan_is_overdue(clsan_here)))
        return false;
    clsan_fault(clsan_here, site, CLSAN_STOPPED, 0, *trips, 0);
    return true;
}

/* The last work-item of a group counts all of them. */
CLSAN_HOT void clsan_finish(CLSAN_CONTEXT)
{
    const uint x = get_local_size(0), y = get_local_size(1), z = get_local_size(2);
    if (((uint)get_local_id(0) + 1 == x) & ((uint)get_local_id(1) + 1 == y) &
        ((uint)get_local_id(2) + 1 == z)) {
        const uint counter = (get_group_id(0) / 64 + get_group_id(1)) % CLSAN_COUNTERS;
        __global uchar *header = (__global uchar *)clsan_here->faults;
        CLSAN_ATOMIC(add)((__global uint *)(header - CLSAN_COUNTER_AT(counter, CLSAN_COUNTER_STRIDE)),
                          x * y * z);
    }
}
