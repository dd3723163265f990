/* What the command does with the messages of protocol/messages.h. run_add is here too. */
#include "supervise/supervise.h"

#include "os/clock.h"
#include "report/print.h"
#include "report/suppressions.h"
#include "report/variables.h"
#include "supervise/scopes.h"

enum { MESSAGES_AT_ONCE = 1024, MOST_RETRIED = 4096 };

static bool is_error(const json_t *finding)
{
    return severity_named(string_at(finding, "severity")) == SEVERITY_ERROR;
}

/* The layer says when its call is over. That may never be, as with a kernel that does not end. */
static void begin_halt(struct run *run)
{
    enum { GRACE_S = 2, GRACE_TO_CAPTURE_S = 30 };
    if (!atomic_exchange(&session->is_halting, true))
        run->halt_time = os_seconds() + (*run->settings.captures ? GRACE_TO_CAPTURE_S : GRACE_S);
}

static void add_now(struct run *run, json_t *finding)
{
    json_auto_t *order = json_incref(json_object_get(finding, "rerun"));
    struct report *report = report_for(run, finding);
    json_t *added = report_add(report, finding) ? finding : NULL;
    if (order && run->is_hung && run->process)
        os_end_tree(run->process);
    if (order && added && run->progressed)
        run->progressed(&run->report);
    fetch_values(run, order, added);
    /* A scope's client shows its findings, unless the program is to stop at them. */
    const bool is_held = report != &run->report && !run->settings.breaks && !run->settings.halts;
    if (!added || !run->prints_findings || is_held)
        return;
    print_finding(added);
    session->stops_owed += is_error(added) && !json_object_get(added, "retry_key");
    if (is_error(added) && run->settings.halts)
        begin_halt(run);
}

/* Ends the wait of the findings that have this key, which become notes; or of all, as they are. */
static void end_retries(struct run *run, const char *key, bool was_probe)
{
    for (size_t i = 0; i < json_array_size(run->retried);) {
        json_t *finding = json_array_get(run->retried, i);
        if (key && strcmp(string_at(finding, "retry_key"), key) != 0) {
            i++;
            continue;
        }
        if (key) {
            finding_set(finding, "severity", "%s", severity_name(SEVERITY_NOTE));
            finding_add_note(finding, NULL,
                             was_probe
                                 ? "the program allocated until that failed, and then gave the "
                                   "memory back unused, as one does that measures what is free"
                                 : "the program then tried again, with success");
        }
        add_now(run, json_incref(finding));
        json_array_remove(run->retried, i);
    }
}

/* A failure that was ignored comes out before the error that it leads to. */
void run_add(struct run *run, json_t *finding)
{
    if (json_object_get(finding, "retry_key") && json_array_size(run->retried) < MOST_RETRIED) {
        json_array_append_new(run->retried, finding);
        return;
    }
    if (is_error(finding)) {
        run->is_hung |=
            !run->settings.traces && strcmp(string_at(finding, "kind"), "kernel-hang") == 0;
        end_retries(run, NULL, false);
    }
    add_now(run, finding);
}

void tell_notice(struct span notice)
{
    static struct text told;
    for (struct span list = span_of(&told), earlier; fields_take(&list, &earlier);)
        if (strcmp(earlier.bytes, notice.bytes) == 0)
            return;
    complain("%s", notice.bytes);
    fields_add(&told, notice);
}

static void note_risky_call(struct run *run, const struct received_message *message)
{
    SCOPED struct text thread =
        text_new("%d %lld", message->head.process, (long long)message->head.subject);
    json_object_del(run->risky, text_string(&thread));
    json_object_set(run->risky, text_string(&thread), message->json);
}

/* A failure that the program may yet try again is not printed until that is known, and by then its
 * call is over. */
static void answer_break(const struct run *run, bool has_debugger, json_t *failure)
{
    static bool has_explained;
    if (!has_debugger && !has_explained && run->settings.breaks)
        complain("--break finds no debugger to stop; that goes inside, as in `clsan --break gdb "
                 "--args PROGRAM`");
    has_explained |= !has_debugger;
    if (has_debugger && failure) {
        symbolise_finding(failure);
        if (!suppress(run->report.suppressions, failure)) {
            complain("stopping at a failed call: %s", string_at(failure, "message"));
            session->stops_owed++;
        }
    }
    session->breaks_answered++;
}

/* It comes before the finding is added, which may take the time of a rerun. */
static void expect_repeats(struct run *run, const json_t *finding)
{
    const uint64_t key = (uint64_t)integer_at(finding, "repeat_key");
    struct repeat *slot = repeat_slot(key);
    if (!key || slot->key || json_array_size(run->repeated) == MOST_REPEATED)
        return;
    json_t *copy = json_deep_copy(finding);
    json_object_del(copy, "rerun");
    if (json_array_append_new(run->repeated, copy) == 0)
        slot->key = key;
}

/* They end no retries: the layer sends an error that would. */
static void take_repeats(struct run *run)
{
    EACH_ITEM (first, run->repeated) {
        struct repeat *slot = repeat_slot((uint64_t)integer_at(first, "repeat_key"));
        if (!slot->count)
            continue;
        json_t *finding = json_deep_copy(first);
        set_integer(finding, "count", atomic_exchange(&slot->count, 0));
        add_now(run, finding);
    }
}

static void take(struct run *run, const struct received_message *message)
{
    switch (message->head.kind) {
    case MESSAGE_FINDING:
        expect_repeats(run, message->json);
        run_add(run, json_incref(message->json));
        break;
    case MESSAGE_DEVICE:
        add_to_set(run->report.devices, message->body);
        break;
    case MESSAGE_NOTICE:
        tell_notice(message->body);
        break;
    case MESSAGE_RISKY_CALL:
    case MESSAGE_CALL_RETURNED:
        note_risky_call(run, message);
        break;
    case MESSAGE_RETRY_SUCCEEDED:
        end_retries(run, message->body.bytes, message->head.value);
        break;
    case MESSAGE_RANGE_TO_CHECK:
        if (describe_overrun(message->json))
            run_add(run, json_incref(message->json));
        break;
    case MESSAGE_BREAK:
        answer_break(run, message->head.value, message->json);
        break;
    case MESSAGE_HALT:
        run->halt_time = os_seconds();
        break;
    case MESSAGE_LOGGED_CALL:
        log_call(run, message);
        break;
    case MESSAGE_TAKE_FINDINGS:
        take_repeats(run);
        hand_over_findings(run, message->head.process, message->head.value);
        break;
    case MESSAGE_SET_ASIDE:
        set_finding_aside(message->head.value);
        break;
    default:
        times_take(&run->report.times, message);
    }
}

void take_messages(struct run *run, int channel)
{
    struct received_message message;
    for (int i = 0; i < MESSAGES_AT_ONCE && receive_message(channel, &message); i++) {
        take(run, &message);
        json_decref(message.json);
    }
    take_repeats(run);
    run->report.checked = session->checked;
    run->report.sampled = session->sampled;
    run->report.unwatched = session->unwatched;
    run->report.left_out = session->left_out;
    run->report.lacks_watchpoints = session->lacks_watchpoints;
    run->report.launches = session->launches;
    run->report.is_unattached = !session->attached;
}

void add_waiting_findings(struct run *run)
{
    end_retries(run, NULL, false);
    EACH_MEMBER (thread, finding, run->risky)
        add_now(run, json_incref(finding));
    release_scopes(run);
}
