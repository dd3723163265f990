/* Which queues must be flushed before a command is certain to end. A driver need not start a
 * command until its own queue is flushed, whatever waits for it. */
#pragma once
#include "layer/objects/registry.h"
#include "os/thread.h"

enum { MOST_NEEDS = 4 };

/* A command that has to be flushed, or a user event that a callback may set. */
struct need {
    struct submission *source; /* held: that of its queue or its user event */
    uint64_t number;           /* commands count from 1, over all queues */
    uintptr_t thread;          /* that enqueued it */
    const char *function;
    struct stack made;
    bool is_for_callback; /* it is the command's callback that is needed */
};

/* What is kept of a queue, a command or a user event. Needs past MOST_NEEDS are forgotten. */
struct submission {
    struct object object;          /* never published */
    struct need needs[MOST_NEEDS]; /* one for each source; a queue has those of all its commands */
    size_t count;
    uint64_t number, flushed; /* of a command; and of the last one that a queue has flushed */
    bool is_user_event;
    uintptr_t thread; /* that last enqueued in a queue */
    bool has_flusher; /* another thread than that has flushed the queue */
    unsigned polls;
};

/* Held, or NULL. */
struct submission *submission_new(void);

/* All below needs this lock. */
extern struct os_lock submission_lock;

void add_need(struct submission *to, const struct need *need);

/* `from` may be NULL. */
void join_needs(struct submission *to, const struct submission *from, bool is_for_callback);

/* Copies the first need that this thread has left unflushed, and gives whether there is one. With
 * `forgives`, all of the needs count as flushed from now on. */
bool find_unflushed(const struct submission *submission, bool forgives, struct need *found);

void forget_needs(struct submission *submission);
