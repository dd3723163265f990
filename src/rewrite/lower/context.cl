/* A work-item's context, and how it records a fault.
 *
 * The hot functions are always inlined, so that contexts and provenances stay in registers. The
 * cold ones never are, and take only values, for the same reason. On a CPU they call no work-item
 * function, because its driver inlines whatever does. */

#if __OPENCL_C_VERSION__ >= 120
#define CLSAN_STATIC static
#else
#define CLSAN_STATIC
#endif
#define CLSAN_HOT CLSAN_STATIC __attribute__((always_inline))
#define CLSAN_COLD CLSAN_STATIC __attribute__((noinline, cold))
#define CLSAN_LIKELY(condition) __builtin_expect(!!(condition), 1)

#if __OPENCL_C_VERSION__ >= 110
#define CLSAN_ATOMIC(name) atomic_##name
#else
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
#define CLSAN_ATOMIC(name) atom_##name
#endif

/* The host defines CLSAN_RACE_SHADOWS and CLSAN_INIT_SHADOWS as the regions that need those
 * shadows. */
#define CLSAN_BUFFER_INIT_SHADOWS (CLSAN_INIT_SHADOWS & CLSAN_BUFFER_REGIONS)
#define CLSAN_ESCAPES (CLSAN_INIT_SHADOWS >> CLSAN_REGION_ESCAPED & 1)

#define CLSAN_EVENTS 16u

/* The object that a pointer came from. For an image or a sampler, `size` holds its bits. */
struct clsan_provenance {
    ulong base, size;
    uint object, flags;
    uint skew; /* the low bits of `base`, less those that its type's alignment makes zero */
#if CLSAN_RACE_SHADOWS | CLSAN_BUFFER_INIT_SHADOWS | CLSAN_ESCAPES
    ulong start; /* the address that offsets into its shadows count from */
    ulong race_shadow, first;
    uint form;
    __global uint *init_shadow;
    __private uint *own;
#endif
};

/* An object that a pointer of lost provenance may point into. */
struct clsan_known {
    struct clsan_provenance provenance;
    uint space;
};

struct clsan_context {
    __global struct clsan_fault_buffer *faults;
    ulong item;
    ulong inside; /* the last faulty access's verdict */
    __private struct clsan_known *known;

    __private const struct clsan_shadow_layout *layouts;
    __private struct clsan_race_state *race_state;
    long slot;             /* the first word of the group's race shadows of local memory, or -1 */
    uint has_race_state;   /* whether the race state is kept up */
    uint sees_local_reads; /* in this phase */
    ulong set_objects;     /* on a GPU, the local ones that are known to be all set in this phase */
    uint spoilt;           /* the lanes that the last division of vectors has left undefined */
    ulong init_mask;       /* of the value that a function has just returned */

    uint last_event, running[CLSAN_COPY_SITES]; /* see events.cl */

    ulong began; /* when it first looked at the clock, or 0 */
    volatile __local uint *votes;
    uint turn;
    uint is_guest, branch; /* in the function that it enters; and the site that made it one */
    __private void *tracer; /* see trace.cl */
};

#define CLSAN_CONTEXT __private struct clsan_context *clsan_here
#define CLSAN_PROVENANCE __private const struct clsan_provenance *

#define CLSAN_ITEM                                                                            \
    (((ulong)get_global_size(1) * get_global_id(2) + get_global_id(1)) * get_global_size(0) + \
     get_global_id(0))

CLSAN_HOT size_t clsan_items_in_group(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

CLSAN_HOT size_t clsan_place_in_group(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0);
}

#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
#define CLSAN_ON_GPU 1
#define CLSAN_INLINE_ON_GPU always_inline
#else
#define CLSAN_ON_GPU 0
#define CLSAN_INLINE_ON_GPU unused
#endif

/* A GPU asks for the work-item's number only at a fault: it is better off with the
 * two registers. */
CLSAN_HOT void clsan_begin(CLSAN_CONTEXT, __global uchar *faults)
{
    clsan_here->faults = (__global struct clsan_fault_buffer *)faults;
    clsan_here->began = 0;
    clsan_here->item = CLSAN_ON_GPU ? 0 : CLSAN_ITEM;
}

CLSAN_HOT __global struct clsan_record *clsan_records(__global struct clsan_fault_buffer *faults)
{
    return (__global struct clsan_record *)(faults + 1);
}

/* A reservoir: fault n takes a place with the chance that keeps all n equally likely. */
CLSAN_HOT void clsan_keep_sample(__global struct clsan_fault_buffer *faults, uint record,
                                 uint earlier, ulong item, ulong where)
{
    __global struct clsan_range *ranges =
        (__global struct clsan_range *)(clsan_records(faults) + faults->capacity);
    __global struct clsan_sample *samples =
        (__global struct clsan_sample *)(ranges + faults->ranges);
    const uint place = earlier < faults->samples
                           ? earlier
                           : (uint)((ulong)(earlier * 0x9e3779b9u) * earlier >> 32);
    if (place < faults->samples) {
        samples[record * faults->samples + place].item = item;
        samples[record * faults->samples + place].where = where;
    }
}

CLSAN_HOT void clsan_add_faults(__global struct clsan_fault_buffer *faults, uint times, ulong item,
                                uint site, uint fault, uint object, ulong where, ulong extent,
                                ulong base)
{
    const uint key = 1 + (site << CLSAN_FAULT_BITS | fault), capacity = faults->capacity;
    CLSAN_ON_FAULT(faults, CLSAN_ON_GPU ? CLSAN_ITEM : item, site, fault, where);
    for (uint step = 0; step < capacity; step++) {
        volatile __global struct clsan_record *record =
            clsan_records(faults) + ((site + fault * 7 + step) & (capacity - 1));
        uint holder = record->key;
        if (holder == 0)
            holder = CLSAN_ATOMIC(cmpxchg)(&record->key, 0u, key);
        if (holder == 0) {
            record->object = object;
            record->item = CLSAN_ON_GPU ? CLSAN_ITEM : item;
            record->where = where;
            record->extent = extent;
            record->base = base;
        } else if (holder != key) {
            continue;
        }
        const uint earlier = CLSAN_ATOMIC(add)(&record->count, times);
        if (earlier + times < earlier)
            CLSAN_ATOMIC(inc)(&record->count_high);
        /* Each place that the count has passed must be filled. */
        for (uint i = 0; i < times && (i ? earlier + i : 0) < faults->samples; i++)
            clsan_keep_sample(faults, record - clsan_records(faults), earlier + i,
                              CLSAN_ON_GPU ? CLSAN_ITEM : item, where);
        return;
    }
    faults->overflowed = 1;
}

CLSAN_COLD void clsan_record_fault(__global struct clsan_fault_buffer *faults, ulong item,
                                   uint site, uint fault, uint object, ulong where, ulong extent,
                                   ulong base)
{
    clsan_add_faults(faults, 1, item, site, fault, object, where, extent, base);
}

CLSAN_HOT void clsan_fault_with(CLSAN_CONTEXT, uint site, uint fault, uint object, ulong where,
                                ulong extent, ulong base)
{
    clsan_record_fault(clsan_here->faults, clsan_here->item, site, fault, object, where, extent,
                       base);
}

CLSAN_HOT void clsan_fault(CLSAN_CONTEXT, uint site, uint fault, uint object, ulong where,
                           ulong extent)
{
    clsan_fault_with(clsan_here, site, fault, object, where, extent, 0);
}
