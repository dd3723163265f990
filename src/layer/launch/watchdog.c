#include "layer/launch/watchdog.h"

#include "layer/call/sizes.h"
#include "layer/launch/batch_memory.h"
#include "layer/launch/faults.h"
#include "layer/objects/handles.h"
#include "os/clock.h"

/* How long a launch that was asked to stop is given to say where it is. */
#define GRACE_S 1.0

/* That of Windows, which is the shortest. */
#define WATCHDOG_S 2.0

/* A stream has this many launches over one range, each below this share of the watchdog. */
enum { STREAM_LAUNCHES = 64, BRIEF_SHARE = 8192 };

/* NVIDIA's code for a kernel that was killed. */
enum { LAUNCH_FAILED_NV = -9999 };

static double watchdog_limit(void)
{
    return session->settings.watchdog > 0 ? session->settings.watchdog : WATCHDOG_S;
}

/* From the benchmark, rounded up. */
double slowdown_of(const struct shadows *shadows, const struct variant *variant)
{
    if (shadows->areas.length)
        return 50;
    if (variant->is_compact || variant->race_regions ||
        shadows->init_regions & ~CLSAN_PRIVATE_REGIONS ||
        session->settings.checks & GROUPS_ON_OPERATIONS)
        return 15;
    return strchr(text_string(&variant->proved), '0') ? 3 : 1;
}

bool is_brief(const struct launch *launch)
{
    return history_of(launch->plan.twin)->duration == DURATION_BRIEF;
}

bool may_go_untimed(const struct launch *launch)
{
    for (cl_uint i = 0; i < launch->plan.kernel->count; i++)
        if (launch->shadows.arguments[i].bitmap)
            return false;
    return session->settings.checks & GROUP_SYNC && is_brief(launch) &&
           launch->plan.launches >= STREAM_LAUNCHES;
}

/* 0 if the driver does not say. */
static double seconds_of(const struct launch *launch)
{
    const int64_t start = event_time(launch->ran, CL_PROFILING_COMMAND_START);
    const int64_t end = event_time(launch->ran, CL_PROFILING_COMMAND_END);
    return start && end > start ? (double)(end - start) / 1e9 : 0;
}

static void hint_at_range(json_t *finding, const struct launch *launch)
{
    SCOPED struct text hint = {0};
    if (explain_range(&hint, &launch->plan.range))
        finding_set(finding, "hint", "%s", text_string(&hint));
}

static void tell_hang(struct launch *launch)
{
    json_t *finding = finding_new(
        "kernel-hang", SEVERITY_ERROR,
        "kernel `%s` ran for more than the timeout of %g s, %s, in a launch of %llu work-items",
        launch_name(launch), session->settings.kernel_timeout,
        launch->faults ? "its checks included" : "without checks", items_in(&launch->plan.range));
    add_longest_loop(finding, launch);
    hint_at_range(finding, launch);
    launch->is_hung = true;
    finding_set(finding, "kernel", "%s", launch_name(launch));
    finding_set(finding, "key", "timeout");
    hold_finding(launch, finding);
    send_held_findings(launch, event_state(launch->ran) == CL_COMPLETE && !launch->is_untimed);
}

/* A CPU driver is still compiling while a launch is submitted. A GPU driver may never say more. */
static bool is_running(const struct launch *launch, bool is_oldest)
{
    const cl_int state = event_state(launch->ran);
    return state == CL_RUNNING || (state == CL_SUBMITTED && is_oldest && !is_cpu(launch->device) &&
                                   !has_open_user_events());
}

/* A reset may take the program with it, so this cannot wait for the launch's end. It is no finding:
 * whether there is one is judged then. */
static void name_long_launch(struct launch *launch)
{
    SCOPED struct text advice = {0};
    if (launch->is_named || !(session->settings.checks & GROUP_SYNC) ||
        os_seconds() - launch->running_since <= watchdog_limit())
        return;
    launch->is_named = true;
    if (!explain_range(&advice, &launch->plan.range) && session->settings.kernel_timeout <= 0)
        text_add(&advice, TIMEOUT_ADVICE);
    send_notice("kernel `%s`%s is still running after the watchdog's %g s, %s, in a launch of %llu "
                "work-items%s%s",
                launch_name(launch), launch->is_untimed ? ", or a command beside it," : "",
                watchdog_limit(), launch->faults ? "its checks included" : "without checks",
                items_in(&launch->plan.range), advice.length ? "; " : "", text_string(&advice));
}

/* It has no event of its own, and runs at some time after the launch whose event it has. */
static bool is_stream_running(const struct launch *launch, bool is_oldest)
{
    return launch->is_untimed && is_oldest && !has_open_user_events() &&
           event_state(launch->ran) == CL_COMPLETE;
}

void watch_time(struct launch *launch, bool is_oldest)
{
    const double timeout = session->settings.kernel_timeout;
    /* To ask costs time, and most launches are only waiting behind the oldest. */
    if (launch->is_hung ||
        (timeout <= 0 && !is_oldest && os_seconds() - launch->made_at < watchdog_limit() / 2))
        return;
    if (!is_running(launch, is_oldest) && (timeout > 0 || !is_stream_running(launch, is_oldest)))
        return;
    launch->running_since = launch->running_since > 0 ? launch->running_since : os_seconds();
    if (timeout <= 0 || timeout > watchdog_limit())
        name_long_launch(launch);
    if (timeout <= 0)
        return;
    const double overdue = os_seconds() - launch->running_since - timeout;
    const bool is_live = launch->faults && launch->faults->is_live;
    /* A copy to a buffer that is in use may wait for the launch. */
    if (overdue > 0 && is_live)
        *(volatile unsigned *)&launch->faults->seen->stop = 1;
    launch->is_stopped |= overdue > 0;
    if (overdue > GRACE_S || (overdue > 0 && !launch->faults)) {
        if (is_live) {
            tell_faults_so_far(launch);
            tell_faults_so_far(launch);
        }
        tell_hang(launch);
    }
}

static bool has_watchdog(cl_device_id device)
{
    cl_bool is_limited = !is_cpu(device);
    driver.clGetDeviceInfo(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof is_limited, &is_limited,
                           NULL);
    return is_limited;
}

bool may_meet_watchdog(const struct launch *launch, double slowdown)
{
    const bool is_over = event_state(launch->ran) == CL_COMPLETE;
    return has_watchdog(launch->device) && !launch->is_untimed &&
           (!is_over || seconds_of(launch) * slowdown > watchdog_limit());
}

/* The time without checks is worked out from the most that the launch's own checks are known to
 * cost, so it is a lower bound. */
static void judge_time(const struct launch *launch, double seconds)
{
    const double limit = watchdog_limit();
    const double plain = seconds / launch->slowdown;
    const char *name = launch_name(launch);
    json_t *finding;
    if (plain > limit) {
        finding = finding_new("watchdog-risk", SEVERITY_WARNING,
                              "kernel `%s` takes an estimated %.3g s or more without checks, and a "
                              "watchdog of %g s would kill it",
                              name, plain, limit);
        finding_add_note(finding, NULL, "it took %.3g s here, for %llu work-items", seconds,
                         items_in(&launch->plan.range));
        finding_add_note(finding, NULL,
                         "on a GPU that drives a display, Windows kills a launch after 2 s; Linux "
                         "and macOS drivers do after 5 to 10 s");
        finding_set(finding, "hint",
                    "split it into %llu launches or more, by a global offset or by the rounds of "
                    "its outer loop",
                    (unsigned long long)(plain / limit * 4) + 1);
        hint_at_range(finding, launch);
    } else if (launch->slowdown > 1 && seconds > limit / 2 && has_watchdog(launch->device)) {
        finding = finding_new("watchdog-risk", SEVERITY_WARNING,
                              "kernel `%s` takes %.3g s with clsan's checks, which is near a "
                              "watchdog of %g s; without them it is shorter",
                              name, seconds, limit);
        finding_set(
            finding, "hint",
            "check a smaller problem, or take out the dearest groups with --check=-race,-uninit");
    } else if (seconds > limit) {
        finding = finding_new("watchdog-risk", SEVERITY_NOTE,
                              "kernel `%s` takes %.3g s with clsan's checks, so it may pass a "
                              "watchdog of %g s without them",
                              name, seconds, limit);
        finding_set(finding, "hint", "`clsan profile` times it without checks");
    } else {
        return;
    }
    send_launch_finding(finding, launch, plain > limit ? "plain" : "checked");
}

static void tell_aborted(struct launch *launch, cl_int status, unsigned finished)
{
    launch->is_aborted = true;
    const unsigned long long items = items_in(&launch->plan.range);
    const char *name = launch_name(launch);
    json_t *finding = status ? finding_new("kernel-aborted", SEVERITY_ERROR,
                                           "kernel `%s` was ended by the driver, with status %d, "
                                           "in a launch of %llu work-items",
                                           name, status, items)
                             : finding_new("kernel-aborted", SEVERITY_ERROR,
                                           "kernel `%s` finished only %llu of its %llu work-items, "
                                           "and the driver reported success",
                                           name, items - (unsigned)(items - finished), items);
    hint_at_range(finding, launch);
    send_launch_finding(finding, launch, "aborted");
}

/* A kernel that has once been long is timed at each launch from then on. */
static void note_duration(const struct launch *launch, double seconds)
{
    struct history *history = launch->plan.twin ? history_of(launch->plan.twin) : NULL;
    if (history && history->duration != DURATION_UNEVEN)
        history->duration = seconds > 0 && seconds < watchdog_limit() / BRIEF_SHARE ? DURATION_BRIEF
                            : seconds > watchdog_limit() / 2 ? DURATION_UNEVEN
                                                             : DURATION_UNKNOWN;
}

/* It ran between the launch whose event it has, and the read of its fault buffer. */
static void judge_untimed(const struct launch *launch)
{
    if (os_seconds() - launch->made_at <= watchdog_limit())
        return;
    cl_event read = launch->faults->batch->fetched;
    const int64_t before = event_time(launch->ran, CL_PROFILING_COMMAND_END),
                  asked = event_time(read, CL_PROFILING_COMMAND_QUEUED),
                  began = event_time(read, CL_PROFILING_COMMAND_START);
    const double seconds = (double)(began - (before > asked ? before : asked)) / 1e9;
    if (seconds <= watchdog_limit())
        return;
    note_duration(launch, seconds);
    json_t *finding = finding_new("watchdog-risk", SEVERITY_NOTE,
                                  "kernel `%s` has launches that were timed together, and with the "
                                  "commands between them they took %.3g s, which passes a "
                                  "watchdog of %g s",
                                  launch_name(launch), seconds, watchdog_limit());
    finding_set(finding, "hint", "`clsan profile` times each launch, without checks");
    send_launch_finding(finding, launch, "together");
}

void judge_ending(struct launch *launch, cl_int status)
{
    const double seconds = status == CL_COMPLETE && !launch->is_untimed ? seconds_of(launch) : 0,
                 timeout = session->settings.kernel_timeout;
    if (launch->is_hung)
        return;
    if (launch->is_stopped || (launch->faults && launch->faults->seen->stop) ||
        (timeout > 0 && seconds > timeout)) {
        tell_hang(launch);
    } else if (!(session->settings.checks & GROUP_SYNC)) {
        return;
    } else if (status == CL_OUT_OF_RESOURCES || status == LAUNCH_FAILED_NV) {
        tell_aborted(launch, status, 0);
    } else if (status == CL_COMPLETE) {
        const unsigned finished = launch->faults ? fault_buffer_finished(launch->faults) : 0;
        /* The counters wrap round. A count that is too high tells of no work-item that was lost. */
        const unsigned long long items = items_in(&launch->plan.range);
        const unsigned missing = (unsigned)(items - finished);
        if (launch->faults && missing && missing <= items)
            tell_aborted(launch, status, finished);
        if (launch->faults && launch->is_untimed) {
            judge_untimed(launch);
        } else {
            note_duration(launch, seconds);
            judge_time(launch, seconds);
        }
    }
}
