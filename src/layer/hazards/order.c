#include "layer/hazards/order.h"

#include "layer/hazards/findings.h"
#include "layer/hazards/host_ranges.h"
#include "os/thread.h"

#include <utlist.h>

struct queue_order {
    struct object object;
    struct clock all;        /* of its placed commands */
    struct command *barrier; /* held: the last that every later one follows */
    struct command *blocked; /* a list */
};

static struct os_lock lock;
_Thread_local bool has_order_lock;
static struct clock known;          /* of all that the host knows to be complete */
static struct clock last;           /* the end of each chain */
static bool has_completions;        /* `known` may have moved since the lock was taken */
static struct command *user_events; /* a list of the unset ones that have followers, each held */
atomic_size_t unset_user_events;

OS_GUARD_FORKS(lock)

void order_lock(void)
{
    os_lock(&lock);
    has_order_lock = true;
}

void order_unlock(void)
{
    if (has_completions)
        end_complete_ranges();
    has_completions = has_order_lock = false;
    os_unlock(&lock);
    send_deferred();
}

static void destroy_queue_order(struct object *object)
{
    object_drop(((struct queue_order *)object)->barrier);
}

static void destroy_command(struct object *object)
{
    struct command *command = (struct command *)object;
    if (command->kind == COMMAND_USER_EVENT && command->is_blocked)
        unset_user_events--;
    drop_uses(&command->uses);
    text_free(&command->names);
    text_free(&command->followers);
}

static const struct object_class queue_order_class = {.size = sizeof(struct queue_order),
                                                      .destroy = destroy_queue_order};
static const struct object_class command_class = {.size = sizeof(struct command),
                                                  .destroy = destroy_command};

struct queue_order *queue_order_new(void)
{
    return object_new(&queue_order_class, NULL);
}

struct command *command_new(enum command_kind kind, const char *function)
{
    struct command *command = object_new(&command_class, NULL);
    if (!command)
        return NULL;
    command->kind = kind;
    command->function = function;
    command->is_blocked = true;
    if (kind == COMMAND_USER_EVENT)
        unset_user_events++;
    return command;
}

bool is_clock_complete(const struct clock *clock)
{
    return clock_covers(&known, clock);
}

static bool is_in(const struct command *command, const struct clock *clock)
{
    return command->clock.ticks[command->chain] <= clock->ticks[command->chain];
}

bool command_precedes(const struct command *earlier, const struct command *later)
{
    return is_in(earlier, &later->clock);
}

bool is_known_complete(const struct command *command)
{
    return command->is_complete || command->is_cancelled ||
           (!command->is_blocked && is_in(command, &known));
}

/* A blocked command can be complete, where two threads' calls reached the driver in the other
 * order. */
void mark_complete(struct command *command)
{
    command->is_complete = has_completions = true;
    clock_join(&known, &command->clock);
}

static void follow(struct command *command, struct command *earlier)
{
    if (!earlier)
        return;
    clock_join(&command->clock, &earlier->clock);
    if (!earlier->is_blocked)
        return;
    const bool is_first = !earlier->followers.length;
    text_add_bytes(&earlier->followers, (const void *)&command, sizeof command);
    command->blockers++;
    object_hold(command);
    if (earlier->kind == COMMAND_USER_EVENT && is_first && earlier->followers.length) {
        object_hold(earlier);
        DL_APPEND(user_events, earlier);
    }
}

static void follow_queue(struct command *command, bool follows_all)
{
    struct command *blocked;
    follow(command, command->queue->barrier);
    if (!follows_all || command->is_in_order)
        return;
    clock_join(&command->clock, &command->queue->all);
    DL_FOREACH (command->queue->blocked, blocked)
        follow(command, blocked);
}

static unsigned chain_for(const struct command *command)
{
    static unsigned turn;
    for (unsigned i = 0; i < CHAINS; i++)
        if (command->clock.ticks[i] == last.ticks[i])
            return i;
    keep_written_ranges();
    return turn++ % CHAINS;
}

static void place(struct command *command)
{
    command->is_blocked = false;
    clock_join(&command->clock, &known);
    if (command->kind == COMMAND_USER_EVENT || command->kind == COMMAND_WAIT)
        return;
    if (command->runs_on_host) {
        keep_written_ranges();
        clock_join(&known, &command->clock);
        has_completions = true;
    }
    command->chain = chain_for(command);
    command->clock.ticks[command->chain] = ++last.ticks[command->chain];
    if (!command->is_cancelled && !command->is_complete)
        EACH_IN (const struct use, use, command->uses)
            enter_use(use);
    drop_uses(&command->uses);
    if (command->is_complete)
        mark_complete(command);
}

void command_enter(struct command *command, const struct text *listed, bool may_follow_all)
{
    struct queue_order *order = command->queue;
    EACH_IN (struct command *, earlier, *listed)
        follow(command, *earlier);
    if (order)
        follow_queue(command, may_follow_all && !listed->length);
    if (!command->blockers)
        place(command);
    if (!order || command->kind == COMMAND_WAIT)
        return;
    clock_join(&order->all, &command->clock);
    if (command->is_blocked) {
        object_hold(order);
        DL_APPEND(order->blocked, command);
    }
    if (command->is_in_order || command->kind == COMMAND_BARRIER) {
        object_drop(order->barrier);
        order->barrier = object_hold(command);
    }
}

/* Takes a hold on `first`, and places it and all that only it blocked. */
static void unblock(struct command *first)
{
    struct command *end = first;
    first->next_to_visit = NULL;
    for (struct command *at = first, *next; at; at = next) {
        place(at);
        if (at->queue && at->kind != COMMAND_WAIT) {
            clock_join(&at->queue->all, &at->clock);
            DL_DELETE(at->queue->blocked, at);
            object_drop(at->queue);
        }
        EACH_IN (struct command *, entry, at->followers) {
            struct command *follower = *entry;
            clock_join(&follower->clock, &at->clock);
            follower->is_cancelled |= at->is_cancelled;
            if (--follower->blockers) {
                object_drop(follower);
                continue;
            }
            follower->next_to_visit = NULL;
            end = end->next_to_visit = follower;
        }
        text_free(&at->followers);
        next = at->next_to_visit;
        object_drop(at);
    }
}

void set_user_event(struct command *user_event, bool cancels)
{
    HOLD_ORDER_LOCK;
    if (!user_event || !user_event->is_blocked)
        return;
    if (user_event->followers.length)
        DL_DELETE(user_events, user_event);
    else
        object_hold(user_event);
    unset_user_events--;
    has_completions = user_event->is_cancelled = cancels;
    unblock(user_event);
}

void note_command_complete(struct command *command)
{
    HOLD_ORDER_LOCK;
    if (command)
        mark_complete(command);
}

void note_queue_complete(struct queue_order *order)
{
    HOLD_ORDER_LOCK;
    if (order)
        clock_join(&known, &order->all);
    has_completions = true;
}

void assume_all_complete(void)
{
    HOLD_ORDER_LOCK;
    keep_written_ranges();
    clock_join(&known, &last);
    has_completions = true;
}

static bool blocks_command(struct command *user_event, const struct command *wanted, size_t visit)
{
    struct command *end = user_event;
    user_event->next_to_visit = NULL;
    for (const struct command *at = user_event; at; at = at->next_to_visit) {
        if (at == wanted)
            return true;
        EACH_IN (struct command *, entry, at->followers) {
            if ((*entry)->visit == visit || (*entry)->is_complete)
                continue;
            (*entry)->visit = visit;
            (*entry)->next_to_visit = NULL;
            end = end->next_to_visit = *entry;
        }
    }
    return false;
}

const struct command *user_event_before(const struct command *command)
{
    static size_t visits;
    struct command *user_event;
    visits++;
    DL_FOREACH (user_events, user_event)
        if (blocks_command(user_event, command, visits))
            break;
    return user_event;
}
