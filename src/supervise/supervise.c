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
        if (excused && strcmp(string_at(finding, "trial"), excused) != 0) {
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

/* A thread is passing on a call that breaks a rule, or is back from it. */
static void note_risk(struct run *run, json_t *message)
{
    json_t *finding = json_object_get(message, "risk");
    if (finding)
        json_object_set(run->risks, string_at(message, "caller"), finding);
    else
        json_object_del(run->risks, string_at(message, "caller"));
    json_decref(message);
}

static void add_risks(struct run *run)
{
    const char *caller;
    json_t *finding;
    json_object_foreach (run->risks, caller, finding)
        add_now(run, json_incref(finding));
}

/* A failure that was ignored comes out before the error that it leads to. */
void run_add(struct run *run, json_t *message)
{
    if (json_object_get(message, "caller")) {
        note_risk(run, message);
        return;
    }
    if (json_object_get(message, "trial") && json_array_size(run->trials) < MOST_TRIALS) {
        json_array_append_new(run->trials, message);
        return;
    }
    if (json_object_get(message, "notice"))
        tell_notice(string_at(message, "notice"));
    const bool is_error = severity_named(string_at(message, "severity")) == SEVERITY_ERROR;
    run->is_hung |= is_error && strcmp(string_at(message, "kind"), "kernel-hang") == 0;
    if (json_object_get(message, "excuses"))
        settle_trials(run, string_at(message, "excuses"));
    else if (is_error)
        settle_trials(run, NULL);
    add_now(run, message);
}

static void receive(struct run *run, int socket)
{
    static char message[LARGEST_DATAGRAM];
    ssize_t length;
    for (int i = 0;
         i < MESSAGES_AT_ONCE && (length = recv(socket, message, sizeof message, 0)) >= 0; i++)
        run_add(run, json_loadb(message, (size_t)length, JSON_ALLOW_NUL, NULL));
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
