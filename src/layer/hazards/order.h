/* Which commands are certain to run before which, and which the host knows to be complete.
 *
 * A command that waits for a user event is *blocked*, because what the host learns before it sets
 * the event comes before the command too. Once nothing blocks it, it is *placed*: it gets the next
 * tick of a chain, and its vector clock. With no chain free it joins one that it is not ordered
 * with. So the graph may have an order that the program lacks, but never the reverse. */
#pragma once
#include "layer/hazards/clock.h"
#include "layer/objects/handles.h"

enum command_kind {
    COMMAND_PLAIN,
    COMMAND_MARKER,  /* with no events to wait for, it follows all of its queue */
    COMMAND_BARRIER, /* the same, and all later ones follow it */
    COMMAND_USER_EVENT,
    COMMAND_WAIT /* the host's; it is in no queue and no chain */
};

struct command {
    struct object object; /* never published; made where it was enqueued */
    enum command_kind kind;
    const char *function;
    struct text names;  /* a launch's kernel and then its arguments, each with its NUL */
    struct text uses;   /* until it is placed: see storage.h */
    struct text ranges; /* until its call returns: see host_ranges.h */
    struct queue_order
        *queue;            /* or NULL; held only while the command is in its list of blocked ones */
    bool is_in_order;      /* its queue is */
    bool runs_on_host;     /* so the program can tell that it has begun */
    bool has_shared_bytes; /* it uses a sub-buffer, or an object that is made on other memory */
    bool uses_freed_memory; /* which has been reported */
    bool is_blocked, is_complete, is_cancelled;
    struct clock clock;
    unsigned chain;
    size_t blockers;       /* how many blocked commands it follows */
    struct text followers; /* the commands that it blocks; it has a hold on each */
    struct command *prev, *next, *next_to_visit;
    size_t visit;
};

/* It takes NULL. */
static inline struct command *command_of(const struct event *event)
{
    return event ? event->command : NULL;
}

/* What is kept of a queue. Each of these two gives a held object, or NULL. */
struct queue_order *queue_order_new(void);
struct command *command_new(enum command_kind kind, const char *function);

/* The host has learnt that a command, or a whole queue, is complete; or it sets a user event. These
 * take NULL, and the lock. */
void note_command_complete(struct command *command);
void note_queue_complete(struct queue_order *order);
void assume_all_complete(void); /* for a wait whose commands are not known */
void set_user_event(struct command *user_event, bool cancels);

/* All below needs the lock, under which the driver is never called. The findings that were deferred
 * go out as it is given back. */
void order_lock(void);
void order_unlock(void);
extern _Thread_local bool has_order_lock;

/* As OS_HOLD. */
#define HOLD_ORDER_LOCK \
    __attribute__((cleanup(order_unlock_held), unused)) const int held = (order_lock(), 0)
static inline void order_unlock_held(__attribute__((unused)) const int *held)
{
    order_unlock();
}

/* Has it follow the commands of its wait list, which may be NULL, and what its place at the end of
 * its queue implies. With an empty list, `may_follow_all` has it follow all of the queue. */
void command_enter(struct command *command, const struct text *listed, bool may_follow_all);

/* `earlier` was placed before `later`. */
bool command_precedes(const struct command *earlier, const struct command *later);

bool is_known_complete(const struct command *command);
void mark_complete(struct command *command);

/* Whether the host knows all of its commands to be complete. */
bool is_clock_complete(const struct clock *clock);

/* A user event that blocks the command, or NULL. */
const struct command *user_event_before(const struct command *command);

/* How many user events are blocked. It needs no lock. */
extern atomic_size_t unset_user_events;
