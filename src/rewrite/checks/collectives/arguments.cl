/* The arguments of collectives. */

#define CLSAN_DISAGREED 0u
#define CLSAN_NO_SUCH_ITEM 0u /* `where` is its number, and `extent` the count */

CLSAN_HOT ulong clsan_mix(ulong digest, ulong value)
{
    return (digest + value) * 0x9e3779b97f4a7c15ul;
}

/* Each finds the digest of the one before it. A vote must come before the next use. */
CLSAN_HOT void clsan_agree(CLSAN_CONTEXT, uint site, ulong digest)
{
    const uint own = digest >> 32 | 1;
    volatile __local uint *word = clsan_here->votes + clsan_here->turn + 2;
    const uint before = *word == own ? own : CLSAN_ATOMIC(xchg)(word, own);
    if (before && before != own)
        clsan_fault(clsan_here, site, CLSAN_DISAGREED, 0, 0, 0);
}

CLSAN_HOT void clsan_meet(CLSAN_CONTEXT)
{
    uint is_split;
    clsan_vote(clsan_here, 0, &is_split);
}

#define CLSAN_AGREE_IN_SUB_GROUP(context, site, digest)                   \
    (sub_group_broadcast((uint)((digest) >> 32), 0) != (digest) >> 32 \
         ? clsan_fault(context, site, CLSAN_DISAGREED, 0, 0, 0)       \
         : (void)0)

CLSAN_HOT ulong clsan_broadcast_source(CLSAN_CONTEXT, uint site, ulong id, ulong count)
{
    if (CLSAN_LIKELY(id < count))
        return id;
    clsan_fault(clsan_here, site, CLSAN_NO_SUCH_ITEM, 0, id, count);
    return 0;
}
