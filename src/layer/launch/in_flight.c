#include "layer/launch/in_flight.h"

#include "layer/launch/batches.h"
#include "layer/launch/faults.h"
#include "layer/launch/watchdog.h"
#include "layer/objects/locks.h"
#include "layer/shadows/init_scans.h"
#include "layer/tracing/snapshot.h"
#include "os/clock.h"

#include <utlist.h>

/* How hard a collection tries. */
struct effort {
    unsigned looks_past; /* this many unfinished launches */
    unsigned wait_ms;    /* for another thread's collection, and for a fault buffer on its way */
    bool waits_for_running;
    bool peeks;   /* at the faults and the time of those that still run */
    bool flushes; /* the queues of those that have not been submitted */
};

static const struct effort at_launch = {.looks_past = 1};
static const struct effort at_wait = {.looks_past = 16, .wait_ms = 100};
static const struct effort in_background = {.looks_past = 4096, .peeks = true};
static const struct effort on_request = {.looks_past = 4096, .flushes = true};
static const struct effort at_exit = {~0U, .wait_ms = 1000, .waits_for_running = true,
                                      .peeks = true};

/* To ask after a launch costs some drivers half of what it costs to make one. So while many are in
 * flight, only some of the new ones look for those that are over. */
enum { WATCH_EVERY_MS = 100, MANY_LAUNCHES = 32 };

/* A launch's memory can be read for its findings' values only once it is over. */
enum { WAIT_FOR_VALUES_S = 2 };

/* Nobody waits long for it. */
static struct os_lock collecting;
static struct launch *in_flight;
static atomic_size_t count;
static atomic_bool is_watched, is_ending;

static cl_int progress_of(const struct launch *launch)
{
    const cl_int status = launch->is_untimed ? CL_COMPLETE : event_state(launch->ran);
    return status == CL_COMPLETE && launch->faults ? fault_buffer_state(launch->faults) : status;
}

static cl_int await_faults(const struct launch *launch, const struct effort *effort,
                           double deadline)
{
    cl_int status = progress_of(launch);
    if (status <= CL_COMPLETE || !effort->wait_ms)
        return status;
    if (!effort->waits_for_running && event_state(launch->ran) > CL_COMPLETE)
        return status;
    while ((status = progress_of(launch)) > CL_COMPLETE && os_seconds() < deadline)
        os_sleep(0);
    return status;
}

/* Whether the launch is over. */
static bool collect_one(struct launch *launch, const struct effort *effort, double deadline,
                        bool is_oldest)
{
    const cl_int status = await_faults(launch, effort, deadline);
    if (status > CL_COMPLETE) {
        if (effort->flushes && status == CL_QUEUED)
            driver.clFlush(
                QUERY(cl_command_queue, clGetEventInfo, launch->ran, CL_EVENT_COMMAND_QUEUE));
        if (effort->peeks && launch->faults && launch->faults->is_live &&
            (effort == &at_exit || session->settings.skips_values ||
             os_seconds() - launch->made_at > WAIT_FOR_VALUES_S))
            tell_faults_so_far(launch);
        if (effort->peeks)
            watch_time(launch, is_oldest);
        return false;
    }
    if (launch->faults && status == CL_COMPLETE)
        tell_faults(launch);
    else if (launch->faults)
        note_unchecked(launch, NULL, "gave no results: its launch ended with status %d", status);
    if (launch->faults)
        ++*(launch->is_partial ? &session->unchecked : &session->checked);
    if (status == CL_COMPLETE || event_state(launch->ran) != CL_COMPLETE)
        judge_ending(launch, status);
    if (launch->faults && status == CL_COMPLETE && !launch->is_partial && !launch->is_hung &&
        !launch->is_aborted && fault_buffer_is_clean(launch->faults))
        note_clean_turn(&launch->plan, &launch->shadows.turn, !launch->shadows.is_sampled);
    /* With no event to say when the device is done with the fault buffer, it has to stay. */
    if (status != CL_COMPLETE)
        launch->faults = NULL;
    return true;
}

/* Another thread may have this wait's findings, and be saving their launch. */
static bool take_turn(const struct effort *effort)
{
    enum { LONGEST_SNAPSHOT_S = 5 };
    const double deadline = os_seconds() + LONGEST_SNAPSHOT_S;
    while (!os_try_lock(&collecting, effort->wait_ms))
        if (!effort->wait_ms || !snapshots_in_progress || os_seconds() > deadline)
            return false;
    return true;
}

static void collect(const struct effort *effort)
{
    const double deadline = os_seconds() + effort->wait_ms / 1e3;
    if (!is_ending || effort == &at_exit)
        collect_scans(false);
    if (!count || !take_turn(effort))
        return;
    os_lock(&launch_lists_lock);
    struct launch *taken = in_flight, *launch, *next;
    in_flight = NULL;
    os_unlock(&launch_lists_lock);

    unsigned unfinished = 0;
    DL_FOREACH_SAFE (taken, launch, next) {
        if (!taken || (is_ending && effort == &in_background))
            break;
        if (collect_one(launch, effort, deadline, !unfinished)) {
            DL_DELETE(taken, launch);
            launch_free(launch);
            count--;
        } else if (++unfinished == effort->looks_past) {
            break;
        }
    }

    os_lock(&launch_lists_lock);
    DL_CONCAT(taken, in_flight);
    in_flight = taken;
    os_unlock(&launch_lists_lock);
    os_unlock(&collecting);
}

void collect_finished(void)
{
    collect(&at_wait);
    const double deadline = os_seconds() + at_wait.wait_ms / 1e3;
    while (!is_ending && !collect_scans(true) && os_seconds() < deadline)
        os_sleep(0);
}

bool collect_all(void)
{
    fetch_batches(true);
    collect(&on_request);
    return !count;
}

static void watch(void)
{
    while (os_sleep(WATCH_EVERY_MS * 1000), !is_ending) {
        fetch_untimed_batches();
        collect(&in_background);
    }
}

/* PoCL compiles at a launch, and its compiler's own exit handlers are set later than ours. */
static void drain(void)
{
    fetch_batches(true);
    collect(&at_exit);
}

static void finish(void)
{
    is_ending = true;
    drain();
}

/* The launches in flight are the parent's. */
static void forget_after_fork(void)
{
    collecting = (struct os_lock){0};
    forget_batches_after_fork();
    in_flight = NULL;
    count = 0;
    is_watched = false;
}

/* A long queue is mostly a few launches over and over. The caller has the lock of the list. */
static void save_room(struct launch *launch)
{
    enum { MOST_COMPARED = 16 };
    const struct launch *other = in_flight;
    for (int i = 0; other && i < MOST_COMPARED; i++)
        if (share_arguments(launch, other = other->prev))
            return;
}

void watch_launch(struct launch *launch)
{
    static _Thread_local unsigned long long launches;
    if (!launches++)
        os_before_exit_handlers(drain);
    if (count < MANY_LAUNCHES / 4 || launches % MANY_LAUNCHES == 0)
        collect(&at_launch);
    os_lock(&launch_lists_lock);
    if (count >= MANY_LAUNCHES)
        save_room(launch);
    DL_APPEND(in_flight, launch);
    count++;
    os_unlock(&launch_lists_lock);
    if (!atomic_exchange(&is_watched, true)) {
        /* It is set after the driver's exit handlers, and so runs before them. */
        os_at_exit(finish);
        os_at_fork(NULL, NULL, forget_after_fork);
        os_start_thread(watch);
    }
}
