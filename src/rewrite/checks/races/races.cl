/* Finding races from the order that the program promises. See shadows.h for the race shadow. */

#if CLSAN_RACE_SHADOWS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* A bit for each event that runs, the last event, and that of the copy that is beginning. See
 * events.cl. */
#define CLSAN_COPIES(running, last, event) \
    ((running) | (ulong)min((uint)(last), 0xffffffu) << 16 | (ulong)(event) << 40)

CLSAN_HOT bool clsan_copy_runs(ulong copies, ulong event)
{
    return (copies >> 16 & 0xffffff) - event < CLSAN_EVENTS && copies >> event % CLSAN_EVENTS & 1;
}

/* A work-item's place and time, in global memory or in local. */
struct clsan_view {
    struct clsan_widths widths;
    uint rank, phase, slice;
};

/* All that the cold path needs to know of a work-item. On a CPU it lives in memory. */
struct clsan_race_state {
    __global struct clsan_fault_buffer *faults;
    volatile __global ulong *race_shadow;
    ulong item, shape;
    ulong copies; /* see CLSAN_COPIES */
    ulong stamp;  /* what its rank and time make of a word of global memory; 0 if they do not fit */
    struct clsan_view in_global, in_local;
    uint epoch, group_size, sub_group_size;
    uint has_acquired; /* an atomic has told it something */
    uint first_rank;   /* of its group */
    uint turn, turn_mask;
};

struct clsan_summary {
    uint flags, site, extra, rank;
    ulong time;
};

#define CLSAN_ONES(count) ((1ul << (count)) - 1)

CLSAN_HOT void clsan_unpack(__private struct clsan_summary *summary, ulong word,
                            __private const struct clsan_widths *widths)
{
    summary->flags = (uint)word;
    word >>= CLSAN_FIELDS_SHIFT;
    summary->site = word & CLSAN_ONES(widths->site);
    word >>= widths->site;
    summary->extra = word & CLSAN_ONES(widths->extra);
    word >>= widths->extra;
    summary->rank = word & CLSAN_ONES(widths->rank);
    summary->time = word >> widths->rank;
}

CLSAN_HOT ulong clsan_pack(__private const struct clsan_summary *summary,
                           __private const struct clsan_widths *widths, uint epoch)
{
    const ulong fields = ((summary->time << widths->rank | summary->rank) << widths->extra |
                          (summary->extra & CLSAN_ONES(widths->extra)))
                             << widths->site |
                         summary->site;
    return fields << CLSAN_FIELDS_SHIFT | epoch << CLSAN_EPOCH_SHIFT |
           (summary->flags & CLSAN_ONES(CLSAN_EPOCH_SHIFT));
}

/* Drivers cut a group into sub-groups straight through, or row by row. */
CLSAN_HOT bool clsan_share_sub_group(__private const struct clsan_race_state *who, uint one,
                                     uint other)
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
CLSAN_HOT void clsan_record_race(__private const struct clsan_race_state *who,
                                 __private const struct clsan_summary *old,
                                 __private const struct clsan_summary *own, uint fault, uint object,
                                 ulong offset, ulong facts, bool keeps_extra)
{
    const uint kind = own->flags & CLSAN_KIND, old_kind = old->flags >> CLSAN_OF_SITE & CLSAN_KIND;
    const bool is_latest = (old_kind | kind) == CLSAN_KIND || !((old_kind | kind) & CLSAN_PLAIN) || fault == CLSAN_SEEDING;
    const bool is_known = is_latest || keeps_extra;
    const uint other = is_latest ? old->site : is_known ? old->extra : own->site;
    const bool both_write = is_latest && old_kind == kind;
    const bool is_own = fault == CLSAN_SEEDING ||
                        (both_write ? own->site <= other
                                    : kind == CLSAN_KIND || (kind == CLSAN_CHANGES && is_latest &&
                                                             old_kind != CLSAN_KIND));
    facts |= (is_own ? CLSAN_RACE_OWN_SITE : 0) | (is_known ? CLSAN_RACE_SITE_KNOWN : 0) |
             (is_latest && old->rank != own->rank ? CLSAN_RACE_RANK_KNOWN : 0);
    clsan_record_fault(
        who->faults, who->item, CLSAN_FIRST_RACE_SITE + (is_own ? own->site : other), fault, object,
        offset, facts | (ulong)(is_own ? other : own->site) << CLSAN_RACE_SITE_SHIFT | old->rank,
        who->shape);
}

CLSAN_HOT uint clsan_race_for(__private const struct clsan_race_state *who, uint how)
{
    return who->has_acquired && how & CLSAN_AWAITS ? CLSAN_AFTER_ACQUIRE : CLSAN_RACE;
}

#define CLSAN_KIND_AT(flags, at) ((flags) >> (at) & CLSAN_KIND)

/* Adds an access to `old`, the summary of one granule. `own` is the summary that the access would
 * leave in an untouched one. A conflict leaves `old` as it was, unless both sides stored
 * one value. */
CLSAN_HOT void clsan_merge(__private const struct clsan_race_state *who,
                           __private struct clsan_summary *old,
                           __private const struct clsan_summary *own,
                           __private const struct clsan_widths *widths, uint how, uint in_local,
                           ulong time, uint object, ulong offset)
{
    const uint flags = old->flags, kind = how & CLSAN_KIND;
    const bool same_group = in_local || old->rank - who->first_rank < who->group_size;
    const bool is_in_flight = flags & CLSAN_IN_FLIGHT;
    const bool beside = is_in_flight || (how & CLSAN_ASYNC && who->group_size > 1);
    const bool same_phase =
        same_group && (is_in_flight ? clsan_copy_runs(who->copies, old->time)
                                    : old->time >> widths->slice == time >> widths->slice);
    const bool same_slice = same_phase && (beside || old->time == time);
    const bool other_group = !same_group || flags & CLSAN_MANY_GROUPS;
    const bool other_sub_group = same_phase && (beside || flags & CLSAN_MANY_SUB_GROUPS ||
                                                !clsan_share_sub_group(who, old->rank, own->rank));
    const bool other_item = same_slice && (flags & CLSAN_MANY_ITEMS || old->rank != own->rank);
    const uint far = other_group ? CLSAN_KIND_AT(flags, CLSAN_IN_LAUNCH) : 0;
    const uint unordered = far | (other_sub_group ? CLSAN_KIND_AT(flags, CLSAN_IN_PHASE) : 0) |
                           (other_item ? CLSAN_KIND_AT(flags, CLSAN_IN_SLICE) : 0);
    const bool is_store = own->flags & CLSAN_AGREED_IN_SLICE;
    const bool agrees = is_store && old->extra == own->extra;
    if (other_group || other_sub_group || other_item) {
        uint fault;
        if ((unordered | kind) != CLSAN_KIND &&
            !(other_group && (far | CLSAN_KIND_AT(own->flags, CLSAN_IN_LAUNCH)) == CLSAN_KIND))
            fault = how & CLSAN_SEEDS && unordered == CLSAN_CHANGES ? CLSAN_SEEDING : CLSAN_NO_RACE;
        else if (agrees && flags & (other_group ? CLSAN_AGREED_IN_LAUNCH : CLSAN_AGREED_IN_SLICE))
            fault = CLSAN_SAME_VALUE;
        else
            fault = clsan_race_for(who, how);
        if (fault != CLSAN_NO_RACE)
            clsan_record_race(
                who, old, own, fault, object, offset,
                (same_group && !(flags & CLSAN_MANY_GROUPS) ? 0 : CLSAN_RACE_ACROSS_GROUPS) |
                    (in_local ? CLSAN_RACE_IN_LOCAL : 0),
                widths->extra >= widths->site);
        if (fault != CLSAN_NO_RACE && fault != CLSAN_SAME_VALUE)
            return;
    }
    const uint site_kind = CLSAN_KIND_AT(flags, CLSAN_OF_SITE);
    const bool goes_on = same_slice || other_group;
    uint next = flags & (CLSAN_KIND << CLSAN_IN_LAUNCH | CLSAN_IS_SET);
    next |= (same_phase || other_group ? flags & CLSAN_KIND << CLSAN_IN_PHASE : 0) |
            (goes_on ? flags & CLSAN_KIND << CLSAN_IN_SLICE : 0);
    next |= own->flags & CLSAN_ONES(CLSAN_OF_SITE);
    next |= other_group ? CLSAN_MANY_GROUPS
                        : (other_item ? CLSAN_MANY_ITEMS : 0) |
                              (other_sub_group ? CLSAN_MANY_SUB_GROUPS : 0);
    next |= agrees ? flags & CLSAN_AGREED_IN_LAUNCH : 0;
    next |=
        (goes_on ? agrees && flags & CLSAN_AGREED_IN_SLICE : is_store) ? CLSAN_AGREED_IN_SLICE : 0;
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

#define CLSAN_SITE_OF(how) ((how) >> CLSAN_HOW_BITS & (CLSAN_MOST_RACE_SITES - 1))
#define CLSAN_AGREED (CLSAN_AGREED_IN_SLICE | CLSAN_AGREED_IN_LAUNCH)
#define CLSAN_EPOCH_MASK ((CLSAN_EPOCHS - 1) << CLSAN_EPOCH_SHIFT)

/* Those of a granule that has had just this access. */
CLSAN_HOT uint clsan_flags_of(uint how)
{
    return (how & CLSAN_KIND) * 0x55 | (how & CLSAN_ASYNC ? CLSAN_IN_FLIGHT : 0) |
           (how & CLSAN_NARROW ? CLSAN_PLAIN << CLSAN_IN_LAUNCH : 0) |
           ((how & (CLSAN_KIND | CLSAN_LOADS | CLSAN_ASYNC)) == CLSAN_KIND ? CLSAN_AGREED : 0);
}

/* Deals with the usual accesses to one granule of global memory, as clsan_add_access would, in one
 * load and at most one atomic unless another comes between: the first, a work-item's next, and
 * another of a kind that cannot conflict with itself. False if this is another. */
CLSAN_HOT bool clsan_add_usual_access(__private const struct clsan_race_state *who,
                                      volatile __global ulong *word, uint how)
{
    __private const struct clsan_widths *widths = &who->in_global.widths;
    const uint kinds = (how & CLSAN_KIND) * 0x55, extra = CLSAN_FIELDS_SHIFT + widths->site;
    const uint owner = extra + widths->extra;
    const ulong stamp = who->stamp, digest = (ulong)(how >> 24) << extra & CLSAN_ONES(owner);
    const ulong first =
        stamp | digest | (ulong)CLSAN_SITE_OF(how) << CLSAN_FIELDS_SHIFT | clsan_flags_of(how);
    if (how & (CLSAN_ASYNC | CLSAN_SEEDS | CLSAN_NARROW) || !stamp)
        return false;
    for (ulong seen = *word, next, found;; seen = found) {
        const uint flags = (uint)seen & CLSAN_ONES(CLSAN_EPOCH_SHIFT);
        const bool is_own = !((seen ^ stamp) >> owner);
        if ((seen ^ stamp) & CLSAN_EPOCH_MASK) {
            next = first;
        } else if (is_own && (flags & ~CLSAN_AGREED) == ((flags & 0xff) | kinds)) {
            const bool agrees = first & CLSAN_AGREED && !((seen ^ first) >> extra);
            next = agrees ? seen : seen & ~(ulong)CLSAN_AGREED;
        } else if ((how & CLSAN_KIND) == CLSAN_KIND) {
            if (!is_own || flags != CLSAN_PLAIN * 0x55)
                return false;
            next = first & ~(ulong)CLSAN_AGREED;
        } else if ((flags & ~CLSAN_MANY_ITEMS & ~CLSAN_MANY_GROUPS) != kinds) {
            return false;
        } else if (flags & CLSAN_MANY_GROUPS) {
            return true;
        } else {
            const bool same_group =
                (uint)(seen >> owner & CLSAN_ONES(widths->rank)) - who->first_rank < who->group_size;
            if (CLSAN_HAS_SUB_GROUPS || (same_group && (seen ^ stamp) >> owner >> widths->rank))
                return false;
            next = same_group ? seen | CLSAN_MANY_ITEMS
                              : (seen & ~(ulong)CLSAN_MANY_ITEMS) | CLSAN_MANY_GROUPS;
        }
        if (next == seen || (found = atom_cmpxchg(word, seen, next)) == seen)
            return true;
    }
}

CLSAN_HOT void clsan_stamp(__private struct clsan_race_state *who)
{
    __private const struct clsan_widths *widths = &who->in_global.widths;
    const uint owner = CLSAN_FIELDS_SHIFT + widths->site + widths->extra;
    const ulong time = (ulong)who->in_global.phase << widths->slice | who->in_global.slice;
    const bool fits = owner + widths->rank < 64 && !(time >> (64 - owner - widths->rank)) &&
                      !(who->in_global.slice >> widths->slice) &&
                      !((ulong)who->in_global.rank >> widths->rank);
    who->stamp = fits ? (time << widths->rank | who->in_global.rank) << owner |
                            who->epoch << CLSAN_EPOCH_SHIFT
                      : 0;
}

/* Adds a store to granule `index` of a packed shadow, which starts at `words`. */
CLSAN_HOT void clsan_add_packed_store(__private const struct clsan_race_state *who,
                                      volatile __global ulong *words, ulong index, uint how,
                                      uint object, ulong offset)
{
    volatile __global ulong *word = words + (index >> CLSAN_PACKING);
    const uint at = CLSAN_FIELDS_SHIFT + (index & CLSAN_ONES(CLSAN_PACKING)) * CLSAN_PACKED_CELL_BITS;
    const ulong empty = who->epoch << CLSAN_EPOCH_SHIFT, own = 256 | how >> 24;
    ulong earlier;
    for (ulong seen = *word, found;; seen = found) {
        const ulong cells = (seen ^ empty) & CLSAN_EPOCH_MASK ? empty : seen;
        if ((earlier = cells >> at & CLSAN_ONES(CLSAN_PACKED_CELL_BITS)))
            break;
        if ((found = atom_cmpxchg(word, seen, cells | own << at)) == seen)
            return;
    }
    clsan_record_fault(who->faults, who->item, CLSAN_FIRST_RACE_SITE + CLSAN_SITE_OF(how),
                       earlier == own ? CLSAN_SAME_VALUE : clsan_race_for(who, how), object, offset,
                       CLSAN_RACE_OWN_SITE | CLSAN_RACE_SITE_KNOWN | CLSAN_RACE_IN_ANY_GROUP |
                           (ulong)CLSAN_SITE_OF(how) << CLSAN_RACE_SITE_SHIFT,
                       who->shape);
}

/* A word of local memory also says what a store has left there. `init_mask` is 0 if that is set. */
CLSAN_HOT ulong clsan_with_init_flags(ulong word, ulong before, uint kind, ulong init_mask)
{
    const ulong both = CLSAN_IS_SET | CLSAN_IS_COMPUTED;
    const ulong stored =
        init_mask ? (init_mask & CLSAN_COMPUTED ? CLSAN_IS_COMPUTED : 0) : CLSAN_IS_SET;
    return (word & ~both) | (kind & CLSAN_CHANGES ? stored : before & both);
}

/* Adds 1 or -1 to the word that counts an object's set granules. */
CLSAN_HOT void clsan_count_set(volatile __global ulong *word, uint epoch, long change)
{
    const ulong none = epoch << CLSAN_EPOCH_SHIFT;
    for (ulong seen = *word; (seen ^ none) & CLSAN_EPOCH_MASK;)
        seen = atom_cmpxchg(word, seen, none);
    atom_add(word, (ulong)change << CLSAN_FIELDS_SHIFT);
}

/* In place of an init mask: no granule of the object is unset. */
#define CLSAN_ALL_SET (CLSAN_ON_GPU ? 1ul << CLSAN_MOST_CELLS : 0)

/* Makes an access of the cells in `select`, and gives those that were unset. `form` has the
 * object's number above the layout's flags, and `how` the digest of a stored value in its
 * top byte. */
CLSAN_HOT ulong clsan_add_access(__private const struct clsan_race_state *who,
                                 __private const struct clsan_view *view, ulong race_shadow,
                                 uint form, uint how, ulong offset, uint bytes, uint cell,
                                 ulong select, ulong init_mask)
{
    const uint shift = form & CLSAN_GRANULE, in_local = !!(form & CLSAN_IN_LOCAL);
    const uint kind = how & CLSAN_KIND, epoch = who->epoch;
    const bool counts = CLSAN_RACE_SHADOWS & CLSAN_LOCAL_REGIONS && form & CLSAN_UNTIL_SET;
    volatile __global ulong *words = who->race_shadow + (uint)race_shadow;
    const ulong granules = race_shadow >> 32;
    if (counts && !(init_mask & select) &&
        words[granules] == (granules << CLSAN_FIELDS_SHIFT | epoch << CLSAN_EPOCH_SHIFT))
        return CLSAN_ALL_SET;
    __private const struct clsan_widths *widths = &view->widths;
    const uint time_bits = 64 - CLSAN_FIELDS_SHIFT - widths->site - widths->extra - widths->rank;
    const ulong time = (ulong)view->phase << widths->slice | view->slice;
    const bool is_counted = !(time >> time_bits) && !((who->copies >> 16 & 0xffffff) >> min(time_bits, 23u)) &&
                            !(view->slice >> widths->slice) && !((ulong)view->rank >> widths->rank);
    struct clsan_summary own, summary;
    own.flags = clsan_flags_of(how);
    own.site = CLSAN_SITE_OF(how);
    own.extra = how >> 24 & CLSAN_ONES(widths->extra);
    own.rank = view->rank;
    own.time = how & CLSAN_ASYNC ? who->copies >> 40 : time;
    if (!is_counted) {
        who->faults->lost_count = 1;
        return 0;
    }
    const uint cell_shift = 31 - clz(cell);
    ulong unset = select;
    bool is_computed = false;
    if (in_local && init_mask & select && init_mask & CLSAN_COMPUTED)
        who->faults->origin = init_mask >> CLSAN_MOST_CELLS;
    for (uint at = 0; at < bytes; at += 1u << shift) {
        const uint last = (at + (1u << shift) - 1) >> cell_shift;
        const ulong cells = select &
                            CLSAN_ONES(last < CLSAN_MOST_CELLS ? last + 1 : CLSAN_MOST_CELLS) &
                            ~CLSAN_ONES(at >> cell_shift);
        const ulong index = (offset + at) >> shift;
        if (!cells || index >= granules)
            continue;
        volatile __global ulong *word = words + index;
        if (form & CLSAN_PACKED) {
            clsan_add_packed_store(who, words, index, how, form >> 8, offset + at);
            continue;
        }
        for (ulong seen = *word;;) {
            const bool is_current = (seen >> CLSAN_EPOCH_SHIFT & (CLSAN_EPOCHS - 1)) == epoch;
            ulong next = clsan_pack(&own, widths, epoch);
            if (is_current) {
                clsan_unpack(&summary, seen, widths);
                clsan_merge(who, &summary, &own, widths, how, in_local, time, form >> 8,
                            offset + at);
                next = clsan_pack(&summary, widths, epoch);
            }
            if (in_local)
                next = clsan_with_init_flags(next, is_current ? seen : 0, kind,
                                             (init_mask & cells) == cells ? init_mask : 0);
            const ulong found = next == seen ? seen : atom_cmpxchg(word, seen, next);
            if (found == seen) {
                const bool was_set = is_current && seen & CLSAN_IS_SET;
                if (counts && was_set != !!(next & CLSAN_IS_SET))
                    clsan_count_set(words + granules, epoch, was_set ? -1 : 1);
                unset &= was_set ? ~cells : ~0ul;
                is_computed |= is_current && seen & CLSAN_IS_COMPUTED;
                break;
            }
            seen = found;
        }
    }
    if (!in_local)
        return 0;
    return unset && is_computed ? unset | (ulong)who->faults->origin << CLSAN_MOST_CELLS : unset;
}
#endif

/* Values that differ in one byte differ in their digests. The rotation keeps a difference in the
 * high bits of several lanes from cancelling. */
#define CLSAN_DIGEST(name, qualifier)                                                      \
    CLSAN_HOT uint name(qualifier __private const uchar *value, uint bytes, ulong members) \
    {                                                                                      \
        uchar digest = 0;                                                                  \
        for (uint i = 0; i < bytes; i++)                                                   \
            digest = members >> (i & 63) & 1 ? (digest << 3 | digest >> 5) * 37 + value[i] : digest;            \
        return digest;                                                                     \
    }

CLSAN_DIGEST(clsan_digest, )
/* A struct may have unset members, of which the compiler must not draw conclusions. */
CLSAN_DIGEST(clsan_digest_struct, volatile)
