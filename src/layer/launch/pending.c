#include "layer/launch/pending.h"

#include "layer/background.h"
#include "layer/launch/faults.h"
#include "layer/launch/timing.h"
#include "layer/unset/inspections.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

/* How hard a collection tries. */
struct effort {
    unsigned patience; /* how many unfinished launches it looks past */
    long wait_ms;      /* for another thread's collection, and for a report on its way */
    bool waits_for_running, peeks;
};

static const struct effort at_launch = {.patience = 1};
static const struct effort at_wait = {.patience = 16, .wait_ms = 100};
static const struct effort in_background = {.patience = 4096, .peeks = true};
static const struct effort at_exit = {~0U, .wait_ms = 1000, .waits_for_running = true,
                                      .peeks = true};

/* To ask after a launch costs some drivers half of what it costs to make one. So while many are in
 * flight, only some of the new ones look for those that are over. */
enum { WATCH_EVERY_MS = 100, MANY_LAUNCHES = 32 };

/* The driver is called only under `collecting`, for which nobody waits long. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER, collecting = PTHREAD_MUTEX_INITIALIZER;
static struct launch *pending;
static atomic_size_t count;
static atomic_bool is_watched, is_ending;

static struct timespec after_ms(long milliseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    const long nanoseconds = time.tv_nsec + milliseconds * 1000000;
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static bool is_past(struct timespec deadline)
{
    const struct timespec now = after_ms(0);
    return now.tv_sec != deadline.tv_sec ? now.tv_sec > deadline.tv_sec
                                         : now.tv_nsec >= deadline.tv_nsec;
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

static cl_int progress_of(const struct launch *launch)
{
    const cl_int status = launch->is_untimed ? CL_COMPLETE : status_of(launch->ran);
    return status == CL_COMPLETE && launch->report ? report_status(launch->report) : status;
}

static cl_int await_report(const struct launch *launch, const struct effort *effort,
                           struct timespec deadline)
{
    cl_int status = progress_of(launch);
    if (status <= CL_COMPLETE || !effort->wait_ms)
        return status;
    if (!effort->waits_for_running && status_of(launch->ran) > CL_COMPLETE)
        return status;
    while ((status = progress_of(launch)) > CL_COMPLETE && !is_past(deadline))
        sched_yield();
    return status;
}

/* Whether the launch is over. */
static bool collect_one(struct launch *launch, const struct effort *effort,
                        struct timespec deadline, bool is_oldest)
{
    const cl_int status = await_report(launch, effort, deadline);
    if (status > CL_COMPLETE) {
        if (effort->peeks && launch->report && launch->report->is_live)
            tell_faults_so_far(launch);
        if (effort->peeks)
            watch_time(launch, is_oldest);
        return false;
    }
    if (launch->report && status == CL_COMPLETE) {
        tell_faults(launch);
    } else if (launch->report) {
        note_unchecked(launch, NULL, "gave no results: its launch ended with status %d", status);
        launch->is_partial = true;
    }
    if (launch->report)
        ++*(launch->is_partial ? &session->excused : &session->checked);
    if (status == CL_COMPLETE || status_of(launch->ran) != CL_COMPLETE)
        judge_ending(launch, status);
    /* With no event to say when the device is done with the report, it has to stay. */
    if (status != CL_COMPLETE)
        launch->report = NULL;
    return true;
}

static void collect(const struct effort *effort)
{
    const struct timespec deadline = after_ms(effort->wait_ms);
    if (!is_ending || effort == &at_exit)
        collect_inspections();
    if (!count || pthread_mutex_timedlock(&collecting, &deadline) != 0)
        return;
    pthread_mutex_lock(&listing);
    struct launch *taken = pending, *launch, *next;
    pending = NULL;
    pthread_mutex_unlock(&listing);

    unsigned unfinished = 0;
    DL_FOREACH_SAFE (taken, launch, next) {
        if (!taken || (is_ending && effort == &in_background))
            break;
        if (collect_one(launch, effort, deadline, !unfinished)) {
            DL_DELETE(taken, launch);
            launch_free(launch);
            count--;
        } else if (++unfinished == effort->patience) {
            break;
        }
    }

    pthread_mutex_lock(&listing);
    DL_CONCAT(taken, pending);
    pending = taken;
    pthread_mutex_unlock(&listing);
    pthread_mutex_unlock(&collecting);
}

void collect_finished(void)
{
    collect(&at_wait);
}

static void *watch(void *unused)
{
    while (nanosleep(&(struct timespec){0, WATCH_EVERY_MS * 1000000L}, NULL), !is_ending) {
        fetch_untimed_reports();
        collect(&in_background);
    }
    return unused;
}

/* PoCL compiles at a launch, and its compiler's own exit handlers are set later than ours. */
static void drain(void *unused)
{
    (void)unused;
    fetch_reports(true);
    collect(&at_exit);
}

static void finish(void)
{
    is_ending = true;
    drain(NULL);
}

/* The launches in flight are the parent's. */
static void forget_after_fork(void)
{
    listing = collecting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    forget_reports_after_fork();
    pending = NULL;
    count = 0;
    is_watched = false;
}

void watch_launch(struct launch *launch)
{
    static _Thread_local unsigned long long launches;
    if (!launches++ && gettid() == getpid())
        before_exit_handlers(drain);
    if (count < MANY_LAUNCHES / 4 || launches % MANY_LAUNCHES == 0)
        collect(&at_launch);
    pthread_mutex_lock(&listing);
    DL_APPEND(pending, launch);
    count++;
    pthread_mutex_unlock(&listing);
    if (!atomic_exchange(&is_watched, true))
        start_in_background(watch, finish, forget_after_fork);
}
