#include "layer/hazards/order.h"

#include "layer/hazards/alarms.h"
#include "layer/hazards/loans.h"

#include "os/thread.h"
#include <utlist.h>

struct record {
    struct object object;
    struct clock all;        /* of its admitted commands */
    struct command *barrier; /* held: the last that every later one follows */
    struct command *held;    /* a list */
};

static struct os_lock lock;
static _Thread_local bool has_lock;
static struct clock known, last;
static bool has_learnt;
static struct command *gates; /* a list of the closed ones that have followers, each held */
static atomic_size_t closed_gates;

OS_GUARD_FORKS(lock)

void order_lock(void)
{
    os_lock(&lock);
    has_lock = true;
}

void order_unlock(void)
{
    if (has_learnt)
        settle_loans();
    struct text alarms = take_alarms();
    has_learnt = has_lock = false;
    os_unlock(&lock);
    tell_alarms(&alarms);
}

bool has_order_lock(void)
{
    return has_lock;
}

static void destroy_record(struct object *object)
{
    object_drop(((struct record *)object)->barrier);
}

static void destroy_command(struct object *object)
{
    struct command *command = (struct command *)object;
    if (command->kind == COMMAND_GATE && command->is_held)
        closed_gates--;
    drop_uses(&command->uses);
    text_free(&command->names);
    text_free(&command->followers);
}

static const struct object_class record_class = {.size = sizeof(struct record),
                                                 .destroy = destroy_record};
static const struct object_class command_class = {.size = sizeof(struct command),
                                                  .destroy = destroy_command};

struct object *record_new(void)
{
    return object_new(&record_class, NULL);
}

struct command *command_new(enum command_kind kind, const char *function)
{
    struct command *command = object_new(&command_class, NULL);
    if (!command)
        return NULL;
    command->kind = kind;
    command->function = function;
    command->is_held = true;
    if (kind == COMMAND_GATE)
        closed_gates++;
    return command;
}

bool has_closed_gates(void)
{
    return closed_gates;
}

void clock_join(struct clock *clock, const struct clock *other)
{
    for (int i = 0; i < LANES; i++)
        if (other->ticks[i] > clock->ticks[i])
            clock->ticks[i] = other->ticks[i];
}

bool is_clock_over(const struct clock *clock)
{
    for (int i = 0; i < LANES; i++)
        if (clock->ticks[i] > known.ticks[i])
            return false;
    return true;
}

static bool is_in(const struct command *command, const struct clock *clock)
{
    return command->clock.ticks[command->lane] <= clock->ticks[command->lane];
}

bool command_precedes(const struct command *earlier, const struct command *later)
{
    return is_in(earlier, &later->clock);
}

bool is_known_over(const struct command *command)
{
    return command->is_over || command->is_cancelled ||
           (!command->is_held && is_in(command, &known));
}

/* A held command can be over, where two threads' calls reached the driver in the other order. */
void mark_over(struct command *command)
{
    command->is_over = has_learnt = true;
    clock_join(&known, &command->clock);
}

void command_follow(struct command *command, struct command *earlier)
{
    if (!earlier)
        return;
    clock_join(&command->clock, &earlier->clock);
    if (!earlier->is_held)
        return;
    const bool is_first = !earlier->followers.length;
    text_add_bytes(&earlier->followers, (const void *)&command, sizeof command);
    command->blockers++;
    object_hold(command);
    if (earlier->kind == COMMAND_GATE && is_first && earlier->followers.length) {
        object_hold(earlier);
        DL_APPEND(gates, earlier);
    }
}

void command_follow_queue(struct command *command, struct object *of_queue, bool follows_all)
{
    struct record *record = (struct record *)of_queue;
    struct command *held;
    command_follow(command, record->barrier);
    if (!follows_all || command->is_in_order)
        return;
    clock_join(&command->clock, &record->all);
    DL_FOREACH (record->held, held)
        command_follow(command, held);
}

static unsigned lane_for(const struct command *command)
{
    static unsigned turn;
    for (unsigned i = 0; i < LANES; i++)
        if (command->clock.ticks[i] == last.ticks[i])
            return i;
    doubt_loans();
    return turn++ % LANES;
}

static void admit(struct command *command)
{
    command->is_held = false;
    clock_join(&command->clock, &known);
    if (command->kind == COMMAND_GATE || command->kind == COMMAND_WAIT)
        return;
    if (command->runs_on_host) {
        doubt_loans();
        clock_join(&known, &command->clock);
        has_learnt = true;
    }
    command->lane = lane_for(command);
    command->clock.ticks[command->lane] = ++last.ticks[command->lane];
    if (!command->is_cancelled && !command->is_over)
        enter_uses(command);
    drop_uses(&command->uses);
    if (command->is_over)
        mark_over(command);
}

void command_enter(struct command *command, struct object *of_queue)
{
    struct record *record = (struct record *)of_queue;
    if (!command->blockers)
        admit(command);
    if (!record)
        return;
    clock_join(&record->all, &command->clock);
    if (command->is_held) {
        command->record = object_hold(record);
        DL_APPEND(record->held, command);
    }
    if (command->is_in_order || command->kind == COMMAND_BARRIER) {
        object_drop(record->barrier);
        record->barrier = object_hold(command);
    }
}

static void leave_list(struct command *command)
{
    struct record *record = command->record;
    if (!record)
        return;
    clock_join(&record->all, &command->clock);
    DL_DELETE(record->held, command);
    command->record = NULL;
    object_drop(record);
}

/* Takes a hold on `first`, and admits it and all that only it held back. */
static void release(struct command *first)
{
    struct command *end = first;
    first->next_to_visit = NULL;
    for (struct command *at = first, *next; at; at = next) {
        admit(at);
        leave_list(at);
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

void open_gate(struct command *gate, bool cancels)
{
    if (!gate)
        return;
    order_lock();
    if (gate->is_held) {
        if (gate->followers.length)
            DL_DELETE(gates, gate);
        else
            object_hold(gate);
        closed_gates--;
        has_learnt = gate->is_cancelled = cancels;
        release(gate);
    }
    order_unlock();
}

void learn_of_command(struct command *command)
{
    if (!command)
        return;
    order_lock();
    mark_over(command);
    order_unlock();
}

void learn_of_queue(struct object *record)
{
    if (!record)
        return;
    order_lock();
    clock_join(&known, &((struct record *)record)->all);
    has_learnt = true;
    order_unlock();
}

static bool holds_back(struct command *gate, const struct command *wanted, size_t visit)
{
    struct command *end = gate;
    gate->next_to_visit = NULL;
    for (const struct command *at = gate; at; at = at->next_to_visit) {
        if (at == wanted)
            return true;
        EACH_IN (struct command *, entry, at->followers) {
            if ((*entry)->visit == visit || (*entry)->is_over)
                continue;
            (*entry)->visit = visit;
            (*entry)->next_to_visit = NULL;
            end = end->next_to_visit = *entry;
        }
    }
    return false;
}

const struct command *gate_before(const struct command *command)
{
    static size_t visits;
    struct command *gate;
    visits++;
    DL_FOREACH (gates, gate)
        if (holds_back(gate, command, visits))
            break;
    return gate;
}
