#include "supervise/supervise.h"

#include "cli/options.h"
#include "report/print.h"
#include "supervise/aftermath.h"
#include "supervise/processes.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { QUIET_MS = 50, WATCH_MS = 250, MESSAGES_AT_ONCE = 1024, MOST_TRIALS = 4096 };

static void add_now(struct run *run, json_t *finding)
{
    const json_t *added = report_add(&run->report, finding);
    if (added && run->found)
        run->found(added);
}

/* Ends the wait of the findings whose trial that is, which become notes; or of all, as they are. */
static void settle_trials(struct run *run, const char *excused)
{
    for (size_t i = 0; i < json_array_size(run->trials);) {
        json_t *finding = json_array_get(run->trials, i);
        if (excused && strcmp(string_at(finding, "retry_key"), excused) != 0) {
            i++;
            continue;
        }
        if (excused) {
            finding_set(finding, "severity", "%s", severity_name(SEVERITY_NOTE));
            finding_add_note(finding, NULL, "the program then tried again, with success");
        }
        add_now(run, json_incref(finding));
        json_array_remove(run->trials, i);
    }
}

/* Words for the user that are no finding. Each is printed once. */
static void tell_notice(const char *notice)
{
    static json_t *told;
    told = told ? told : json_object();
    if (!json_object_get(told, notice))
        complain("%s", notice);
    json_object_set_new(told, notice, json_true());
}

static void add_risks(struct run *run)
{
    const char *caller;
    json_t *finding;
    json_object_foreach (run->risks, caller, finding)
        add_now(run, json_incref(finding));
}

/* A failure that was ignored comes out before the error that it leads to. */
void run_add(struct run *run, json_t *finding)
{
    if (json_object_get(finding, "retry_key") && json_array_size(run->trials) < MOST_TRIALS) {
        json_array_append_new(run->trials, finding);
        return;
    }
    const bool is_error = severity_named(string_at(finding, "severity")) == SEVERITY_ERROR;
    run->is_hung |= is_error && strcmp(string_at(finding, "kind"), "kernel-hang") == 0;
    if (is_error)
        settle_trials(run, NULL);
    add_now(run, finding);
}

static void take(struct run *run, const struct message *message)
{
    char thread[32];
    json_t *name;
    snprintf(thread, sizeof thread, "%lld", (long long)message->head.subject);
    switch (message->head.kind) {
    case MESSAGE_FINDING:
        run_add(run, json_incref(message->json));
        break;
    case MESSAGE_NOTICE:
        tell_notice(message->body.bytes);
        break;
    case MESSAGE_RISKY_CALL:
        json_object_set(run->risks, thread, message->json);
        break;
    case MESSAGE_CALL_RETURNED:
        json_object_del(run->risks, thread);
        break;
    case MESSAGE_RETRY_SUCCEEDED:
        settle_trials(run, message->body.bytes);
        break;
    case MESSAGE_DEVICE:
        name = json_text(message->body);
        json_object_set_new(run->report.devices, json_string_value(name), json_true());
        json_decref(name);
        break;
    default:
        if (run->report.heard)
            run->report.heard(&run->report, message);
    }
    json_decref(message->json);
}

static void receive(struct run *run, int socket)
{
    struct message message;
    for (int i = 0; i < MESSAGES_AT_ONCE && receive_message(socket, &message); i++)
        take(run, &message);
    run->report.checked = session->checked;
    const unsigned long long excused = session->excused;
    run->report.launches = session->launches;
    run->unfinished = run->report.launches - run->report.checked - excused;
    run->was_attached = session->attached;
}

static void watch(struct run *run, const struct meeting *meeting, int signals, pid_t program)
{
    struct pollfd watched[] = {
        {meeting->findings, POLLIN, 0}, {meeting->rewriter, POLLIN, 0}, {signals, POLLIN, 0}};
    size_t known = ~(size_t)0;
    for (bool has_ended = false; !has_ended;) {
        const size_t count = json_object_size(run->report.findings);
        if (poll(watched, COUNT_OF(watched), count == known ? WATCH_MS : QUIET_MS) == 0 &&
            count != known) {
            known = count;
            if (run->progressed)
                run->progressed(run);
        }
        start_rewriters(meeting);
        has_ended = handle_signals(signals, program, &run->status);
        receive(run, meeting->findings);
        if (!has_ended)
            watch_compilers(run, meeting);
        if (run->is_hung && !has_ended)
            end_processes(program);
    }
}

static int refuse_program(const char *name)
{
    const int reason = errno;
    const bool is_here = reason == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0;
    complain("cannot run `%s`: %s%s%s", name, strerror(reason), is_here ? "; try ./" : "",
             is_here ? name : "");
    return reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int supervise(struct run *run)
{
    struct meeting meeting;
    const int signals = watch_signals();
    run->settings.triage.is_trial |= getenv(TRIAL_VARIABLE) != NULL;
    if (!prepare_captures(&run->settings.triage))
        return EXIT_USAGE;
    if (!meeting_open(&meeting, run->settings))
        return EXIT_SETUP;
    const pid_t program = start_program(&meeting, run->program, run->output);
    const int failure = program < 0 ? refuse_program(run->program[0]) : 0;
    run->trials = json_array();
    run->risks = json_object();
    if (!failure)
        watch(run, &meeting, signals, program);
    settle_trials(run, NULL);
    add_risks(run);
    if (!failure) {
        examine_deaths(run, &meeting);
        settle_captures(run, &meeting);
    }
    json_decref(run->trials);
    json_decref(run->risks);
    run->trials = run->risks = NULL;
    meeting_close(&meeting);
    return failure;
}
