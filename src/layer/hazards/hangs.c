#include "layer/hazards/hangs.h"

#include "os/clock.h"
#include "os/module.h"
#include "os/preloaded/threads.h"
#include "os/process.h"
#include "os/thread.h"

#include <utlist.h>

/* A thread that is just starting or ending can be miscounted, so one look is not enough. */
enum { LOOK_EVERY_MS = 100, STUCK_LOOKS = 3, NOTE_AFTER_S = 10 };

/* An event's callback that is still to come, and might set a user event. It may use its event after
 * the program has released that, so the event is its parent. */
struct callback {
    struct object object;
    void (*function)(cl_event, cl_int, void *);
    void *data;
    const struct command *after; /* it cannot come while that is blocked; or NULL */
    unsigned threads_before;
    atomic_bool is_running;
    struct callback *prev, *next;
};

static const struct object_class callback_class = {.size = sizeof(struct callback)};
static struct callback *callbacks;
static struct waiter *waiters;
static const struct threads *threads; /* as the preloaded library counts them, or NULL */
atomic_bool has_unseen_callbacks;
static int monitored_process; /* in which the monitor runs, or 0 */

__attribute__((constructor)) static void find_threads(void)
{
    threads = os_find_symbol(THREADS_SYMBOL);
}

static unsigned threads_started(void)
{
    return threads ? threads->ever_started : 0;
}

static void end_callback(struct callback *callback)
{
    /* A thread that the callback has started was counted as the driver's. */
    if (callback->threads_before != threads_started())
        has_unseen_callbacks = true;
    order_lock();
    DL_DELETE(callbacks, callback);
    order_unlock();
    object_release(&callback_class, callback);
}

static void call_back(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    if (status <= CL_COMPLETE)
        note_command_complete(command_of((struct event *)callback->object.parent));
    callback->threads_before = threads_started();
    callback->is_running = true;
    callback->function(event, status, callback->data);
    end_callback(callback);
}

void follow_callback(struct call *call, const struct clSetEventCallback_args *args)
{
    struct event *event = args->objects.event;
    HELD struct callback *callback =
        event && args->pfn_notify ? object_new(&callback_class, event) : NULL;
    if (callback)
        object_publish(callback, callback);
    if (!callback || !callback->object.is_alive) {
        call_continue(call);
        return;
    }
    callback->function = args->pfn_notify;
    callback->data = args->user_data;
    callback->after = args->command_exec_callback_type == CL_COMPLETE ? command_of(event) : NULL;
    callback->threads_before = threads_started();
    order_lock();
    DL_APPEND(callbacks, callback);
    order_unlock();
    struct clSetEventCallback_args wrapped = *args;
    wrapped.pfn_notify = call_back;
    wrapped.user_data = callback;
    call_continue_with(call, &wrapped);
    if (call->status != CL_SUCCESS)
        end_callback(callback);
}

/* Whether each thread of the program's waits for a user event, and no callback can come. */
static bool is_deadlocked(void)
{
    const struct callback *callback;
    const struct waiter *waiter;
    size_t stuck = 0;
    DL_FOREACH (callbacks, callback)
        if (callback->is_running || !callback->after || !callback->after->is_blocked)
            return false;
    DL_FOREACH (waiters, waiter)
        stuck += waiter->command->is_blocked;
    return threads && !has_unseen_callbacks && os_thread_count() == stuck + threads->running;
}

struct hang {
    enum { NOTHING, LONG_WAIT, TIMED_OUT, ENDLESS } kind;
    const char *function;
    struct stack waited, made;
};

static struct hang hang_of(struct waiter *waiter, bool is_stuck)
{
    const double limit = session->settings.kernel_timeout, waited = os_seconds() - waiter->since;
    struct hang hang = {
        NOTHING, waiter->command->function, waiter->command->object.made, {.count = 0}};
    waiter->stuck_looks = is_stuck ? waiter->stuck_looks + 1 : 0;
    if (!waiter->command->is_blocked)
        return hang;
    if (waiter->stuck_looks >= STUCK_LOOKS)
        hang.kind = ENDLESS;
    else if (limit > 0 && waited > limit)
        hang.kind = TIMED_OUT;
    else if (waited > NOTE_AFTER_S && !waiter->is_noted)
        hang.kind = LONG_WAIT;
    const struct command *user_event = hang.kind ? user_event_before(waiter->command) : NULL;
    if (user_event)
        hang.made = user_event->object.made;
    waiter->is_noted |= hang.kind != NOTHING;
    hang.kind = user_event ? hang.kind : NOTHING;
    return hang;
}

static void send_hang(const struct hang *hang)
{
    json_t *finding =
        finding_new("kernel-hang", hang->kind == LONG_WAIT ? SEVERITY_NOTE : SEVERITY_ERROR,
                    "%s waits for a user event that nothing is left to set", hang->function);
    if (hang->kind != ENDLESS)
        finding_set(finding, "message",
                    "%s has waited more than %g s for a user event that has not been set",
                    hang->function,
                    hang->kind == LONG_WAIT ? NOTE_AFTER_S : session->settings.kernel_timeout);
    finding_add_note(finding, &hang->made, "the user event was made at");
    finding_set_stack(finding, &hang->waited);
    session_send(finding);
}

/* A thread that ends with the last wait, or with an error, after which the command ends the
 * program. */
static void monitor(void)
{
    for (bool goes_on = true; goes_on;) {
        struct hang hang = {.kind = NOTHING};
        struct waiter *waiter;
        os_sleep(LOOK_EVERY_MS * 1000);
        order_lock();
        const bool is_stuck = is_deadlocked();
        DL_FOREACH (waiters, waiter)
            if (!hang.kind)
                hang = hang_of(waiter, is_stuck);
        goes_on = waiters && hang.kind <= LONG_WAIT;
        monitored_process = goes_on ? monitored_process : 0;
        order_unlock();
        if (hang.kind)
            send_hang(&hang);
    }
}

void begin_monitoring(struct waiter *waiter, struct command *command)
{
    if (monitored_process && monitored_process != os_process_id())
        waiters = NULL;
    *waiter = (struct waiter){.command = object_hold(command), .since = os_seconds()};
    DL_APPEND(waiters, waiter);
    if (monitored_process != os_process_id() && os_start_thread(monitor))
        monitored_process = os_process_id();
}

void end_wait(struct waiter *waiter)
{
    if (!waiter->command)
        return;
    HOLD_ORDER_LOCK;
    DL_DELETE(waiters, waiter);
    object_drop(waiter->command);
}
