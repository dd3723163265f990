/* For an observer that waits for a command where the program does not.
 *
 * A launch's findings come from the device, and so later than its call. They go out when the
 * program waits. An observer's own waits go straight to the driver, so it asks for them here. */
#pragma once
#include "layer/call/call.h"

/* Set by the observer of launches. */
extern struct late_findings {
    void (*request)(void); /* before a wait: has the device send those of all launches so far */
    void (*collect)(void); /* after it: sends those that have come to the command */
} late_findings;

/* For an AROUND hook: call_continue, which gives the command's event, retained; or NULL. */
cl_event call_continue_for_event(struct call *call);

/* Whether the command has ended well within the time. There is a limit, since a kernel may be
 * waiting for the host. */
bool await_event(cl_command_queue queue, cl_event event, int seconds);

/* The same for a launch, and for its findings to go out. */
bool await_findings(cl_command_queue queue, cl_event launch, int seconds);
