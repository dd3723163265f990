/* Compilers that crash or hang. Each is confirmed in a process of its own, with no clsan in it. */
#include "base/files.h"
#include "base/store.h"
#include "capture/capture.h"
#include "compare/child.h"
#include "compare/trial.h"
#include "report/print.h"
#include "supervise/aftermath.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_LIMIT_S = 600, NOTICE_S = 30, WORTH_TELLING_S = 5, TRIAL_S = 60, MOST_EXAMINED = 3 };

struct inquiry {
    struct run *run;
    struct attempt *attempt;
    bool is_hang;
    double seconds; /* for each trial */
    struct text folder, subject;
    json_t *capture;
};

bool is_dead(int pid)
{
    struct text path = {0}, status = {0};
    text_format(&path, "/proc/%d/stat", pid);
    read_file(text_string(&path), PATH_MAX, &status);
    const char *name_end = strrchr(text_string(&status), ')');
    const bool is_gone = !name_end || starts_with(name_end, ") Z");
    text_free(&path);
    text_free(&status);
    return is_gone;
}

static double limit_of(const struct run *run)
{
    const double given = run->settings.triage.build_seconds;
    return given > 0 ? given : USUAL_LIMIT_S;
}

static bool inquiry_open(struct inquiry *inquiry, const struct meeting *meeting)
{
    struct text problem = {0};
    text_format(&inquiry->folder, ATTEMPT_FOLDER, meeting->folder.bytes,
                (int)(inquiry->attempt - meeting->whereabouts->attempts));
    inquiry->capture = capture_open(text_string(&inquiry->folder), false, &problem);
    if (*string_at(inquiry->capture, "kernel"))
        text_format(&inquiry->subject, "kernel `%s`", string_at(inquiry->capture, "kernel"));
    else
        text_add(&inquiry->subject, "a program");
    text_free(&problem);
    return inquiry->capture;
}

static void inquiry_close(struct inquiry *inquiry)
{
    json_decref(inquiry->capture);
    text_free(&inquiry->folder);
    text_free(&inquiry->subject);
}

static struct trial try(const struct inquiry *inquiry, enum mode mode, bool is_checked)
{
    struct trial trial = {.capture = inquiry->folder.bytes,
                          .device = -1,
                          .mode = mode,
                          .is_checked = is_checked,
                          .seconds = inquiry->seconds};
    run_trial(&trial);
    return trial;
}

static bool breaks_compiler(const struct trial *trial)
{
    return is_broken(trial) && trial->is_compiling;
}

/* It goes beside the other captures, or else into a folder of its own. */
static bool keep(const struct inquiry *inquiry, struct text *path)
{
    const char *captures = inquiry->run->settings.triage.captures, *base = getenv("TMPDIR");
    struct text draft = {0};
    const json_t *unit;
    size_t index;
    base = *captures ? captures : base && *base == '/' ? base : "/tmp";
    text_format(&draft, "%s/" DRAFT_PREFIX "%d-XXXXXX", base, getpid());
    bool is_kept = !draft.failed && mkdtemp(draft.bytes);
    json_array_foreach (json_object_get(inquiry->capture, "units"), index, unit) {
        const json_t *source = json_object_get(unit, "source");
        json_t *copy = is_kept ? capture_copy_file(inquiry->folder.bytes, source, draft.bytes,
                                                   string_at(source, "file"))
                               : NULL;
        is_kept = copy;
        json_decref(copy);
    }
    is_kept = is_kept && capture_save(draft.bytes, inquiry->capture) &&
              capture_publish(draft.bytes, base,
                              *captures ? "compiler-crash" : "clsan-compiler-crash", path);
    if (!is_kept)
        remove_folder(text_string(&draft));
    text_free(&draft);
    return is_kept;
}

/* Takes the finding. */
static void tell(const struct inquiry *inquiry, json_t *finding, bool is_drivers)
{
    const char *options =
        string_at(json_array_get(json_object_get(inquiry->capture, "units"), 0), "options");
    struct text stack = {0}, path = {0};
    read_in(inquiry->folder.bytes, ATTEMPT_STACK, &stack);
    json_object_set_new(finding, "stack", json_loads(text_string(&stack), 0, NULL));
    finding_set(finding, "kernel", "%s", string_at(inquiry->capture, "kernel"));
    finding_add_note(finding, NULL, "on %s, driver %s",
                     string_at(json_object_get(inquiry->capture, "device"), "name"),
                     string_at(json_object_get(inquiry->capture, "device"), "driver"));
    if (*options)
        finding_add_note(finding, NULL, "options: %s", options);
    if (keep(inquiry, &path))
        finding_set(finding, "hint", "%s; the source and options are kept in %s%s",
                    string_at(finding, "hint"), path.bytes,
                    is_drivers ? ", for `clsan reduce` and `clsan export`" : "");
    run_add(inquiry->run, finding);
    text_free(&stack);
    text_free(&path);
}

static void add_ways_round(const struct inquiry *inquiry, json_t *finding)
{
    const enum mode own = captured_mode(inquiry->capture);
    const char *const changes[MODES] = {[MODE_PLAIN] = own == MODE_FAST_MATH
                                                           ? "leaving out the fast-math options"
                                                           : "leaving out -cl-opt-disable",
                                        [MODE_UNOPTIMISED] = "-cl-opt-disable",
                                        [MODE_FAST_MATH] = "-cl-fast-relaxed-math"};
    struct text ways = {0};
    for (enum mode mode = MODE_PLAIN; mode <= MODE_FAST_MATH; mode++) {
        if (mode == own)
            continue;
        struct trial trial = try(inquiry, mode, false);
        if (trial.outcome == OUTCOME_RAN)
            text_format(&ways, "%s%s", ways.length ? ", or by " : "", changes[mode]);
        trial_free(&trial);
    }
    if (ways.length)
        finding_set(finding, "hint", "it is avoided by %s", ways.bytes);
    else
        finding_set(finding, "hint", "no change of optimisation or fast math avoids it");
    text_free(&ways);
}

static void blame_driver(const struct inquiry *inquiry, const struct trial *confirmation)
{
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_ERROR, "the driver's compiler %s %s %s",
                    confirmation->outcome == OUTCOME_HUNG ? "hung" : "crashed",
                    confirmation->has_built ? "at the first launch of" : "while it built",
                    text_string(&inquiry->subject));
    finding_add_note(finding, NULL, "confirmed in a separate process, without clsan: %s",
                     text_string(&confirmation->words));
    add_ways_round(inquiry, finding);
    tell(inquiry, finding, true);
}

static void blame_twin(const struct inquiry *inquiry)
{
    const char *key = inquiry->attempt->key;
    store_put(session->cache, SHUNNED_SHELF,
              (struct span){key, strnlen(key, sizeof inquiry->attempt->key)}, (struct span){"", 0});
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_ERROR,
                    "the driver's compiler %s on the checked copy of %s, which is clsan's fault "
                    "and not the program's",
                    inquiry->is_hang ? "hung" : "crashed", text_string(&inquiry->subject));
    finding_add_note(finding, NULL, "as written, the kernel compiles in a separate process");
    finding_set(finding, "hint",
                "run again, and that kernel runs unchecked; please tell clsan's developers");
    tell(inquiry, finding, false);
}

static void tell_unconfirmed(const struct inquiry *inquiry)
{
    json_t *finding = finding_new(
        "compiler-crash", SEVERITY_ERROR, "the driver's compiler %s while it built %s",
        inquiry->is_hang ? "passed --build-timeout" : "crashed", text_string(&inquiry->subject));
    finding_add_note(finding, NULL, "not confirmed: the same build ends in a separate process");
    finding_set(finding, "hint",
                "look for damage to the host's heap, for another thread's fault, and for a second "
                "LLVM in the process");
    tell(inquiry, finding, false);
}

/* Whether it was the compiler. `has_crashed` says that the process is known to have. */
static bool examine(struct inquiry *inquiry, bool has_crashed)
{
    const enum stage stage = inquiry->attempt->stage;
    const bool is_certain = inquiry->is_hang || has_crashed;
    struct trial native = try(inquiry, MODE_CAPTURED, false), checked = {0};
    bool is_told = true;
    if (breaks_compiler(&native)) {
        blame_driver(inquiry, &native);
    } else if (stage == STAGE_BUILD) {
        if ((is_told = is_certain && !interruption()))
            tell_unconfirmed(inquiry);
    } else {
        const bool is_twins = stage == STAGE_TWIN && is_certain;
        if (!is_twins && inquiry->run->settings.checks & GROUPS_ON_DEVICE)
            checked = try(inquiry, MODE_CAPTURED, true);
        const bool only_twin_breaks =
            breaks_compiler(&checked) ||
            (checked.outcome == OUTCOME_CRASHED && native.outcome == OUTCOME_RAN);
        if ((is_told = !interruption() && (is_twins || only_twin_breaks)))
            blame_twin(inquiry);
    }
    trial_free(&native);
    trial_free(&checked);
    return is_told;
}

/* A launch that has not started may only be waiting for other commands, so it gets the whole time
 * again in a process of its own. */
void watch_compilers(struct run *run, const struct meeting *meeting)
{
    static double told[ATTEMPT_SLOTS], examined[ATTEMPT_SLOTS];
    const double limit = limit_of(run);
    for (int i = 0; i < ATTEMPT_SLOTS && !run->is_hung; i++) {
        struct attempt *attempt = &meeting->whereabouts->attempts[i];
        const enum stage stage = attempt->stage;
        const double since = attempt->since, age = monotonic_seconds() - since;
        if (stage == STAGE_NONE || examined[i] == since ||
            (age < limit && (age < NOTICE_S || told[i] == since)) || is_dead(attempt->pid))
            continue;
        if (age < limit && stage != STAGE_LAUNCH)
            complain("the driver has been compiling for %d s; --build-timeout=SECONDS says when "
                     "that is a hang",
                     NOTICE_S);
        told[i] = since;
        if (age < limit)
            continue;
        examined[i] = since;
        struct inquiry inquiry = {.run = run,
                                  .attempt = attempt,
                                  .is_hang = true,
                                  .seconds =
                                      stage == STAGE_LAUNCH || limit < TRIAL_S ? limit : TRIAL_S};
        run->is_hung = inquiry_open(&inquiry, meeting) && examine(&inquiry, false);
        inquiry_close(&inquiry);
    }
}

static void add_kernels(struct text *words, const struct queue_slot *queue)
{
    const unsigned long long count = queue->launches;
    text_format(words, "%s %llu launch%s",
                words->length ? ", and had not waited for" : "had not waited for", count,
                count == 1 ? "" : "es");
    for (unsigned long long i = count > NAMES_KEPT ? count - NAMES_KEPT : 0, shown = 0; i < count;
         i++)
        text_format(words, "%s`%.*s`",
                    shown++              ? ", "
                    : count > NAMES_KEPT ? ", the last of them "
                                         : ": ",
                    NAME_BYTES, queue->kernels[i % NAMES_KEPT]);
}

static void tell_calls(const struct whereabouts *whereabouts)
{
    struct text words = {0};
    for (int i = 0; i < CALL_SLOTS; i++)
        if (whereabouts->calls[i].pid && is_dead(whereabouts->calls[i].pid))
            text_format(&words, "%s %.*s", words.length ? " and" : "was in",
                        (int)sizeof whereabouts->calls[i].name, whereabouts->calls[i].name);
    for (int i = 0; i < QUEUE_SLOTS; i++)
        if (whereabouts->queues[i].pid && is_dead(whereabouts->queues[i].pid))
            add_kernels(&words, &whereabouts->queues[i]);
    complain("when it ended, the program %s",
             words.length ? words.bytes : "was in no OpenCL call, and had no launch in flight");
    text_free(&words);
}

static void tell_interrupted(struct inquiry *inquiry)
{
    const double age = monotonic_seconds() - inquiry->attempt->since;
    if (inquiry->attempt->stage != STAGE_BUILD || age < WORTH_TELLING_S)
        return;
    json_t *finding =
        finding_new("compiler-crash", SEVERITY_NOTE,
                    "the program was stopped when the driver had been compiling for %.0f s", age);
    finding_set(finding, "hint", "--build-timeout=SECONDS confirms a hang");
    tell(inquiry, finding, true);
}

/* A shell that the program is run by gives a signal as 128 more. */
void examine_deaths(struct run *run, const struct meeting *meeting)
{
    const int status = WIFEXITED(run->status) ? WEXITSTATUS(run->status) : 0;
    const int signal = WIFSIGNALED(run->status)       ? WTERMSIG(run->status)
                       : status > 128 && status < 160 ? status - 128
                                                      : 0;
    const bool has_crashed = signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS ||
                             signal == SIGILL || signal == SIGFPE || signal == SIGTRAP;
    bool is_told = run->is_hung || run->settings.triage.is_trial;
    for (int i = 0, examined = 0; i < ATTEMPT_SLOTS && examined < MOST_EXAMINED && !run->is_hung;
         i++) {
        struct attempt *attempt = &meeting->whereabouts->attempts[i];
        if (attempt->stage == STAGE_NONE || (attempt->stage == STAGE_LAUNCH && !run->status) ||
            !is_dead(attempt->pid))
            continue;
        struct inquiry inquiry = {.run = run,
                                  .attempt = attempt,
                                  .seconds = limit_of(run) < TRIAL_S ? limit_of(run) : TRIAL_S};
        if (inquiry_open(&inquiry, meeting) && signal && !has_crashed)
            tell_interrupted(&inquiry);
        else if (inquiry.capture)
            is_told |= examine(&inquiry, has_crashed);
        inquiry_close(&inquiry);
        examined++;
    }
    if (signal && !is_told && run->was_attached && (has_crashed || WIFSIGNALED(run->status)))
        tell_calls(meeting->whereabouts);
}
