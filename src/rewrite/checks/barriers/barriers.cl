/* The votes of a group in lockstep. */

#define CLSAN_DIVERGED 0u /* at a branch; `where` is the site of the call that is missed */

#define CLSAN_SOME_ACTIVE 1u
#define CLSAN_SOME_INACTIVE 2u

/* Whether some work-items are active, and whether some are not. All of the group call it. Two pairs
 * of words take turns, so that one barrier is enough. See lockstep.h. */
CLSAN_HOT uint clsan_vote(CLSAN_CONTEXT)
{
    const uint turn = ++clsan_here->turn;
    volatile __local uint *votes = clsan_here->votes + (turn & 1) * 2;
    votes[clsan_here->inactive != 0] = turn;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return (votes[0] == turn) * CLSAN_SOME_ACTIVE | (votes[1] == turn) * CLSAN_SOME_INACTIVE;
}

CLSAN_HOT void clsan_begin_votes(CLSAN_CONTEXT, __local uint *votes)
{
    clsan_here->votes = votes;
    clsan_here->turn = clsan_here->inactive = clsan_here->branch = 0;
    votes[0] = votes[1] = votes[2] = votes[3] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

CLSAN_HOT bool clsan_any_active(CLSAN_CONTEXT)
{
    return clsan_vote(clsan_here) & CLSAN_SOME_ACTIVE;
}

/* The vote before a group-wide call. Those that would have missed the call say so. */
CLSAN_HOT uint clsan_vote_at(CLSAN_CONTEXT, uint site)
{
    const uint votes = clsan_vote(clsan_here);
    if (votes & CLSAN_SOME_ACTIVE && clsan_here->inactive)
        clsan_fault(clsan_here, clsan_here->branch, CLSAN_DIVERGED, 0, site, 0);
    return votes;
}

CLSAN_HOT void clsan_deactivate(CLSAN_CONTEXT, uint until, uint branch)
{
    clsan_here->branch = clsan_here->inactive ? clsan_here->branch : branch;
    clsan_here->inactive = clsan_here->inactive ? clsan_here->inactive : until;
}

CLSAN_HOT void clsan_reactivate(CLSAN_CONTEXT, uint until)
{
    clsan_here->inactive = clsan_here->inactive == until ? 0 : clsan_here->inactive;
}
