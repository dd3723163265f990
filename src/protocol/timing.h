/* What the layer tells the command about time. The messages are:
 *
 *   {"activity": number, "class", "name", "stack", ...}
 *       says once what the spans of that number are: one call's commands, with one range;
 *       or, if it "is_mixed", all of that name, once half of the numbers are used up.
 *       A build has "program", the same text for the same source and options. A launch has
 *         "global", "local"   arrays; "local" is missing if the driver chooses
 *         "on"                the device: {name, identity, units, is_cpu}
 *         "multiple", "largest_group"   of the kernel's work-group sizes
 *         "arguments"         at the first launch: [{bytes: a buffer's size}, {value} or {}]
 *         "recipe"            the key, on RECIPE_SHELF, of the fields `macros` and `units`
 *   {"rehearsed": number, "ns"}
 *       how long the original took, on copies of the first launch's buffers
 *   {"spans": [...], "process"}
 *       SPAN_WORDS numbers for each command that has ended */
#pragma once

#define RECIPE_SHELF "recipe"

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

enum {
    SPAN_ACTIVITY,
    SPAN_LANE,   /* stands for the queue, or for the host's thread */
    SPAN_CALLED, /* in nanoseconds, on the host's monotonic clock */
    SPAN_QUEUED, /* this and the next on the lane's own clock */
    SPAN_START,
    SPAN_LENGTH,
    SPAN_BYTES,
    SPAN_FLAGS,
    SPAN_WORDS
};

enum {
    SPAN_WITH_CHECKS = 1, /* a twin ran */
    SPAN_LIKE_FIRST = 2   /* its scalar arguments are those of the activity's first launch */
};
