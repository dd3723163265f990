#include "layer/hazards/hangs.h"

#include "finding/finding.h"
#include "inject/preload/threads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#include <utlist.h>

/* A thread that is just starting or ending can be miscounted, so one look is not enough. */
enum { LOOK_EVERY_MS = 100, SIGHTINGS = 3, NOTE_AFTER_S = 10 };

static struct expected_call *expected;
static struct waiter *waiters;
static atomic_bool has_unseen_calls;
static pid_t watched_process;

static struct threads *other_threads(void)
{
    static _Atomic(struct threads *) found;
    if (!found)
        found = dlsym(RTLD_DEFAULT, THREADS_SYMBOL);
    return found;
}

static unsigned threads_started(void)
{
    const struct threads *threads = other_threads();
    return threads ? threads->ever_started : 0;
}

void expect_call(struct expected_call *call, struct command *command)
{
    call->command = object_hold(command);
    call->threads_before = threads_started();
    order_lock();
    DL_APPEND(expected, call);
    order_unlock();
}

void expected_call_begins(struct expected_call *call)
{
    call->threads_before = threads_started();
    call->is_running = true;
}

/* A thread that the callback has started was counted as the driver's. */
void expected_call_ends(struct expected_call *call)
{
    if (call->threads_before != threads_started())
        expect_unseen_calls();
    order_lock();
    DL_DELETE(expected, call);
    order_unlock();
    object_drop(call->command);
}

void expect_unseen_calls(void)
{
    has_unseen_calls = true;
}

static size_t count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    size_t count = 0;
    if (!folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += *entry->d_name != '.';
    closedir(folder);
    return count;
}

/* Whether each thread of the program's waits for a user event, and no callback can come. */
static bool is_deadlocked(const struct threads *others)
{
    const struct expected_call *call;
    const struct waiter *waiter;
    size_t stuck = 0;
    DL_FOREACH (expected, call)
        if (call->is_running || !call->command || !call->command->is_held)
            return false;
    DL_FOREACH (waiters, waiter)
        stuck += waiter->command->is_held;
    return others && !has_unseen_calls && count_threads() == stuck + others->running;
}

static double seconds_since(struct timespec then)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - then.tv_sec) + (double)(now.tv_nsec - then.tv_nsec) / 1e9;
}

struct verdict {
    enum { NOTHING, LONG_WAIT, TIMED_OUT, ENDLESS } kind;
    const char *function;
    struct stack waited, made;
};

static struct verdict judge(struct waiter *waiter, bool is_stuck)
{
    const double limit = session->settings.kernel_timeout, waited = seconds_since(waiter->since);
    struct verdict verdict = {
        NOTHING, waiter->command->function, waiter->command->object.made, {{0}, 0}};
    waiter->sightings = is_stuck ? waiter->sightings + 1 : 0;
    if (!waiter->command->is_held)
        return verdict;
    if (waiter->sightings >= SIGHTINGS)
        verdict.kind = ENDLESS;
    else if (limit > 0 && waited > limit)
        verdict.kind = TIMED_OUT;
    else if (waited > NOTE_AFTER_S && !waiter->is_noted)
        verdict.kind = LONG_WAIT;
    const struct command *gate = verdict.kind ? gate_before(waiter->command) : NULL;
    if (gate)
        verdict.made = gate->object.made;
    waiter->is_noted |= verdict.kind != NOTHING;
    verdict.kind = gate ? verdict.kind : NOTHING;
    return verdict;
}

static void tell(const struct verdict *verdict)
{
    json_t *finding =
        finding_new("kernel-hang", verdict->kind == LONG_WAIT ? SEVERITY_NOTE : SEVERITY_ERROR,
                    "%s waits for a user event that nothing is left to set", verdict->function);
    if (verdict->kind != ENDLESS)
        finding_set(finding, "message",
                    "%s has waited more than %g s for a user event that has not been set",
                    verdict->function,
                    verdict->kind == LONG_WAIT ? NOTE_AFTER_S : session->settings.kernel_timeout);
    finding_set(finding, "hint",
                "call clSetUserEventStatus before this call, or from another thread");
    finding_add_note(finding, &verdict->made, "the user event was made at");
    finding_set_stack(finding, &verdict->waited);
    session_send(finding);
}

/* It ends with the last wait, or with an error, after which the command ends the program. */
static void *watch(void *unused)
{
    const struct threads *others = other_threads();
    for (bool goes_on = true; goes_on;) {
        struct verdict verdict = {.kind = NOTHING};
        struct waiter *waiter;
        nanosleep(&(struct timespec){0, LOOK_EVERY_MS * 1000000L}, NULL);
        order_lock();
        const bool is_stuck = is_deadlocked(others);
        DL_FOREACH (waiters, waiter)
            if (!verdict.kind)
                verdict = judge(waiter, is_stuck);
        goes_on = waiters && verdict.kind <= LONG_WAIT;
        watched_process = goes_on ? watched_process : 0;
        order_unlock();
        if (verdict.kind)
            tell(&verdict);
    }
    return unused;
}

/* The thread takes none of the program's signals. */
static void start_watching(void)
{
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, watch, NULL) == 0) {
        pthread_detach(thread);
        watched_process = getpid();
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void watch_waiter(struct waiter *waiter, struct command *command)
{
    if (watched_process && watched_process != getpid())
        waiters = NULL;
    *waiter = (struct waiter){.command = object_hold(command)};
    clock_gettime(CLOCK_MONOTONIC, &waiter->since);
    DL_APPEND(waiters, waiter);
    if (watched_process != getpid())
        start_watching();
}

void end_wait(struct waiter *waiter)
{
    if (!waiter->command)
        return;
    order_lock();
    DL_DELETE(waiters, waiter);
    order_unlock();
    object_drop(waiter->command);
}
