#include "supervise/child.h"

#include "base/files.h"
#include "os/clock.h"
#include "protocol/programs.h"
#include "report/print.h"

enum { TICK_MS = 200, STARTING_S = 120, LARGEST_SMALL_FILE = 16 << 20 };

static char scratch[OS_PATH_BYTES];
static int interrupting_signal;

int interruption(void)
{
    return interrupting_signal;
}

int look_for_interruption(void)
{
    for (int signal; (signal = os_take_signal(0));)
        interrupting_signal = signal;
    return interrupting_signal;
}

bool forget_ctrl_c(void)
{
    const bool is_ctrl_c = os_is_ctrl_c(interrupting_signal);
    interrupting_signal = is_ctrl_c ? 0 : interrupting_signal;
    return is_ctrl_c;
}

static void remove_scratch(void)
{
    os_remove_folder(scratch);
}

void make_scratch(struct text *path)
{
    static unsigned count;
    if (!*scratch) {
        os_hold_signals();
        snprintf(scratch, sizeof scratch, "%s/clsan-XXXXXX", os_temporary_folder());
        if (os_make_unique_folder(scratch))
            atexit(remove_scratch);
    }
    text_format(path, "%s/%u", scratch, count++);
    if (!os_make_folder(text_string(path), true))
        exit_with(EXIT_SETUP, "cannot make %s: %s; set %s to another folder", scratch,
                  strerror(errno), os_temporary_variable);
}

void read_in(const char *folder, const char *name, struct text *contents)
{
    SCOPED struct text path = text_new("%s/%s", folder, name);
    read_file(text_string(&path), LARGEST_SMALL_FILE, contents);
}

/* The temporary files that it leaves when it is killed go with the scratch folder. */
static int start(const struct child *child)
{
    SCOPED struct text path = text_new("%s/log", child->folder);
    SCOPED struct text temporary = text_new("%s=%s", os_temporary_variable, child->folder);
    const char *const variables[] = {(NESTED_VARIABLE "=1"), OPTIONS_VARIABLE, temporary.bytes,
                                     child->variable, NULL};
    const int log = os_open(text_string(&path), OS_TO_APPEND);
    const struct os_command command = {.arguments = child->arguments,
                                       .variables = variables,
                                       .folder = child->folder,
                                       .streams = {-1, log, log},
                                       .is_helper = true};
    const int process = log < 0 ? -1 : os_start(&command);
    os_close(log);
    return process;
}

static bool has_started(const struct child *child)
{
    SCOPED struct text contents = {0};
    if (child->start_file)
        read_in(child->folder, child->start_file, &contents);
    return !child->start_file || contents.length;
}

bool run_child(struct child *child)
{
    double deadline = os_seconds() + STARTING_S;
    bool is_timed = false;
    const int pid = interrupting_signal ? -1 : start(child);
    child->is_late = false;
    while (pid > 0 && os_wait(pid, false, &child->ending) == 0) {
        os_await(NULL, 0, TICK_MS);
        for (int signal; (signal = os_take_signal(child->signalled));)
            interrupting_signal = signal;
        if (child->tick)
            child->tick(child->data);
        if (!is_timed && (is_timed = has_started(child)))
            deadline = os_seconds() + child->seconds;
        child->is_late = os_seconds() > deadline;
        if (child->is_late || interrupting_signal) {
            os_end_tree(pid);
            os_wait(pid, true, &child->ending);
            break;
        }
    }
    return pid > 0 && !interrupting_signal;
}
