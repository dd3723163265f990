/* What the layer tells the command about time.
 *
 * An activity is one call's commands, with one range; or, if it "is_mixed", all of that name, once
 * half of the numbers are used up. It is described once, as
 *
 *   {"activity": its number, "class", "name", "stack", "is_mixed"}
 *
 * A build also has "program", the same text for the same source and options. A launch has
 *
 *   "global", "local"   arrays; "local" is missing if the driver chooses
 *   "on"                the device: {name, identity, units, is_cpu}
 *   "multiple", "largest_group"   of the kernel's work-group sizes
 *   "arguments"         at the first launch: [{bytes: a buffer's size}, {value} or {}]
 *   "sources"           the key, in the store's SOURCES_CATEGORY, of the fields `macros` and
 * `units`
 *
 * A launch's native time is how long the original took, on copies of the first launch's buffers. */
#pragma once
#include <stdint.h>

#define SOURCES_CATEGORY "sources"

enum { MOST_ACTIVITIES = 1 << 16 };

enum activity_class {
    CLASS_KERNEL,
    CLASS_TRANSFER, /* between the host and the device */
    CLASS_COPY,     /* within the device */
    CLASS_BUILD,    /* this and those below are timed on the host */
    CLASS_ALLOCATION,
    CLASS_RELEASE,
    CLASSES
};

/* A command or call that has ended. Times are in nanoseconds. */
struct time_span {
    int64_t activity;
    int64_t track;         /* stands for the queue, or for the host's thread */
    int64_t called;        /* by os_nanoseconds */
    int64_t queued, start; /* on the track's own clock */
    int64_t length, bytes, flags;
};

enum {
    SPAN_WITH_CHECKS = 1, /* a twin ran */
    SPAN_LIKE_FIRST = 2   /* its scalar arguments are those of the activity's first launch */
};
