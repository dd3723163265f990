/* Waits of the host's for a user event that nothing is left to set. */
#pragma once
#include "layer/call/call.h"
#include "layer/hazards/order.h"

/* An AROUND hook, which has the layer see the callback come and go. */
void follow_callback(struct call *call, const struct clSetEventCallback_args *args);

/* Whether the program has a callback whose coming and going the layer does not see. */
extern atomic_bool has_unseen_callbacks;

/* A thread that is in a blocking call. */
struct waiter {
    struct command *command; /* held; NULL if it is not monitored */
    double since;
    unsigned stuck_looks; /* in a row, of nothing that could end it */
    bool is_noted;
    struct waiter *prev, *next;
};

/* Takes a COMMAND_WAIT that is blocked. It needs the lock. */
void begin_monitoring(struct waiter *waiter, struct command *command);

void end_wait(struct waiter *waiter);
