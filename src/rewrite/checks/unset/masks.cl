/* Makes init masks from others. Each keeps the first origin that has an unset cell. */

CLSAN_HOT ulong clsan_join(ulong one, ulong other)
{
    if (!(other & CLSAN_CELLS))
        return one;
    return one & CLSAN_CELLS ? one | (other & CLSAN_CELLS) : other;
}

CLSAN_HOT ulong clsan_only(ulong init_mask, ulong cells)
{
    return init_mask & (cells | ~CLSAN_CELLS);
}

/* Adds the mask of a part of a vector, from `lane` on. */
CLSAN_HOT ulong clsan_join_part(ulong init_mask, ulong part, uint lane)
{
    return clsan_join(init_mask, clsan_only(part, 0) | (part & CLSAN_CELLS) << lane);
}

/* All of `cells` are unset if any was. */
CLSAN_HOT ulong clsan_spread(ulong init_mask, ulong cells)
{
    return init_mask & CLSAN_CELLS ? clsan_only(init_mask, 0) | cells : 0;
}

#define CLSAN_MOVED_LANE(i)                                                       \
    (i >= count     ? 0                                                           \
     : is_reversed ? (cells >> i & 1) << (digits >> 4 * i & 15) \
                   : (cells >> (digits >> 4 * i & 15) & 1) << i)
#define CLSAN_MOVED_FOUR(i) \
    (CLSAN_MOVED_LANE(i) | CLSAN_MOVED_LANE((i + 1)) | CLSAN_MOVED_LANE((i + 2)) | CLSAN_MOVED_LANE((i + 3)))

/* Lane i is the one that hexadecimal digit i names; or, reversed, goes there. */
CLSAN_HOT ulong clsan_move_lanes(ulong init_mask, uint count, ulong digits, bool is_reversed)
{
    const uint cells = (uint)init_mask;
    return clsan_only(init_mask, 0) | CLSAN_MOVED_FOUR(0) | CLSAN_MOVED_FOUR(4) |
           CLSAN_MOVED_FOUR(8) | CLSAN_MOVED_FOUR(12);
}

/* The same `bytes`, in cells of another size. */
CLSAN_HOT ulong clsan_regroup(ulong init_mask, uint from, uint to, uint bytes)
{
    ulong regrouped = clsan_only(init_mask, 0);
    for (uint i = 0; init_mask & CLSAN_CELLS && i * to < bytes; i++) {
        const ulong cells = ((1ul << (to + from - 1) / from) - 1) << i * to / from;
        regrouped |= (ulong)((init_mask & cells) == cells) << i;
    }
    return regrouped;
}
