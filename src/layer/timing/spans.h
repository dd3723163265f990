/* Sends the command a span for each timed command and call. The program's threads only note each
 * event; a thread of the layer's reads the times later. */
#pragma once
#include "layer/call/call.h"

struct timed_command {
    struct time_span span;
    cl_event event; /* retained; NULL if the call failed, or did its work on the host */
};

/* For an AROUND hook: has the driver enqueue the command, with an event. */
struct timed_command time_command(struct call *call);

/* Takes one whose span has its activity, and all else but its times on the device. */
void add_span(const struct timed_command *command);

/* Sends the spans that have ended, and releases their events. */
void send_ended_spans(void);

/* From its start to its end on the device; or -1. */
int64_t length_of_command(cl_event event);
