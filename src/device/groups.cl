/* What keeps watch on a group as a whole: its barriers, its loops and its end. */

#define CLSAN_SOME 1u     /* work-items are awake */
#define CLSAN_SLEEPERS 2u

/* Which of the two there are. All of the group call it. Two pairs of words take turns, so that one
 * barrier is enough. See rewrite/emit/lockstep.h. */
CLSAN_HOT uint clsan_vote(CLSAN_CONTEXT)
{
    const uint turn = ++clsan_here->turn;
    volatile __local uint *votes = clsan_here->votes + (turn & 1) * 2;
    votes[clsan_here->asleep != 0] = turn;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return (votes[0] == turn) * CLSAN_SOME | (votes[1] == turn) * CLSAN_SLEEPERS;
}

CLSAN_HOT void clsan_begin_votes(CLSAN_CONTEXT, __local uint *votes)
{
    clsan_here->votes = votes;
    clsan_here->turn = clsan_here->asleep = clsan_here->branch = 0;
    votes[0] = votes[1] = votes[2] = votes[3] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

CLSAN_HOT bool clsan_any_awake(CLSAN_CONTEXT)
{
    return clsan_vote(clsan_here) & CLSAN_SOME;
}

/* The vote before a group-wide call. Those that would have missed the call say so. */
CLSAN_HOT uint clsan_gather(CLSAN_CONTEXT, uint site)
{
    const uint votes = clsan_vote(clsan_here);
    if (votes & CLSAN_SOME && clsan_here->asleep)
        clsan_fault(clsan_here, clsan_here->branch, CLSAN_DIVERGED, 0, site, 0);
    return votes;
}

CLSAN_HOT void clsan_sleep(CLSAN_CONTEXT, uint until, uint branch)
{
    clsan_here->branch = clsan_here->asleep ? clsan_here->branch : branch;
    clsan_here->asleep = clsan_here->asleep ? clsan_here->asleep : until;
}

CLSAN_HOT void clsan_wake(CLSAN_CONTEXT, uint until)
{
    clsan_here->asleep = clsan_here->asleep == until ? 0 : clsan_here->asleep;
}

/* NVIDIA's host cannot reach a launch that runs, but its work-items have a clock. */
CLSAN_HOT bool clsan_is_overdue(CLSAN_CONTEXT)
{
    volatile __global struct clsan_fault_buffer *report = clsan_here->report;
#ifdef __NV_CL_C_VERSION
    ulong nanoseconds;
    __asm__ __volatile__("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    clsan_here->began = clsan_here->began ? clsan_here->began : nanoseconds;
    if ((long)(nanoseconds - clsan_here->began) > report->patience * 1000000l)
        report->stop = 1;
#endif
    return report->stop;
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
    if (((uint)get_local_id(0) + 1 == x) & ((uint)get_local_id(1) + 1 == y) & ((uint)get_local_id(2) + 1 == z))
        CLSAN_ATOMIC(add)(&clsan_here->report->finished[(get_group_id(0) / 64 + get_group_id(1)) % CLSAN_COUNTERS][0], x * y * z);
}
