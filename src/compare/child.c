#include "compare/child.h"

#include "base/files.h"
#include "cli/options.h"
#include "protocol/whereabouts.h"
#include "report/print.h"
#include "supervise/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 200, STARTING_S = 120, LARGEST_SMALL_FILE = 16 << 20 };

static char scratch[PATH_MAX];
static int interrupting_signal;

int interruption(void)
{
    return interrupting_signal;
}

static void remove_scratch(void)
{
    remove_folder(scratch);
}

void make_scratch(struct text *path)
{
    static unsigned count;
    const char *base = getenv("TMPDIR");
    if (!*scratch) {
        watch_signals();
        snprintf(scratch, sizeof scratch, "%s/clsan-XXXXXX", base && *base == '/' ? base : "/tmp");
        if (mkdtemp(scratch))
            atexit(remove_scratch);
    }
    text_format(path, "%s/%u", scratch, count++);
    if (mkdir(text_string(path), 0700) != 0) {
        complain("cannot make %s: %s; set TMPDIR to another folder", scratch, strerror(errno));
        exit(EXIT_SETUP);
    }
}

void read_in(const char *folder, const char *name, struct text *contents)
{
    struct text path = {0};
    text_format(&path, "%s/%s", folder, name);
    read_file(text_string(&path), LARGEST_SMALL_FILE, contents);
    text_free(&path);
}

/* What it leaves in TMPDIR when it is killed goes with the scratch folder. */
static _Noreturn void become(const struct child *child)
{
    sigset_t none;
    sigemptyset(&none);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setenv(TRIAL_VARIABLE, "1", 1);
    unsetenv("CLSAN_OPTIONS");
    setenv("TMPDIR", child->folder, 1);
    const int input = open("/dev/null", O_RDONLY);
    const int log =
        chdir(child->folder) == 0 ? open("log", O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    if (input >= 0 && log >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
        dup2(log, STDERR_FILENO) >= 0)
        execvp(child->arguments[0], (char *const *)child->arguments);
    _exit(EXIT_CANNOT_RUN);
}

static void take_signals(int signals)
{
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) == sizeof signal)
        if (signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGPIPE)
            interrupting_signal = (int)signal.ssi_signo;
}

static bool has_started(const struct child *child)
{
    struct text contents = {0};
    if (child->signpost)
        read_in(child->folder, child->signpost, &contents);
    const bool has = !child->signpost || contents.length;
    text_free(&contents);
    return has;
}

bool run_child(struct child *child)
{
    struct pollfd signals = {watch_signals(), POLLIN, 0};
    double deadline = monotonic_seconds() + STARTING_S;
    bool is_timed = false;
    const pid_t pid = interrupting_signal ? -1 : fork();
    if (pid == 0)
        become(child);
    child->is_late = false;
    while (pid > 0 && waitpid(pid, &child->status, WNOHANG) == 0) {
        poll(&signals, 1, TICK_MS);
        take_signals(signals.fd);
        if (child->tick)
            child->tick(child->data);
        if (!is_timed && (is_timed = has_started(child)))
            deadline = monotonic_seconds() + child->seconds;
        child->is_late = monotonic_seconds() > deadline;
        if (child->is_late || interrupting_signal) {
            end_processes(pid);
            waitpid(pid, &child->status, 0);
            break;
        }
    }
    return pid > 0 && !interrupting_signal;
}
