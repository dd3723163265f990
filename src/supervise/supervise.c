#include "supervise/supervise.h"

#include "os/clock.h"
#include "os/drivers.h"
#include "os/inject.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/server.h"

enum { QUIET_MS = 50, WATCH_MS = 250 };

static int start_program(const struct run *run, const struct server *server)
{
    SCOPED struct text variables = {0};
    return os_start(
        &(struct os_command){.arguments = (const char *const *)run->program,
                             .variables = fields_array(span_of(&server->variables), &variables),
                             .streams = {OS_INPUT, run->output, OS_ERRORS}});
}

static int refuse_program(const char *name)
{
    const int reason = errno;
    char *advice OS_FREED = os_start_advice(name, reason);
    complain("cannot run `%s`: %s%s%s", name, strerror(reason), advice ? "; " : "",
             advice ? advice : "");
    return reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* The rewriters are children too. */
static bool has_ended(int program, struct os_ending *ending)
{
    while (os_take_signal(program))
        continue;
    for (int child; (child = os_wait(OS_ANY_CHILD, false, ending)) > 0;)
        if (child == program)
            return true;
    return false;
}

static void watch(struct run *run, const struct server *server, int program)
{
    const int channels[] = {server->messages, server->requests};
    if (run->progressed)
        run->progressed(&run->report);
    for (size_t known = SIZE_MAX;;) {
        const size_t count = json_object_size(run->report.findings);
        if (!os_await(channels, COUNT_OF(channels), count == known ? WATCH_MS : QUIET_MS) &&
            count != known) {
            known = count;
            if (run->progressed)
                run->progressed(&run->report);
        }
        server_answer(server);
        const bool is_over = has_ended(program, &run->ending);
        run->process = is_over ? 0 : program;
        take_messages(run, server->messages);
        if (is_over)
            return;
        watch_compilers(run);
        watch_waits(run);
        run->is_halted = run->halt_time > 0 && os_seconds() >= run->halt_time;
        if (run->is_hung || run->is_halted)
            os_end_tree(program);
    }
}

int supervise(struct run *run)
{
    struct server server;
    os_hold_signals();
    run->retried = json_array();
    run->repeated = json_array();
    run->risky = json_object();
    run->open_calls = json_object();
    run->settings.is_nested |= getenv(NESTED_VARIABLE) != NULL;
    run->settings.traces = run->settings.is_nested && getenv(TRACE_VARIABLE);
    if (run->settings.watchdog <= 0)
        run->settings.watchdog = os_watchdog_seconds();
    if (!prepare_captures(&run->settings))
        return EXIT_USAGE;
    if (!server_open(&server, &run->settings))
        return EXIT_SETUP;
    const int program = start_program(run, &server);
    const int failure = program < 0 ? refuse_program(run->program[0]) : 0;
    if (!failure) {
        watch(run, &server, program);
        log_open_calls(run);
        add_waiting_findings(run);
        examine_ending(run);
        finish_captures(run);
    }
    server_close(&server);
    return failure;
}

int signal_behind(struct os_ending ending)
{
    return ending.signal ? ending.signal : os_signal_in_status(ending.status);
}

void run_free(struct run *run)
{
    forget_rerun();
    session_remove();
    json_decref(run->retried);
    json_decref(run->repeated);
    json_decref(run->risky);
    json_decref(run->open_calls);
    report_free(&run->report);
}

static void add_note(struct run *run, const char *key, const char *hint, json_t *finding)
{
    finding_set(finding, "key", "%s", key);
    finding_set(finding, "hint", "%s", hint);
    run_add(run, finding);
}

static void add_missed(const char *program, const char *reason, void *run)
{
    SCOPED struct text key = text_new("missed %s", program);
    add_note(
        run, text_string(&key), "",
        finding_new("unchecked", SEVERITY_NOTE,
                    "clsan did not get into `%s`, so any OpenCL calls of that process were not "
                    "checked: %s",
                    program, reason));
}

/* A process that outlives the program may still be counting, so the launches are read last. */
void run_add_unchecked_notes(struct run *run)
{
    const struct report *report = &run->report;
    const unsigned long long finished = session->checked + session->unchecked;
    const unsigned long long unfinished = session->launches - finished;
    run->report.is_cut_short = unfinished || signal_behind(run->ending);
    os_each_missed(session_folder(), add_missed, run);
    if (unfinished)
        add_note(run, "unfinished",
                 run->ending.signal ? "" : "call clFinish before the program ends",
                 finding_new("unchecked", SEVERITY_NOTE,
                             "the program ended before the results of %llu launch%s were in",
                             unfinished, unfinished == 1 ? "" : "es"));
    if (report->left_out && report->left_out == report->launches)
        add_note(run, "none chosen",
                 "the pattern is a regular expression, and the launches that it matches count "
                 "from 1",
                 finding_new("unchecked", SEVERITY_NOTE,
                             "--kernel and --launches chose none of the %llu launches",
                             report->launches));
}
