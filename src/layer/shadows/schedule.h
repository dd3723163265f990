/* Which of a kernel's launches are watched for races, and what an earlier launch has proved.
 *
 * A launch's *pattern* is the accesses that each of its work-items makes. Where that is *fixed* by
 * the range and the arguments, one clean launch proves all with the same keys. Of the rest a sample
 * is watched: small launches, some that are new, and one in 13. A launch is watched at all
 * addresses or at none, so no race can dodge by moving. */
#pragma once
#include "layer/plan/pattern.h"

/* The checks that a launch may do without. */
enum { CHECK_BOUNDS = 1, CHECK_GLOBAL_RACES = 2, CHECK_LOCAL_SHADOWS = 4 };

/* What a launch has, if it leaves out nothing. */
struct full_checks {
    unsigned checks;
    bool finds_unset_local; /* its shadows of local memory do that too */
    bool has_bitmaps;       /* unset values may pass between those and buffers */
};

struct turn {
    unsigned omitted;  /* checks */
    bool is_left_out;  /* of the sample: some of those are not proved needless */
    bool is_chosen;    /* for the sample */
    bool awaits_proof; /* of its bounds, by a launch that may still be running */
    bool may_build;    /* a variant with no more than it needs is worth its compilation */

    /* The rest is for schedule.c. */
    unsigned checks;
    enum likeness news; /* the first key that is new, if it was chosen for that; or LIKENESSES */
    struct launch_keys keys;
    uint64_t scope;
};

/* Whether it could do with fewer checks than others like it. This does not depend on how soon those
 * end, so that a later run builds the same variants. */
static inline bool is_lean(const struct turn *turn)
{
    return turn->omitted || turn->awaits_proof;
}

/* Changes nothing, so a launch may be planned again. The caller has the kernel's lock. */
struct turn turn_for(const struct plan *plan, struct full_checks full, uint64_t scope);

/* Once the driver has taken a launch that has all the checks which its turn gave it. */
void note_turn(const struct plan *plan, const struct turn *turn);

/* Once it has ended, with no fault and nothing unchecked. */
void note_clean_turn(const struct plan *plan, const struct turn *turn, bool has_all_groups);
