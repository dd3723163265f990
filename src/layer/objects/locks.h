/* The layer's locks, and the order in which a thread may take them.
 *
 * A thread that holds one of these takes only those further down. All but the last are held
 * across calls of the driver, which may call the program back; so those that a callback can come
 * back to are recursive, or are only tried.
 *
 *   lock          entry.c                 the first clInitLayer
 *   sending       timing/spans.c          reading commands' times; only tried
 *   kernel->lock  objects/kernel.h        its arguments and its plans; recursive
 *   collecting    launch/in_flight.c      collecting launches; tried, with a time limit
 *   twin->lock    twins/twin.h            its variants
 *   program->lock objects/program.h       its builds, and their twins
 *   fetching      launch/batches.c        closing the open batches; recursive
 *   contents_lock suspect/contents.c      the classes of number that buffers hold
 *   init_lock     shadows/init_state.c    all that is known of unset bytes; recursive
 *   race_lock     shadows/race_buffers.c  the buffers of race shadows; recursive
 *   pinned_lock   launch/pinned.c         the pools of pinned memory; recursive
 *   lock          hazards/order.c         the order of commands, and the bytes that they use
 *
 * The rest are *leaves*: their holder takes no other lock and does not call the driver. They are
 * the three below, and one each in objects/mappings.c, api/history.c, record/capture.c,
 * tracing/reruns.c, plan/proofs.c, shadows/schedule.c, python/frames.c, python/origins.c,
 * tracking/forwarders.c and portability/submission.h. */
#pragma once
#include "os/thread.h"

/* Of the live objects and SVM allocations. */
extern struct os_lock objects_lock;

/* Of the lists in launch/: launches in flight, and open and spare batches. */
extern struct os_lock launch_lists_lock;

/* Of the tables and the list of spans in timing/. */
extern struct os_lock timing_lock;
