/* Says what the program is waiting for, once that has taken long. It is no finding, since a correct
 * program may wait for as long as it likes. */
#include "supervise/supervise.h"

#include "os/clock.h"

enum { LONG_WAIT_S = 10, WATCHDOGS_IN_A_LONG_WAIT = 5 };

void add_launches_in_flight(struct text *words, const struct queue_slot *queue)
{
    const unsigned long long count = queue->launches;
    text_format(words, "%llu launch%s", count, count == 1 ? "" : "es");
    for (unsigned long long i = count > NAMES_KEPT ? count - NAMES_KEPT : 0, shown = 0; i < count;
         i++)
        text_format(words, "%s`%.*s`",
                    shown++              ? ", "
                    : count > NAMES_KEPT ? ", the last of them "
                                         : ": ",
                    NAME_BYTES, queue->kernels[i % NAMES_KEPT]);
}

static bool may_be_compiling(int process)
{
    for (int i = 0; i < COMPILATION_SLOTS; i++)
        if (session->compilations[i].pid == process &&
            session->compilations[i].stage == STAGE_LAUNCH)
            return true;
    return false;
}

/* A wait for events may be for any of the process's queues. */
static void tell_wait(const struct run *run, const struct call_slot *call, double seconds)
{
    SCOPED struct text launches = {0};
    for (int i = 0; i < QUEUE_SLOTS; i++) {
        const struct queue_slot *queue = &session->queues[i];
        if (queue->pid == call->pid && (!call->queue || call->queue == queue->queue)) {
            text_add(&launches, launches.length ? ", and " : "");
            add_launches_in_flight(&launches, queue);
        }
    }
    SCOPED struct text words =
        text_new("%.*s has waited %g s for %s", (int)sizeof call->name, call->name, seconds,
                 launches.length ? launches.bytes : "earlier commands");
    if (call->has_open_user_events)
        text_add(&words, "; a user event was not set when it began");
    else if (may_be_compiling(call->pid))
        text_add(&words, "; the driver may still be compiling");
    if (run->settings.kernel_timeout <= 0)
        text_add(&words, "; " TIMEOUT_ADVICE);
    tell_notice(span_of(&words));
}

void watch_waits(const struct run *run)
{
    static double told[CALL_SLOTS];
    const double scaled = WATCHDOGS_IN_A_LONG_WAIT * run->settings.watchdog;
    const double limit = scaled > 0 && scaled < LONG_WAIT_S ? scaled : LONG_WAIT_S;
    const double now = os_seconds();
    for (int i = 0; i < CALL_SLOTS && run->prints_findings; i++) {
        const struct call_slot *call = &session->calls[i];
        const double since = call->waiting_since;
        if (since <= 0 || now - since < limit || told[i] == since)
            continue;
        told[i] = since;
        if (os_is_alive(call->pid))
            tell_wait(run, call, limit);
    }
}
