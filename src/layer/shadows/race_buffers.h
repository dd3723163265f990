/* The buffers that hold race shadows. A launch's words have its epoch, so a buffer is cleared only
 * when the epochs run out, and the launches of an in-order queue share one. */
#pragma once
#include "layer/objects/devices.h"

struct race_buffer {
    cl_mem handle;
    size_t words;
    struct device_context on;
    cl_command_queue queue; /* that may use it while it has users; NULL if none may */
    unsigned users, epoch;
    struct race_buffer *next;
};

/* One for a launch on `queue`, or NULL if it does not fit. The launch must wait for `*cleared`,
 * unless that is left NULL, and release it. */
struct race_buffer *race_buffer_take(struct device_context on, cl_command_queue queue, size_t words,
                                     unsigned char *epoch, cl_event *cleared);

/* For when its launch is over. It may be NULL. */
void race_buffer_give_back(struct race_buffer *buffer);

/* They would keep the context alive. */
void free_idle_race_buffers(cl_context context);
