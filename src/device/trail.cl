/* Finding races from the order that the program promises. See shadows.h for the trail. */
#define CLSAN_FAST_LANE (CLSAN_ON_GPU && CLSAN_TRAILS & CLSAN_LOCAL_TARGETS)

#if CLSAN_TRAILS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* A work-item's place and time, in global memory or in local. */
struct clsan_view {
    struct clsan_widths widths;
    uint rank, phase, slice;
};

/* All that the cold path needs to know of a work-item. On a CPU it lives in memory. */
struct clsan_watcher {
    __global struct clsan_report *report;
    volatile __global ulong *trail;
    ulong item, shape;
    struct clsan_view in_global, in_local;
    uint waits, epoch, group_size, sub_group_size;
    uint has_acquired; /* an atomic has told it something */
    uint first_rank;   /* of its group */
    uint turn, turn_mask;
};

struct clsan_trace {
    uint flags, site, extra, rank;
    ulong time;
};

#define CLSAN_ONES(count) ((1ul << (count)) - 1)

CLSAN_HOT void clsan_unpack(__private struct clsan_trace *trace, ulong word,
                            __private const struct clsan_widths *widths)
{
    trace->flags = (uint)word;
    word >>= CLSAN_FIELDS_SHIFT;
    trace->site = word & CLSAN_ONES(widths->site);
    word >>= widths->site;
    trace->extra = word & CLSAN_ONES(widths->extra);
    word >>= widths->extra;
    trace->rank = word & CLSAN_ONES(widths->rank);
    trace->time = word >> widths->rank;
}

CLSAN_HOT ulong clsan_pack(__private const struct clsan_trace *trace,
                           __private const struct clsan_widths *widths, uint epoch)
{
    const ulong fields =
        ((trace->time << widths->rank | trace->rank) << widths->extra |
         (trace->extra & CLSAN_ONES(widths->extra))) << widths->site | trace->site;
    return fields << CLSAN_FIELDS_SHIFT | epoch << CLSAN_EPOCH_SHIFT |
           (trace->flags & CLSAN_ONES(CLSAN_EPOCH_SHIFT));
}

/* Drivers cut a group into sub-groups straight through, or row by row. */
CLSAN_HOT bool clsan_share_sub_group(__private const struct clsan_watcher *who, uint one, uint other)
{
    const uint size = who->sub_group_size, row = who->shape & 0xffff;
    if (!size || one == other)
        return true;
    one %= who->group_size;
    other %= who->group_size;
    return one / size == other / size ||
           (one / row == other / row && one % row / size == other % row / size);
}

/* The record goes under the site that writes, whichever came first. */
CLSAN_HOT void clsan_record_race(__private const struct clsan_watcher *who,
                                 __private const struct clsan_trace *old,
                                 __private const struct clsan_trace *own, uint fault, uint object,
                                 ulong offset, ulong facts, bool keeps_extra)
{
    const uint kind = own->flags & CLSAN_KIND, old_kind = old->flags >> CLSAN_OF_SITE & CLSAN_KIND;
    const bool is_latest = (old_kind | kind) == CLSAN_KIND || fault == CLSAN_SEEDING;
    const bool is_known = is_latest || keeps_extra;
    const uint other = is_latest ? old->site : is_known ? old->extra : own->site;
    const bool both_write = is_latest && old_kind == kind;
    const bool is_own = fault == CLSAN_SEEDING || (both_write ? own->site <= other : kind == CLSAN_KIND ||
                        (kind == CLSAN_CHANGES && is_latest && old_kind != CLSAN_KIND));
    facts |= (is_own ? CLSAN_RACE_OWN_SITE : 0) | (is_known ? CLSAN_RACE_SITE_KNOWN : 0) |
             (is_latest && old->rank != own->rank ? CLSAN_RACE_RANK_KNOWN : 0);
    clsan_record_fault(who->report, who->item, is_own ? own->site : other, fault, object, offset,
                       facts | (ulong)(is_own ? other : own->site) << CLSAN_RACE_SITE_SHIFT | old->rank,
                       who->shape);
}

#define CLSAN_KIND_AT(flags, at) ((flags) >> (at) & CLSAN_KIND)

/* Adds an access to `old`, the trace of one granule. `own` is the trace that the access would leave
 * in an untouched one. A conflict leaves `old` as it was, unless both sides stored one value. */
CLSAN_HOT void clsan_merge(__private const struct clsan_watcher *who,
                           __private struct clsan_trace *old, __private const struct clsan_trace *own,
                           __private const struct clsan_widths *widths, uint how, uint in_local,
                           ulong time, uint object, ulong offset)
{
    const uint flags = old->flags, kind = how & CLSAN_KIND;
    const bool same_group = in_local || old->rank - who->first_rank < who->group_size;
    const bool is_flying = flags & CLSAN_IN_FLIGHT;
    const bool beside = is_flying || (how & CLSAN_ASYNC && who->group_size > 1);
    const bool same_phase =
        same_group && (is_flying ? old->time == who->waits
                                 : old->time >> widths->slice == time >> widths->slice);
    const bool same_slice = same_phase && (beside || old->time == time);
    const bool other_group = !same_group || flags & CLSAN_MANY_GROUPS;
    const bool other_sub_group =
        same_phase && (beside || flags & CLSAN_MANY_SUB_GROUPS ||
                       !clsan_share_sub_group(who, old->rank, own->rank));
    const bool other_item = same_slice && (flags & CLSAN_MANY_ITEMS || old->rank != own->rank);
    const uint far = other_group ? CLSAN_KIND_AT(flags, CLSAN_IN_LAUNCH) : 0;
    const uint unordered = far | (other_sub_group ? CLSAN_KIND_AT(flags, CLSAN_IN_PHASE) : 0) |
                           (other_item ? CLSAN_KIND_AT(flags, CLSAN_IN_SLICE) : 0);
    const bool is_store = own->flags & CLSAN_AGREED_IN_SLICE;
    const bool agrees = is_store && old->extra == own->extra;
    if (other_group || other_sub_group || other_item) {
        uint fault = 0;
        if ((unordered | kind) != CLSAN_KIND)
            fault = how & CLSAN_SEEDS && unordered == CLSAN_CHANGES ? CLSAN_SEEDING : 0;
        else if (agrees && flags & (other_group ? CLSAN_AGREED_IN_LAUNCH : CLSAN_AGREED_IN_SLICE))
            fault = CLSAN_SAME_VALUE;
        else
            fault = who->has_acquired ? CLSAN_HANDED_OVER : CLSAN_RACE;
        if (fault)
            clsan_record_race(who, old, own, fault, object, offset,
                              (same_group && !(flags & CLSAN_MANY_GROUPS) ? 0 : CLSAN_RACE_ACROSS_GROUPS) |
                                  (in_local ? CLSAN_RACE_IN_LOCAL : 0),
                              widths->extra >= widths->site);
        if (fault && fault != CLSAN_SAME_VALUE)
            return;
    }
    const uint site_kind = CLSAN_KIND_AT(flags, CLSAN_OF_SITE);
    const bool goes_on = same_slice || other_group;
    uint next = flags & (CLSAN_KIND << CLSAN_IN_LAUNCH | CLSAN_IS_SET);
    next |= (same_phase || other_group ? flags & CLSAN_KIND << CLSAN_IN_PHASE : 0) |
            (goes_on ? flags & CLSAN_KIND << CLSAN_IN_SLICE : 0);
    next |= own->flags & CLSAN_ONES(CLSAN_OF_SITE);
    next |= other_group ? CLSAN_MANY_GROUPS
                        : (other_item ? CLSAN_MANY_ITEMS : 0) | (other_sub_group ? CLSAN_MANY_SUB_GROUPS : 0);
    next |= agrees ? flags & CLSAN_AGREED_IN_LAUNCH : 0;
    next |= (goes_on ? agrees && flags & CLSAN_AGREED_IN_SLICE : is_store) ? CLSAN_AGREED_IN_SLICE : 0;
    if (goes_on && (site_kind | kind) == site_kind) {
        old->flags = next | (flags & (CLSAN_KIND << CLSAN_OF_SITE | CLSAN_IN_FLIGHT));
        return;
    }
    old->flags = next | (own->flags & (CLSAN_KIND << CLSAN_OF_SITE | CLSAN_IN_FLIGHT));
    old->extra = is_store ? own->extra : (site_kind | kind) != kind ? old->site : old->extra;
    old->site = own->site;
    old->rank = own->rank;
    old->time = own->time;
}

#define CLSAN_SITE_OF(how) ((how) >> CLSAN_HOW_BITS & (CLSAN_MOST_WATCHED - 1))
#define CLSAN_AGREED (CLSAN_AGREED_IN_SLICE | CLSAN_AGREED_IN_LAUNCH)
#define CLSAN_EPOCH_MASK ((CLSAN_EPOCHS - 1) << CLSAN_EPOCH_SHIFT)

/* Those of a granule that has had just this access. */
CLSAN_HOT uint clsan_flags_of(uint how)
{
    return (how & CLSAN_KIND) * 0x55 | (how & CLSAN_ASYNC ? CLSAN_IN_FLIGHT : 0) |
           ((how & (CLSAN_KIND | CLSAN_LOADS | CLSAN_ASYNC)) == CLSAN_KIND ? CLSAN_AGREED : 0);
}

/* Deals with the usual accesses to one granule of global memory, as clsan_add_access would: the first,
 * a work-item's next, and another of a kind that cannot conflict with itself. False if this is another. */
CLSAN_HOT bool clsan_glance(CLSAN_CONTEXT, volatile __global ulong *word, uint how)
{
    const ulong stamp = clsan_here->stamp;
    const uint kinds = (how & CLSAN_KIND) * 0x55, rank_bits = clsan_here->widths >> 16;
    const uint site_bits = clsan_here->widths & 255, owner = clsan_here->widths >> 8 & 255;
    if (how & (CLSAN_ASYNC | CLSAN_SEEDS) || !stamp)
        return false;
    for (ulong seen = *word, next, found;; seen = found) {
        const uint flags = (uint)seen & CLSAN_ONES(CLSAN_EPOCH_SHIFT);
        if ((seen ^ stamp) & CLSAN_EPOCH_MASK) {
            const ulong fields = ((ulong)(how >> 24) << site_bits | CLSAN_SITE_OF(how)) << CLSAN_FIELDS_SHIFT;
            next = stamp | (fields & CLSAN_ONES(owner)) | clsan_flags_of(how);
        } else if (!((seen ^ stamp) >> owner) && flags == ((flags & 0xff) | kinds)) {
            return true;
        } else if ((how & CLSAN_KIND) == CLSAN_KIND || (flags & ~CLSAN_MANY_ITEMS & ~CLSAN_MANY_GROUPS) != kinds) {
            return false;
        } else if (flags & CLSAN_MANY_GROUPS) {
            return true;
        } else {
            const bool same_group = (uint)(seen >> owner & CLSAN_ONES(rank_bits)) - clsan_here->first_rank < clsan_here->group_size;
            if (CLSAN_SUB_GROUP_SIZE || (same_group && (seen ^ stamp) >> owner >> rank_bits))
                return false;
            next = same_group ? seen | CLSAN_MANY_ITEMS : (seen & ~(ulong)CLSAN_MANY_ITEMS) | CLSAN_MANY_GROUPS;
        }
        if (next == seen || (found = atom_cmpxchg(word, seen, next)) == seen)
            return true;
    }
}

/* What the work-item's rank and time make of a word; 0 if they do not fit. */
CLSAN_HOT void clsan_stamp(CLSAN_CONTEXT, __private const struct clsan_watcher *who)
{
    __private const struct clsan_widths *widths = &who->in_global.widths;
    const uint owner = CLSAN_FIELDS_SHIFT + widths->site + widths->extra;
    const ulong time = (ulong)who->in_global.phase << widths->slice | who->in_global.slice;
    const bool fits = owner + widths->rank < 64 && !(time >> (64 - owner - widths->rank)) &&
                      !(who->in_global.slice >> widths->slice) && !((ulong)who->in_global.rank >> widths->rank);
    clsan_here->widths = widths->site | owner << 8 | widths->rank << 16;
    clsan_here->first_rank = who->first_rank;
    clsan_here->group_size = who->group_size;
    clsan_here->stamp = fits ? (time << widths->rank | who->in_global.rank) << owner | who->epoch << CLSAN_EPOCH_SHIFT : 0;
}

/* Makes an access of the cells in `select`, and gives those that were unset. `form` has the object's
 * number above the spot's flags, and `how` the digest of a stored value in its top byte. */
CLSAN_HOT ulong clsan_add_access(__private const struct clsan_watcher *who, __private const struct clsan_view *view,
                                 ulong trail, uint form, uint how, ulong offset, uint bytes,
                                 uint cell, ulong select, ulong mark)
{
    const uint shift = form & CLSAN_GRANULE, in_local = !!(form & CLSAN_IN_LOCAL);
    const uint kind = how & CLSAN_KIND, epoch = who->epoch;
    __private const struct clsan_widths *widths = &view->widths;
    const uint time_bits = 64 - CLSAN_FIELDS_SHIFT - widths->site - widths->extra - widths->rank;
    const ulong time = (ulong)view->phase << widths->slice | view->slice;
    const bool is_counted = !((time | who->waits) >> time_bits) && !(view->slice >> widths->slice) &&
                            !((ulong)view->rank >> widths->rank);
    struct clsan_trace own, trace;
    own.flags = clsan_flags_of(how);
    own.site = CLSAN_SITE_OF(how);
    own.extra = how >> 24 & CLSAN_ONES(widths->extra);
    own.rank = view->rank;
    own.time = how & CLSAN_ASYNC ? who->waits : time;
    if (!is_counted) {
        who->report->lost_count = 1;
        return 0;
    }
    const uint cell_shift = 31 - clz(cell);
    ulong unset = select;
    for (uint at = 0; at < bytes; at += 1u << shift) {
        const uint last = (at + (1u << shift) - 1) >> cell_shift;
        const ulong cells = select & CLSAN_ONES(last < CLSAN_MOST_CELLS ? last + 1 : CLSAN_MOST_CELLS) &
                            ~CLSAN_ONES(at >> cell_shift);
        const ulong index = (offset + at) >> shift;
        if (!cells || index >= trail >> 32)
            continue;
        volatile __global ulong *word = who->trail + (uint)trail + index;
        for (ulong seen = *word;;) {
            const bool is_current = (seen >> CLSAN_EPOCH_SHIFT & (CLSAN_EPOCHS - 1)) == epoch;
            ulong next = clsan_pack(&own, widths, epoch);
            if (is_current) {
                clsan_unpack(&trace, seen, widths);
                clsan_merge(who, &trace, &own, widths, how, in_local, time, form >> 8, offset + at);
                next = clsan_pack(&trace, widths, epoch);
            }
            if (in_local && kind & CLSAN_CHANGES)
                next = (mark & cells) == cells ? next & ~(ulong)CLSAN_IS_SET : next | CLSAN_IS_SET;
            const ulong found = next == seen ? seen : atom_cmpxchg(word, seen, next);
            if (found == seen) {
                unset &= is_current && seen & CLSAN_IS_SET ? ~cells : ~0ul;
                break;
            }
            seen = found;
        }
    }
    return in_local ? unset : 0;
}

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
    return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

CLSAN_HOT uint clsan_end_of(uint axis)
{
    const uint group = get_group_id(axis);
    return group == 0 ? 0 : group + 1 == (uint)get_num_groups(axis) ? 1u << axis : CLSAN_CORNERS;
}

/* One group of each run of 1 << `spread` has a slot. The others get ~0. Every work-item runs this. */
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
    return is_drawn ? run : plan->has_corners && corner < CLSAN_CORNERS ? (1u << plan->slot_bits) + corner : ~0u;
}

CLSAN_HOT void clsan_identify(__private struct clsan_watcher *who)
{
    const uint x = clsan_full_size(0), y = clsan_full_size(1), z = clsan_full_size(2);
    who->shape = x | y << 16 | (ulong)z << 32;
    who->group_size = x * y * z;
    who->sub_group_size = CLSAN_SUB_GROUP_SIZE;
    who->first_rank = clsan_group_number() * who->group_size;
    who->in_local.rank = (get_local_id(2) * y + get_local_id(1)) * x + get_local_id(0);
    who->in_global.rank = who->first_rank + who->in_local.rank;
}

CLSAN_HOT void clsan_begin_trails(CLSAN_CONTEXT, __private struct clsan_watcher *who,
                                  __global ulong *trail, __private const struct clsan_plan *plan)
{
    const uint slot = CLSAN_TRAILS & CLSAN_LOCAL_TARGETS ? clsan_slot(plan) : ~0u;
    clsan_here->watcher = who;
    clsan_here->trail = trail;
    clsan_here->stamp = clsan_here->widths = clsan_here->first_rank = clsan_here->group_size = 0;
    clsan_here->slot = slot == ~0u ? -1 : (long)slot * plan->slot_words;
    clsan_here->sees_local_reads = slot != ~0u;
    clsan_here->is_watched = slot != ~0u || (CLSAN_TRAILS & CLSAN_GLOBAL_TARGETS && plan->has_global_trails);
    if (!CLSAN_ASKS_LATE && !clsan_here->is_watched)
        return;
    clsan_identify(who);
    who->report = clsan_here->report;
    who->trail = trail;
    who->item = clsan_here->item;
    who->in_global.widths = plan->in_global;
    who->in_local.widths = plan->in_local;
    who->in_global.phase = who->in_local.phase = who->in_global.slice = who->in_local.slice = 0;
    who->waits = who->has_acquired = 0;
    who->epoch = plan->epoch;
    who->turn = slot + plan->seed;
    who->turn_mask = plan->turns - 1;
    if (CLSAN_TRAILS & CLSAN_GLOBAL_TARGETS && clsan_here->is_watched)
        clsan_stamp(clsan_here, who);
}

/* Makes constants of what holds for a group with no slot. See rewrite/emit/fast_lane.h. */
CLSAN_HOT void clsan_leave_sample(CLSAN_CONTEXT)
{
    clsan_here->slot = -1;
    clsan_here->sees_local_reads = 0;
    clsan_here->is_watched &= !!(CLSAN_TRAILS & CLSAN_GLOBAL_TARGETS);
}

#if CLSAN_ASKS_LATE
/* A watcher in memory would cost each work-item a hundred bytes of stores. So this is given only
 * what it cannot ask for. */
CLSAN_STATIC __attribute__((noinline)) ulong
clsan_follow_late(__global struct clsan_report *report, volatile __global ulong *words, uint widths,
                  uint phase, uint slice, uint waits, uint epoch, uint has_acquired, ulong trail, uint form,
                  uint how, ulong offset, uint bytes, uint cell, ulong select, ulong mark)
{
    struct clsan_watcher who;
    clsan_identify(&who);
    who.report = report;
    who.trail = words;
    who.item = 0;
    who.waits = waits;
    who.epoch = epoch;
    who.has_acquired = has_acquired;
    const struct clsan_view view = {{widths, widths >> 8, widths >> 16, widths >> 24},
                                    form & CLSAN_IN_LOCAL ? who.in_local.rank : who.in_global.rank, phase, slice};
    return clsan_add_access(&who, &view, trail, form, how, offset, bytes, cell, select, mark);
}

CLSAN_HOT uint clsan_choose(bool condition, uint one, uint other)
{
    return condition ? one : other;
}

#define CLSAN_SEEN(member) clsan_choose(is_local, who->in_local.member, who->in_global.member)

CLSAN_HOT ulong clsan_follow(__private const struct clsan_watcher *who, bool is_local, ulong trail, uint form,
                             uint how, ulong offset, uint bytes, uint cell, ulong select, ulong mark)
{
    const uint widths = CLSAN_SEEN(widths.site) | CLSAN_SEEN(widths.extra) << 8 |
                        CLSAN_SEEN(widths.rank) << 16 | CLSAN_SEEN(widths.slice) << 24;
    return clsan_follow_late(who->report, who->trail, widths, CLSAN_SEEN(phase), CLSAN_SEEN(slice), who->waits,
                             who->epoch, who->has_acquired, trail, form, how, offset, bytes, cell, select, mark);
}
#else
CLSAN_STATIC __attribute__((noinline)) ulong
clsan_follow(__private const struct clsan_watcher *who, bool is_local, ulong trail, uint form, uint how,
             ulong offset, uint bytes, uint cell, ulong select, ulong mark)
{
    return clsan_add_access(who, is_local ? &who->in_local : &who->in_global, trail, form, how, offset, bytes,
                            cell, select, mark);
}
#endif

CLSAN_HOT void clsan_pass_fence(__private struct clsan_view *view, bool is_whole_group)
{
    view->phase += is_whole_group;
    view->slice = is_whole_group ? 0 : view->slice + 1;
}

#define CLSAN_WATCHER(change) (clsan_here->is_watched ? (void)(clsan_here->watcher->change) : (void)0)
#else
#define CLSAN_WATCHER(change) ((void)0)
#endif

CLSAN_HOT void clsan_fences(CLSAN_CONTEXT, uint fences, bool is_whole_group)
{
#if CLSAN_TRAILS
    if (clsan_here->is_watched) {
        if (fences & CLK_GLOBAL_MEM_FENCE)
            clsan_pass_fence(&clsan_here->watcher->in_global, is_whole_group);
        if (fences & CLK_GLOBAL_MEM_FENCE && CLSAN_TRAILS & CLSAN_GLOBAL_TARGETS)
            clsan_stamp(clsan_here, clsan_here->watcher);
        if (fences & CLK_LOCAL_MEM_FENCE) {
            __private struct clsan_watcher *who = clsan_here->watcher;
            clsan_pass_fence(&who->in_local, is_whole_group);
            clsan_here->sees_local_reads =
                clsan_here->slot >= 0 &&
                (who->in_local.phase < CLSAN_FIRST_PHASES || !((who->in_local.phase / 2 + who->turn) & who->turn_mask));
        }
        clsan_here->watcher->has_acquired |= CLSAN_SHARES_ACQUIRES && fences;
    }
#endif
}

/* Waiting for a copy orders the group's accesses, and those to their shadows must follow suit. */
CLSAN_HOT void clsan_end_wait(CLSAN_CONTEXT)
{
#if CLSAN_TRAILS | CLSAN_BITMAPS
    CLSAN_WATCHER(waits++);
    clsan_fences(clsan_here, CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, true);
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#endif
}

/* The shadows of local memory are in global memory, so each barrier must fence that too. */
#define CLSAN_FENCES(fences, is_whole_group) \
    (clsan_fences(clsan_here, fences, is_whole_group), (fences) | (CLSAN_TRAILS ? CLK_GLOBAL_MEM_FENCE : 0))
