/* The votes of a state machine: see machine.h. */

#define CLSAN_DIVERGED 0u /* at a branch; `where` is the site of the call that is missed */

#define CLSAN_END (~0u)
#define CLSAN_NOT_MISSED (~0u)

/* Three sets of three words take turns, so that one barrier is enough for a vote. The third of a
 * set is for clsan_agree. */
CLSAN_HOT void clsan_begin_votes(CLSAN_CONTEXT, __local uint *votes)
{
    clsan_here->votes = votes;
    clsan_here->turn = clsan_here->branch = 0;
    votes[0] = votes[1] = votes[2] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* The least `at` of the group, all of which calls this. Most work-items find their number
 * there already. */
CLSAN_HOT uint clsan_vote(CLSAN_CONTEXT, uint at, __private uint *is_split)
{
    volatile __local uint *votes = clsan_here->votes + clsan_here->turn;
    clsan_here->turn = clsan_here->turn == 6 ? 0 : clsan_here->turn + 3;
    __local uint *next = (__local uint *)clsan_here->votes + clsan_here->turn;
    next[0] = next[1] = next[2] = 0;
    if (votes[0] < ~at)
        CLSAN_ATOMIC(max)(votes, ~at);
    if (votes[1] < at)
        CLSAN_ATOMIC(max)(votes + 1, at);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint least = ~votes[0];
    *is_split = least != votes[1];
    return least;
}

/* Were the first round known, the compiler would give the loop a second entry. */
#define CLSAN_START(at, chosen, number, is_guest)          \
    (chosen = (number) + clsan_here->faults->zeros[0], \
     at = (is_guest) ? CLSAN_END : (number) + clsan_here->faults->zeros[1])

#define CLSAN_SUB_GROUP_VOTE(at, chosen, is_split) \
    (chosen = sub_group_reduce_min(at), is_split = chosen != sub_group_reduce_max(at))

/* PoCL's compiler copies all that follows a barrier, once for each way out of the code that the
 * barrier dominates, and then lets the first work-item choose the way for all. It also loses values
 * that are made between a barrier and a branch to other barriers. One more barrier on each side of
 * such a branch leaves it a single way, and no values. */
#if CLSAN_ON_GPU
#define CLSAN_REJOIN_GROUP ((void)0)
#define CLSAN_REJOIN_SUB_GROUP ((void)0)
#else
#define CLSAN_REJOIN_GROUP barrier(CLK_LOCAL_MEM_FENCE)
#define CLSAN_REJOIN_SUB_GROUP sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#endif

/* For the same reasons it calls each other machine in every round, if only with guests. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CLSAN_ALWAYS_CALLS 1
#else
#define CLSAN_ALWAYS_CALLS 0
#endif

/* A guest keeps the branch by which it came to be one. */
CLSAN_HOT void clsan_stay_behind(CLSAN_CONTEXT, bool is_guest, uint branch, uint missed)
{
    clsan_here->branch = is_guest ? clsan_here->branch : branch;
    if (missed != CLSAN_NOT_MISSED)
        clsan_fault(clsan_here, clsan_here->branch, CLSAN_DIVERGED, 0, missed, 0);
}

#ifdef cl_intel_vec_len_hint
#pragma OPENCL EXTENSION cl_intel_vec_len_hint : enable
#define CLSAN_NOT_VECTORISED __attribute__((intel_vec_len_hint(1)))
#else
#define CLSAN_NOT_VECTORISED
#endif
