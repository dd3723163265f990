#include "compare/trial.h"

#include "base/files.h"
#include "compare/child.h"
#include "protocol/whereabouts.h"
#include "supervise/parts.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { LISTING_SECONDS = 120, LONGEST_WORDS = 100 };

/* The compiler's first error, or else the launcher's last line. */
static void add_complaint(const char *log, struct text *words)
{
    const char *line = strcasestr(log, "error: ");
    for (const char *at = log; !line && (at = strstr(at, " failed with ")); at++)
        for (line = at; line > log && line[-1] != '\n';)
            line--;
    const size_t length = line ? strcspn(line, "\n") : 0;
    text_format(words, "%s%.*s", line ? ": " : "",
                (int)(length < LONGEST_WORDS ? length : LONGEST_WORDS), line ? line : "");
}

/* LLVM ends the process with a status of its own at a fatal error. The launcher always says why it
 * does so. Under clsan, the status tells of a signal as a shell's does. */
static void judge(struct trial *trial, const struct child *child, const char *stages,
                  const char *log)
{
    const int status = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 0;
    const bool has_run = strstr(stages, "run") || strstr(stages, "read") || strstr(stages, "sent");
    const char *place = has_run            ? "while it ran"
                        : trial->has_built ? "as the launch started"
                        : *stages          ? "in the build"
                                           : "before the build";
    trial->signal = WIFSIGNALED(child->status)          ? WTERMSIG(child->status)
                    : trial->is_checked && status > 128 ? status - 128
                                                        : 0;
    trial->is_compiling = *stages && !has_run;
    if (child->is_late) {
        trial->outcome = OUTCOME_HUNG;
        text_format(&trial->words, "no end in %g s %s", trial->seconds, place);
    } else if (trial->signal || (status && trial->is_compiling && !strstr(log, " failed with "))) {
        trial->outcome = OUTCOME_CRASHED;
        text_format(&trial->words, "crash %s (%s)", place,
                    trial->signal ? strsignal(trial->signal) : "the driver ended the process");
    } else if (status) {
        trial->outcome = OUTCOME_FAILED;
        text_add(&trial->words, trial->has_built ? "failure" : "no build");
        add_complaint(log, &trial->words);
    }
}

void run_trial(struct trial *trial)
{
    const struct path self = command_path(), replayer = part_path(REPLAY_FILE);
    struct text stages = {0}, log = {0}, report = {0};
    char device[16], mode[16];
    make_scratch(&trial->folder);
    snprintf(device, sizeof device, "%d", trial->device);
    snprintf(mode, sizeof mode, "%d", trial->mode);
    const char *const arguments[] = {self.bytes,
                                     "--json=report.json",
                                     "--error-exitcode=0",
                                     "--check=-leak",
                                     "--",
                                     replayer.bytes,
                                     trial->capture,
                                     device,
                                     mode,
                                     trial->source ? trial->source : "",
                                     ".",
                                     NULL};
    struct child child = {.arguments = arguments + (trial->is_checked ? 0 : 5),
                          .folder = trial->folder.bytes,
                          .seconds = trial->seconds,
                          .signpost = "stage"};
    const double start = monotonic_seconds();
    const bool has_ended = run_child(&child);
    trial->took = monotonic_seconds() - start;
    read_in(trial->folder.bytes, "stage", &stages);
    read_in(trial->folder.bytes, "log", &log);
    read_in(trial->folder.bytes, "report.json", &report);
    trial->report = json_loads(text_string(&report), 0, NULL);
    trial->has_built = strstr(text_string(&stages), "start");
    trial->outcome = has_ended ? OUTCOME_RAN : OUTCOME_FAILED;
    if (has_ended)
        judge(trial, &child, text_string(&stages), text_string(&log));
    /* With an error found, clsan's status says nothing of the program's. */
    if (has_ended && trial->outcome == OUTCOME_RAN && trial->is_checked &&
        strstr(text_string(&log), " failed with ")) {
        trial->outcome = OUTCOME_FAILED;
        text_add(&trial->words, "failure");
        add_complaint(text_string(&log), &trial->words);
    }
    text_free(&stages);
    text_free(&log);
    text_free(&report);
}

void trial_free(struct trial *trial)
{
    if (trial->folder.length)
        remove_folder(trial->folder.bytes);
    text_free(&trial->folder);
    text_free(&trial->words);
    json_decref(trial->report);
    trial->report = NULL;
}

bool is_broken(const struct trial *trial)
{
    return trial->outcome == OUTCOME_CRASHED || trial->outcome == OUTCOME_HUNG;
}

json_t *list_devices(void)
{
    const struct path replayer = part_path(REPLAY_FILE);
    struct text folder = {0}, log = {0};
    make_scratch(&folder);
    struct child child = {.arguments = (const char *[]){replayer.bytes, NULL},
                          .folder = folder.bytes,
                          .seconds = LISTING_SECONDS};
    if (run_child(&child) && child.status == 0)
        read_in(folder.bytes, "log", &log);
    const char *list = strstr(text_string(&log), "\n[{");
    json_t *devices = list         ? json_loads(list, JSON_DISABLE_EOF_CHECK, NULL)
                      : log.length ? json_array()
                                   : NULL;
    text_free(&folder);
    text_free(&log);
    return devices;
}

int captured_device(const json_t *capture, const json_t *devices)
{
    const json_t *own = json_object_get(capture, "device"), *device;
    size_t index;
    json_array_foreach (devices, index, device)
        if (strcmp(string_at(device, "name"), string_at(own, "name")) == 0 &&
            strcmp(string_at(device, "driver"), string_at(own, "driver")) == 0)
            return (int)index;
    return -1;
}
