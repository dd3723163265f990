/* The passes that turn a lowered program into its twin.
 *
 * A pass puts its code around what is there, so the later a pass runs, the sooner its code does. */
#pragma once
#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/lower/twin.h"

/* Hazards on the host need to know what each launch touches. */
#define WITH_SHADOWS (GROUP_RACE | GROUP_UNINIT | GROUP_HAZARD)

/* A pass that keeps the kernel alive, or tells what is not checked, runs whatever is
 * switched on. */
#define ALWAYS 0

/* Each pass in order, with the groups that need it. Those that check an operation's values come
 * before check_bounds, so that a faulty access gives one finding; check_division comes after it,
 * since what is done in the access's place must not trap either. */
// clang-format off
#define PASSES(PASS)                                         \
    PASS(check_images,       ALWAYS)                         \
    PASS(check_nan,          GROUP_NAN)                      \
    PASS(add_shadows,        WITH_SHADOWS)                   \
    PASS(check_races,        WITH_SHADOWS)                   \
    PASS(follow_fences,      WITH_SHADOWS)                   \
    PASS(check_unset,        GROUP_UNINIT)                   \
    PASS(check_bounds,       ALWAYS)                         \
    PASS(check_division,     ALWAYS)                         \
    PASS(note_opaque,        ALWAYS)                         \
    PASS(keep_contraction,   ALWAYS)                         \
    PASS(stop_loops,         REWRITE_STOPPABLE)              \
    PASS(check_barriers,     GROUP_SYNC | REWRITE_STOPPABLE) \
    PASS(count_finished,     GROUP_SYNC)                     \
    PASS(add_unsampled_path, GROUP_RACE | GROUP_UNINIT)
// clang-format on

#define DECLARE_PASS(name, groups) void name(struct twin *twin);
PASSES(DECLARE_PASS)

/* Runs those that the program's checks need. */
void run_passes(struct twin *twin);
