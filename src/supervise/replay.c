#include "supervise/replay.h"

#include "os/clock.h"
#include "supervise/child.h"
#include "supervise/parts.h"

/* The compiler's first error, or else the launcher's last line. */
static void add_complaint(const char *log, struct text *words)
{
    const char *line = find_any_case(log, "error: ");
    for (const char *at = log; !line && (at = strstr(at, " failed with ")); at++)
        for (line = at; line > log && line[-1] != '\n';)
            line--;
    if (line)
        text_format(words, ": %.*s", (int)strcspn(line, "\n"), line);
}

/* The launcher names the device before the build, and the call that has failed after its log. */
static void add_build_log(const char *log, struct text *out)
{
    const char *device = strstr(log, "device: "), *start = device ? next_line(device) : log;
    text_add(out, start + strspn(start, "\n"));
    while (out->length && isspace((unsigned char)out->bytes[out->length - 1]))
        out->bytes[--out->length] = '\0';
}

/* LLVM ends the process with a status of its own at a fatal error. The launcher always says why it
 * does so. Under clsan, the status tells of a signal as a shell's does. */
static void judge(struct replay *replay, const struct child *child, const char *stages,
                  const char *log)
{
    const int status = child->ending.status;
    const bool has_run = strstr(stages, "run") || strstr(stages, "read") || strstr(stages, "sent");
    const char *place = has_run             ? "while it ran"
                        : replay->has_built ? "as the launch started"
                        : *stages           ? "in the build"
                                            : "before the build";
    replay->signal = replay->is_checked && os_signal_in_status(status) ? os_signal_in_status(status)
                                                                       : child->ending.signal;
    replay->is_compiling = *stages && !has_run;
    if (child->is_late) {
        replay->outcome = OUTCOME_HUNG;
        text_format(&replay->words, "no end in %g s %s", replay->seconds, place);
    } else if (replay->signal ||
               (status && replay->is_compiling && !strstr(log, " failed with "))) {
        replay->outcome = OUTCOME_CRASHED;
        text_format(&replay->words, "crash %s (%s)", place,
                    replay->signal ? os_signal_name(replay->signal)
                                   : "the driver ended the process");
    } else if (status || (replay->is_checked && strstr(log, " failed with "))) {
        /* With an error found, clsan's status says nothing of the program's. */
        replay->outcome = OUTCOME_FAILED;
        text_add(&replay->words, replay->has_built || !status ? "failure" : "no build");
        add_complaint(log, &replay->words);
        if (!replay->has_built && *stages)
            add_build_log(log, &replay->build_log);
    }
}

void run_replay(struct replay *replay)
{
    const struct path self = command_path(), replayer = part_path(REPLAY_FILE);
    SCOPED struct text stages = {0}, log = {0}, report = {0};
    SCOPED struct text timeout = text_new("--kernel-timeout=%g", replay->kernel_seconds);
    char device[16], mode[16];
    make_scratch(&replay->folder);
    snprintf(device, sizeof device, "%d", replay->device);
    snprintf(mode, sizeof mode, "%d", replay->mode);
    const char *const arguments[] = {self.bytes,
                                     "--json=report.json",
                                     "--error-exitcode=0",
                                     "--check=-leak,suspect",
                                     replay->kernel_seconds > 0 ? text_string(&timeout)
                                                                : "--error-exitcode=0",
                                     "--",
                                     replayer.bytes,
                                     replay->capture,
                                     device,
                                     mode,
                                     replay->source ? replay->source : "",
                                     ".",
                                     NULL};
    struct child child = {.arguments = arguments + (replay->is_checked ? 0 : 6),
                          .folder = replay->folder.bytes,
                          .seconds = replay->seconds,
                          .start_file = "stage"};
    const double start = os_seconds();
    const bool has_ended = run_child(&child);
    replay->took = os_seconds() - start;
    read_in(replay->folder.bytes, "stage", &stages);
    read_in(replay->folder.bytes, "log", &log);
    read_in(replay->folder.bytes, "report.json", &report);
    replay->report = json_loads(text_string(&report), 0, NULL);
    replay->has_built = strstr(text_string(&stages), "start");
    replay->outcome = has_ended ? OUTCOME_RAN : OUTCOME_FAILED;
    if (has_ended)
        judge(replay, &child, text_string(&stages), text_string(&log));
}

void replay_free(struct replay *replay)
{
    if (replay->folder.length)
        os_remove_folder(replay->folder.bytes);
    text_free(&replay->folder);
    text_free(&replay->words);
    text_free(&replay->build_log);
    json_decref(replay->report);
    replay->report = NULL;
}

bool is_broken(const struct replay *replay)
{
    return replay->outcome == OUTCOME_CRASHED || replay->outcome == OUTCOME_HUNG;
}
