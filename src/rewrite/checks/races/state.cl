/* Keeps up a work-item's race state: its rank, its group's place in the sample, and its time. */
#define CLSAN_HAS_UNSAMPLED_PATH (CLSAN_ON_GPU && CLSAN_RACE_SHADOWS & CLSAN_LOCAL_REGIONS)

#if CLSAN_RACE_SHADOWS
/* A group at the edge of a range may be smaller than the others. */
CLSAN_HOT uint clsan_full_size(uint axis)
{
    const size_t size = get_local_size(axis), group = get_group_id(axis);
#if __OPENCL_C_VERSION__ >= 200
    if (group && size * get_num_groups(axis) != get_global_size(axis))
        return (get_global_id(axis) - get_global_offset(axis) - get_local_id(axis)) / group;
#endif
    return size;
}

CLSAN_HOT uint clsan_group_number(void)
{
    return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) +
           get_group_id(0);
}

CLSAN_HOT uint clsan_end_of(uint axis)
{
    const uint group = get_group_id(axis);
    return group == 0 ? 0 : group + 1 == (uint)get_num_groups(axis) ? 1u << axis : CLSAN_CORNERS;
}

/* One group of each run of 1 << `spread` has a slot. The others get ~0. Every work-item
 * runs this. */
CLSAN_HOT uint clsan_slot(__private const struct clsan_plan *plan)
{
    const uint groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
    const uint spread = max(32 - (int)clz(groups - 1) - plan->slot_bits, 0) & 31;
    const uint group = clsan_group_number(), run = group >> spread;
    const bool is_drawn = !((group - (run * 2654435761u >> 9) - plan->seed) & ((1u << spread) - 1));
    if (CLSAN_LIKELY(!is_drawn & (clsan_end_of(0) == CLSAN_CORNERS)))
        return ~0u;
    const uint corner = clsan_end_of(0) | clsan_end_of(1) | clsan_end_of(2);
    if (plan->slot_bits == CLSAN_NO_SAMPLE || run >> plan->slot_bits)
        return ~0u;
    return is_drawn                                      ? run
           : plan->has_corners && corner < CLSAN_CORNERS ? (1u << plan->slot_bits) + corner
                                                         : ~0u;
}

CLSAN_HOT void clsan_identify(__private struct clsan_race_state *who)
{
    const uint x = clsan_full_size(0), y = clsan_full_size(1), z = clsan_full_size(2);
    who->shape = x | y << 16 | (ulong)z << 32;
    who->group_size = x * y * z;
    who->sub_group_size = CLSAN_SUB_GROUP_SIZE;
    who->first_rank = clsan_group_number() * who->group_size;
    who->in_local.rank = (get_local_id(2) * y + get_local_id(1)) * x + get_local_id(0);
    who->in_global.rank = who->first_rank + who->in_local.rank;
}

CLSAN_HOT void clsan_begin_races(CLSAN_CONTEXT, __private struct clsan_race_state *who,
                                 __global ulong *race_shadow,
                                 __private const struct clsan_plan *plan)
{
    const uint slot = CLSAN_RACE_SHADOWS & CLSAN_LOCAL_REGIONS ? clsan_slot(plan) : ~0u;
    clsan_here->race_state = who;
    clsan_here->slot = slot == ~0u ? -1 : (long)slot * plan->slot_words;
    clsan_here->sees_local_reads = slot != ~0u;
    if (CLSAN_ON_GPU)
        clsan_here->set_objects = 0;
    clsan_here->has_race_state =
        slot != ~0u || (CLSAN_RACE_SHADOWS & CLSAN_GLOBAL_REGIONS && plan->has_global_race_shadows);
    if (!CLSAN_ON_GPU && !clsan_here->has_race_state)
        return;
    clsan_identify(who);
    who->faults = clsan_here->faults;
    who->race_shadow = race_shadow;
    who->item = clsan_here->item;
    who->in_global.widths = plan->in_global;
    who->in_local.widths = plan->in_local;
    who->in_global.phase = who->in_local.phase = who->in_global.slice = who->in_local.slice = 0;
    who->copies = who->has_acquired = 0;
    who->epoch = plan->epoch;
    who->turn = slot + plan->seed;
    who->turn_mask = plan->turns - 1;
    if (CLSAN_RACE_SHADOWS & CLSAN_GLOBAL_REGIONS)
        clsan_stamp(who);
}

/* Makes constants of what holds for a group with no slot. See unsampled.c. */
CLSAN_HOT void clsan_leave_sample(CLSAN_CONTEXT)
{
    clsan_here->slot = -1;
    clsan_here->sees_local_reads = 0;
    clsan_here->has_race_state &= !!(CLSAN_RACE_SHADOWS & CLSAN_GLOBAL_REGIONS);
}

#if CLSAN_ON_GPU
/* A race state in memory would cost each work-item a hundred bytes of stores. So this is given only
 * what it cannot ask for. */
CLSAN_STATIC __attribute__((noinline)) ulong clsan_follow_late(
    __global struct clsan_fault_buffer *faults, volatile __global ulong *words, uint widths,
    uint phase, uint slice, ulong copies, uint epoch, uint has_acquired, ulong race_shadow, uint form,
    uint how, ulong offset, uint bytes, uint cell, ulong select, ulong init_mask)
{
    struct clsan_race_state who;
    clsan_identify(&who);
    who.faults = faults;
    who.race_shadow = words;
    who.item = 0;
    who.copies = copies;
    who.epoch = epoch;
    who.has_acquired = has_acquired;
    const struct clsan_view view = {{widths, widths >> 8, widths >> 16, widths >> 24},
                                    form & CLSAN_IN_LOCAL ? who.in_local.rank : who.in_global.rank,
                                    phase,
                                    slice};
    return clsan_add_access(&who, &view, race_shadow, form, how, offset, bytes, cell, select,
                            init_mask);
}

CLSAN_HOT uint clsan_choose(bool condition, uint one, uint other)
{
    return condition ? one : other;
}

#define CLSAN_SEEN(member) clsan_choose(is_local, who->in_local.member, who->in_global.member)

CLSAN_HOT ulong clsan_follow(__private const struct clsan_race_state *who, bool is_local,
                             ulong race_shadow, uint form, uint how, ulong offset, uint bytes,
                             uint cell, ulong select, ulong init_mask)
{
    const uint widths = CLSAN_SEEN(widths.site) | CLSAN_SEEN(widths.extra) << 8 |
                        CLSAN_SEEN(widths.rank) << 16 | CLSAN_SEEN(widths.slice) << 24;
    return clsan_follow_late(who->faults, who->race_shadow, widths, CLSAN_SEEN(phase),
                             CLSAN_SEEN(slice), who->copies, who->epoch, who->has_acquired,
                             race_shadow, form, how, offset, bytes, cell, select, init_mask);
}
#else
CLSAN_STATIC __attribute__((noinline)) ulong clsan_follow(
    __private const struct clsan_race_state *who, bool is_local, ulong race_shadow, uint form,
    uint how, ulong offset, uint bytes, uint cell, ulong select, ulong init_mask)
{
    return clsan_add_access(who, is_local ? &who->in_local : &who->in_global, race_shadow, form,
                            how, offset, bytes, cell, select, init_mask);
}
#endif

/* The same for up to 16 bytes of global memory. `shape` has `select` above `cell` and `bytes`. A
 * CPU's compiler takes far longer over a copy at each site than the call takes to run. */
#if CLSAN_ON_GPU
#define CLSAN_HOT_ON_GPU CLSAN_HOT
#else
#define CLSAN_HOT_ON_GPU CLSAN_STATIC __attribute__((noinline))
#endif
CLSAN_HOT_ON_GPU void clsan_follow_global(__private const struct clsan_race_state *who,
                                          ulong race_shadow, uint form, uint how, ulong offset,
                                          ulong shape)
{
    const uint bytes = shape & 255, shift = form & CLSAN_GRANULE;
    const ulong index = offset >> shift;
    if (bytes != 1u << shift || form & CLSAN_PACKED ||
        (index < race_shadow >> 32 &&
         !clsan_add_usual_access(who, who->race_shadow + (uint)race_shadow + index, how)))
        clsan_follow(who, false, race_shadow, form, how, offset, bytes, shape >> 8 & 255,
                     shape >> 32, 0);
}

CLSAN_HOT void clsan_pass_fence(__private struct clsan_view *view, bool is_whole_group)
{
    view->phase += is_whole_group;
    view->slice = is_whole_group ? 0 : view->slice + 1;
}

#define CLSAN_CHANGE_STATE(change) \
    (clsan_here->has_race_state ? (void)(clsan_here->race_state->change) : (void)0)
#else
#define CLSAN_CHANGE_STATE(change) ((void)0)
#endif

#define CLSAN_ACQUIRE CLSAN_CHANGE_STATE(has_acquired = 1)

CLSAN_HOT void clsan_fences(CLSAN_CONTEXT, uint fences, bool is_whole_group)
{
#if CLSAN_RACE_SHADOWS
    if (clsan_here->has_race_state) {
        if (fences & CLSAN_GLOBAL_FENCES)
            clsan_pass_fence(&clsan_here->race_state->in_global, is_whole_group);
        if (fences & CLSAN_GLOBAL_FENCES && CLSAN_RACE_SHADOWS & CLSAN_GLOBAL_REGIONS)
            clsan_stamp(clsan_here->race_state);
        if (fences & CLK_LOCAL_MEM_FENCE) {
            __private struct clsan_race_state *who = clsan_here->race_state;
            clsan_pass_fence(&who->in_local, is_whole_group);
            if (CLSAN_ON_GPU)
                clsan_here->set_objects = 0;
            clsan_here->sees_local_reads =
                clsan_here->slot >= 0 &&
                (who->in_local.phase < CLSAN_FIRST_PHASES ||
                 !((who->in_local.phase / 2 + who->turn) & who->turn_mask));
        }
        clsan_here->race_state->has_acquired |= CLSAN_SHARES_ACQUIRES && fences;
    }
#endif
}

/* The shadows of local memory are in global memory, so each barrier must fence that too. */
#define CLSAN_FENCES(fences, is_whole_group)           \
    (clsan_fences(clsan_here, fences, is_whole_group), \
     (fences) | (CLSAN_RACE_SHADOWS ? CLK_GLOBAL_MEM_FENCE : 0))
