/* The shadow memory that the host lays out for a launch. This file is both C and OpenCL C.
 *
 * Races are found with a *race shadow*: a 64-bit word for each granule of an object, which sums up
 * the accesses to it in this launch. Unset bytes of a buffer are in an init shadow of its own. */
#pragma once
#include "device/integers.h"

/* What a pointer may point into is a set of 64 *regions*. The last argument and the last variable
 * stand for all further ones. */
#define CLSAN_REGION_LAST_ARGUMENT 47
#define CLSAN_REGION_FIRST_VARIABLE 48 /* in local or global memory */
#define CLSAN_REGION_LAST_VARIABLE 60
#define CLSAN_REGION_SVM 61     /* an allocation that is no argument */
#define CLSAN_REGION_ESCAPED 62 /* a private variable whose address is taken */
#define CLSAN_REGION_PRIVATE 63 /* any other */
#define CLSAN_REGIONS 64
#define CLSAN_PRIVATE_REGIONS ((clsan_u64)3 << CLSAN_REGION_ESCAPED)

/* An *init mask* goes with a value: a bit for each of its cells that is unset. A cell is a lane, or
 * the smallest member of a struct. Above those is one origin for them all: the site that read them,
 * whether they have been computed with and not only copied, and the object that they came from. */
#define CLSAN_MOST_CELLS 32
#define CLSAN_CELLS (((clsan_u64)1 << CLSAN_MOST_CELLS) - 1)
#define CLSAN_MOST_ORIGINS 0x7fffu
#define CLSAN_COMPUTED ((clsan_u64)1 << 47)
#define CLSAN_SOURCE_SHIFT 48

/* How a site touches memory. Two kinds conflict where together they have both of the low bits, so
 * an atomic load has neither. The site's number among those that touch shared memory is above. */
#define CLSAN_CHANGES 1u
#define CLSAN_PLAIN 2u
#define CLSAN_KIND 3u
#define CLSAN_LOADS 4u
#define CLSAN_SEEDS 8u   /* a plain read before a compare-and-swap loop, made as an atomic load */
#define CLSAN_ASYNC 16u  /* by a copy that runs beside the work-items */
#define CLSAN_NARROW 32u /* by an atomic that is a plain access to other groups */
#define CLSAN_AWAITS 64u /* it may come after a hand-off */
#define CLSAN_HOW_BITS 7
#define CLSAN_MOST_RACE_SITES (1u << 17)
#define CLSAN_AWAITED 128u /* only in a site's `detail`: a hand-off may come after it */

/* A race shadow word has these flags, then the number of its launch, and then four fields whose
 * widths the host chooses: site, extra, rank and time. Time is in *phases*, which barriers end, and
 * in *slices* of those, which sub-group barriers end. `extra` holds a digest of the value while all
 * accesses have stored the same one, and else an earlier site that did what `site` did not. */
#define CLSAN_IN_SLICE 0 /* four kinds, of two bits each */
#define CLSAN_IN_PHASE 2
#define CLSAN_IN_LAUNCH 4
#define CLSAN_OF_SITE 6
#define CLSAN_MANY_ITEMS (1u << 8)       /* in the slice */
#define CLSAN_MANY_SUB_GROUPS (1u << 9)  /* in the phase */
#define CLSAN_MANY_GROUPS (1u << 10)     /* in the launch */
#define CLSAN_AGREED_IN_SLICE (1u << 11) /* on one value */
#define CLSAN_AGREED_IN_LAUNCH (1u << 12)
#define CLSAN_IS_COMPUTED CLSAN_AGREED_IN_LAUNCH /* from an unset value, in local memory */
#define CLSAN_IS_SET (1u << 13)                  /* local memory has no init shadow */
#define CLSAN_IN_FLIGHT (1u << 14)               /* then `time` is the number of the copy's event */
#define CLSAN_EPOCH_SHIFT 15
#define CLSAN_EPOCHS 64u
#define CLSAN_FIELDS_SHIFT 21

struct clsan_widths {
    clsan_u8 site, extra, rank, slice;
};

/* Where one object's shadows are. */
struct clsan_shadow_layout {
    /* Its count of granules, above its first word. That of local memory counts in a slot. */
    clsan_u64 race_shadow;
    clsan_u64 first; /* the offset that the race shadow starts at */
    clsan_u64 form;  /* the flags below, above the object's offset in the whole of its memory */
};

#define CLSAN_FORM_SHIFT 56
#define CLSAN_GRANULE 7u /* its logarithm */
#define CLSAN_LARGEST_GRANULE 4u
#define CLSAN_HAS_RACE_SHADOW 8u
#define CLSAN_IN_LOCAL 16u

/* Where all accesses are plain stores, and no work-item makes two, a second store to a granule is
 * a race whoever makes it. A *packed* word then serves four granules. Above its launch's number it
 * has a cell for each: a bit that says that it was stored to, above the digest of the value. */
#define CLSAN_PACKED 32u
#define CLSAN_PACKING 2u /* the logarithm of four */
#define CLSAN_PACKED_CELL_BITS 9

/* A launch that is not watched for races needs the shadow of a local object only while a granule of
 * that is unset. One more word then follows the granules', and counts the set ones in its fields.
 */
#define CLSAN_UNTIL_SET 64u

/* Local memory has a race shadow in 1 << `slot_bits` groups, spread over the range by `seed`, and
 * in those at its corners. The corners' slots come last. */
#define CLSAN_CORNERS 8u
#define CLSAN_NO_SAMPLE 255u

/* One sampled group would hold up a GPU's whole launch. So after this many phases the groups of a
 * sample take turns: each has its reads checked in one pair of phases of every `turns`. */
#define CLSAN_FIRST_PHASES 8u

/* A layout follows for each variable in shared memory, and then for each argument that has
 * a word. */
struct clsan_plan {
    struct clsan_widths in_global, in_local;
    clsan_u32 slot_words, seed;
    clsan_u8 slot_bits, has_corners, epoch, has_global_race_shadows;
    clsan_u32 turns; /* a power of two */
};

/* The faults of a race. A record's `where` is the offset from where the race shadow starts. */
#define CLSAN_RACE 0u
#define CLSAN_SAME_VALUE 1u
#define CLSAN_SEEDING 2u
#define CLSAN_AFTER_ACQUIRE 3u
#define CLSAN_NO_RACE 4u

/* The `extent` of a race's record: the other work-item's rank, the site that is not the record's
 * own, and flags. A rank counts the work-items group by group, or in its group for local memory.
 * `base` holds the three local sizes, in 16 bits each. */
#define CLSAN_RACE_SITE_SHIFT 32
#define CLSAN_RACE_OWN_SITE ((clsan_u64)1 << 56) /* the record's work-item is at its site */
#define CLSAN_RACE_RANK_KNOWN ((clsan_u64)1 << 57)
#define CLSAN_RACE_SITE_KNOWN ((clsan_u64)1 << 58)
#define CLSAN_RACE_ACROSS_GROUPS ((clsan_u64)1 << 59)
#define CLSAN_RACE_IN_LOCAL ((clsan_u64)1 << 60)
#define CLSAN_RACE_IN_ANY_GROUP ((clsan_u64)1 << 61) /* the other's is not known */
