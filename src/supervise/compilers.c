/* Compilers that crash or hang. Each is confirmed in a process of its own, with no clsan in it. */
#include "supervise/supervise.h"

#include "base/store.h"
#include "capture/capture.h"
#include "os/clock.h"
#include "report/print.h"
#include "supervise/child.h"
#include "supervise/progress.h"
#include "supervise/replay.h"

enum { USUAL_LIMIT_S = 600, NOTICE_S = 30, WORTH_TELLING_S = 5, REPLAY_S = 60, MOST_EXAMINED = 3 };

struct incident {
    struct run *run;
    struct compilation *compilation;
    bool is_hang;
    double seconds; /* for each replay */
    const char *folder, *subject;
    json_t *capture;
};

static double limit_of(const struct run *run)
{
    const double given = run->settings.build_timeout;
    return given > 0 ? given : USUAL_LIMIT_S;
}

static struct replay replay_alone(const struct incident *incident, enum mode mode, bool is_checked)
{
    struct replay replay = {.capture = incident->folder,
                            .device = -1,
                            .mode = mode,
                            .is_checked = is_checked,
                            .seconds = incident->seconds};
    run_replay(&replay);
    return replay;
}

static bool breaks_compiler(const struct replay *replay)
{
    return is_broken(replay) && replay->is_compiling;
}

/* It goes beside the other captures, or else into a folder of its own. */
static bool keep_source(const struct incident *incident, struct text *path)
{
    const char *captures = incident->run->settings.captures;
    const char *base = *captures ? captures : os_temporary_folder();
    SCOPED struct text draft = text_new("%s/" DRAFT_PREFIX "%d-XXXXXX", base, os_process_id());
    bool is_kept = !draft.failed && os_make_unique_folder(draft.bytes);
    EACH_AT (unit, incident->capture, "units") {
        const json_t *source = json_object_get(unit, "source");
        json_auto_t *copy = is_kept ? capture_copy_file(incident->folder, source, draft.bytes,
                                                        string_at(source, "file"))
                                    : NULL;
        is_kept = copy;
    }
    is_kept = is_kept && capture_save(draft.bytes, incident->capture) &&
              capture_publish(draft.bytes, base,
                              *captures ? "compiler-crash" : "clsan-compiler-crash", path);
    if (!is_kept)
        os_remove_folder(text_string(&draft));
    return is_kept;
}

/* Takes the finding. */
static void add_finding(const struct incident *incident, json_t *finding, bool is_drivers)
{
    const char *options = string_at(item_at(incident->capture, "units", 0), "options");
    SCOPED struct text stack = {0}, path = {0};
    read_in(incident->folder, COMPILATION_STACK, &stack);
    json_object_set_new(finding, "stack", json_loads(text_string(&stack), 0, NULL));
    finding_set(finding, "kernel", "%s", string_at(incident->capture, "kernel"));
    finding_add_note(finding, NULL, "on %s, driver %s",
                     string_at(json_object_get(incident->capture, "device"), "name"),
                     string_at(json_object_get(incident->capture, "device"), "driver"));
    if (*options)
        finding_add_note(finding, NULL, "options: %s", options);
    if (keep_source(incident, &path))
        finding_set(finding, "hint", "%s%sthe source and options are kept in %s%s",
                    string_at(finding, "hint"), *string_at(finding, "hint") ? "; " : "", path.bytes,
                    is_drivers ? ", for `clsan reduce` and `clsan export`" : "");
    run_add(incident->run, finding);
}

static void add_workarounds(const struct incident *incident, json_t *finding)
{
    const enum mode own = captured_mode(incident->capture);
    const char *const changes[MODES] = {[MODE_PLAIN] = own == MODE_FAST_MATH
                                                           ? "leaving out the fast-math options"
                                                           : "leaving out -cl-opt-disable",
                                        [MODE_UNOPTIMISED] = "-cl-opt-disable",
                                        [MODE_FAST_MATH] = "-cl-fast-relaxed-math"};
    SCOPED struct text ways = {0};
    for (enum mode mode = MODE_PLAIN; mode <= MODE_FAST_MATH; mode++) {
        if (mode == own)
            continue;
        struct replay replay = replay_alone(incident, mode, false);
        if (replay.outcome == OUTCOME_RAN)
            text_format(&ways, "%s%s", ways.length ? ", or by " : "", changes[mode]);
        replay_free(&replay);
    }
    if (ways.length)
        finding_set(finding, "hint", "it is avoided by %s", ways.bytes);
    else
        finding_set(finding, "hint", "no change of optimisation or fast math avoids it");
}

static void blame_driver(const struct incident *incident, const struct replay *confirmation)
{
    json_t *finding = finding_new(
        "compiler-crash", SEVERITY_ERROR, "the driver's compiler %s %s %s",
        confirmation->outcome == OUTCOME_HUNG ? "hung" : "crashed",
        confirmation->has_built ? "at the first launch of" : "while it built", incident->subject);
    finding_add_note(finding, NULL, "confirmed in a separate process, without clsan: %s",
                     text_string(&confirmation->words));
    add_workarounds(incident, finding);
    add_finding(incident, finding, true);
}

static void blame_twin(const struct incident *incident)
{
    const char *key = incident->compilation->key;
    store_put(session->cache, CRASHING_TWINS,
              (struct span){key, length_within(key, sizeof incident->compilation->key)},
              (struct span){"", 0});
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_ERROR,
                    "the driver's compiler %s on the checked copy of %s, which is clsan's fault "
                    "and not the program's",
                    incident->is_hang ? "hung" : "crashed", incident->subject);
    finding_add_note(finding, NULL, "as written, the kernel compiles in a separate process");
    finding_set(finding, "hint",
                "run again, and that kernel runs unchecked; please tell clsan's developers");
    add_finding(incident, finding, false);
}

static void tell_unconfirmed(const struct incident *incident)
{
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_ERROR, "the driver's compiler %s while it built %s",
                    incident->is_hang ? "passed --build-timeout" : "crashed", incident->subject);
    finding_add_note(finding, NULL, "not confirmed: the same build ends in a separate process");
    add_finding(incident, finding, false);
}

/* Whether it was the compiler. `has_crashed` says that the process is known to have. */
static bool examine(struct incident *incident, bool has_crashed)
{
    const enum stage stage = incident->compilation->stage;
    const bool is_certain = incident->is_hang || has_crashed;
    struct replay native = replay_alone(incident, MODE_CAPTURED, false), checked = {0};
    bool is_told = true;
    if (breaks_compiler(&native)) {
        blame_driver(incident, &native);
    } else if (stage == STAGE_BUILD) {
        if ((is_told = is_certain && !interruption()))
            tell_unconfirmed(incident);
    } else {
        const bool is_twins = stage == STAGE_TWIN && is_certain;
        if (!is_twins && incident->run->settings.checks & GROUPS_ON_DEVICE)
            checked = replay_alone(incident, MODE_CAPTURED, true);
        const bool only_twin_breaks =
            breaks_compiler(&checked) ||
            (checked.outcome == OUTCOME_CRASHED && native.outcome == OUTCOME_RAN);
        if ((is_told = !interruption() && (is_twins || only_twin_breaks)))
            blame_twin(incident);
    }
    replay_free(&native);
    replay_free(&checked);
    return is_told;
}

static void tell_interrupted(struct incident *incident)
{
    const double age = os_seconds() - incident->compilation->since;
    if (incident->compilation->stage != STAGE_BUILD || age < WORTH_TELLING_S)
        return;
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_NOTE,
                    "the program was stopped when the driver had been compiling for %.0f s", age);
    finding_set(finding, "hint", "--build-timeout=SECONDS confirms a hang");
    add_finding(incident, finding, true);
}

/* Whether a finding blames the compiler. `signal` is what ended the program, or 0. */
static bool examine_slot(struct run *run, int slot, bool is_hang, int signal)
{
    struct compilation *compilation = &session->compilations[slot];
    SCOPED struct text problem = {0}, folder = text_new(COMPILATION_FOLDER, session_folder(), slot);
    json_auto_t *capture = capture_open(text_string(&folder), false, &problem);
    const char *kernel = string_at(capture, "kernel");
    SCOPED struct text subject = *kernel ? text_new("kernel `%s`", kernel) : text_new("a program");
    const double limit = limit_of(run);
    const bool needs_limit = limit < REPLAY_S || (is_hang && compilation->stage == STAGE_LAUNCH);
    struct incident incident = {
        run,          compilation,           is_hang, needs_limit ? limit : REPLAY_S,
        folder.bytes, text_string(&subject), capture};
    const bool is_interrupted = signal && os_signal_kind(signal) > OS_SIGNAL_CRASH;
    if (capture && is_interrupted)
        tell_interrupted(&incident);
    return capture && !is_interrupted && examine(&incident, signal != 0);
}

static void show_compilation(const struct compilation *compilation)
{
    const enum stage stage = compilation->stage;
    if ((stage == STAGE_TWIN || (stage == STAGE_LAUNCH && compilation->has_turn)) &&
        os_is_alive(compilation->pid)) {
        SCOPED struct text kernel = text_new("%.*s", NAME_BYTES, compilation->kernel);
        show_progress("compiling the checked copy of", text_string(&kernel));
    }
}

/* A launch that has not started may only be waiting for other commands, so it gets the whole time
 * again in a process of its own. */
void watch_compilers(struct run *run)
{
    static double told[COMPILATION_SLOTS], examined[COMPILATION_SLOTS];
    const double limit = limit_of(run);
    for (int i = 0; i < COMPILATION_SLOTS && !run->is_hung; i++) {
        struct compilation *compilation = &session->compilations[i];
        const enum stage stage = compilation->stage;
        const double since = compilation->since, age = os_seconds() - since;
        show_compilation(compilation);
        if (stage == STAGE_NONE || examined[i] == since ||
            (age < limit && (age < NOTICE_S || told[i] == since)) || !os_is_alive(compilation->pid))
            continue;
        if (age < limit && stage != STAGE_LAUNCH)
            complain("the driver has been compiling for %d s; --build-timeout=SECONDS says when "
                     "that is a hang",
                     NOTICE_S);
        told[i] = since;
        if (age < limit)
            continue;
        examined[i] = since;
        run->is_hung = examine_slot(run, i, true, 0);
    }
}

static void tell_calls(void)
{
    SCOPED struct text words = {0};
    for (int i = 0; i < CALL_SLOTS; i++)
        if (session->calls[i].pid && !os_is_alive(session->calls[i].pid))
            text_format(&words, "%s %.*s", words.length ? " and" : "was in",
                        (int)sizeof session->calls[i].name, session->calls[i].name);
    for (int i = 0; i < QUEUE_SLOTS; i++)
        if (session->queues[i].pid && !os_is_alive(session->queues[i].pid)) {
            text_add(&words, words.length ? ", and had not waited for " : "had not waited for ");
            add_launches_in_flight(&words, &session->queues[i]);
        }
    complain("when it ended, the program %s",
             words.length ? words.bytes : "was in no OpenCL call, and had no launch in flight");
}

void examine_ending(struct run *run)
{
    if (run->is_halted)
        return;
    const int signal = signal_behind(run->ending);
    const bool has_crashed = os_signal_kind(signal) <= OS_SIGNAL_CRASH;
    bool is_told = run->is_hung || run->settings.is_nested;
    for (int i = 0, examined = 0;
         i < COMPILATION_SLOTS && examined < MOST_EXAMINED && !run->is_hung; i++) {
        struct compilation *compilation = &session->compilations[i];
        if (compilation->stage == STAGE_NONE ||
            (compilation->stage == STAGE_LAUNCH && !run->ending.status) ||
            os_is_alive(compilation->pid))
            continue;
        is_told |= examine_slot(run, i, false, signal);
        examined++;
    }
    if (signal && !is_told && session->attached && (has_crashed || run->ending.signal))
        tell_calls();
}
