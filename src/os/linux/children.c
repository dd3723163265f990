/* Starting children, and waiting for them and for signals. */
#include "os/linux/descriptors.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static int signals = -1;

/* What this process was started with, which the user's program gets back. */
static sigset_t mask_at_start;
static bool ignored_children;

void os_hold_signals(void)
{
    static const int held[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                               SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    sigset_t set;
    if (signals >= 0)
        return;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        sigaddset(&set, held[i]);
    ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    sigprocmask(SIG_BLOCK, &set, &mask_at_start);
    signals = stream_of(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

/* A SIGPIPE is about this process's own writing. */
int os_take_signal(int child)
{
    for (struct signalfd_siginfo taken; os_read(signals, &taken, sizeof taken) == sizeof taken;) {
        if (taken.ssi_signo == SIGCHLD || taken.ssi_signo == SIGPIPE)
            continue;
        if (child > 0 && taken.ssi_code != SI_KERNEL)
            kill(child, (int)taken.ssi_signo);
        return (int)taken.ssi_signo;
    }
    return 0;
}

bool os_await(const int *streams, size_t count, int milliseconds)
{
    struct pollfd watched[count + 1];
    for (size_t i = 0; i <= count; i++)
        watched[i] = (struct pollfd){i < count ? streams[i] : signals, POLLIN, 0};
    return poll(watched, count + 1, milliseconds) != 0;
}

static size_t count_of(const char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static bool is_changed(const char *entry, const char *const *changes)
{
    const size_t length = strcspn(entry, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, entry, length) == 0)
            return true;
    return false;
}

static const char **environment_with(const char *const *changes)
{
    const size_t own = count_of((const char *const *)environ), changed = count_of(changes);
    const char **all = (const char **)calloc(own + changed + 1, sizeof *all), **end = all;
    for (size_t i = 0; all && i < own; i++)
        if (!is_changed(environ[i], changes))
            *end++ = environ[i];
    for (size_t i = 0; all && i < changed; i++)
        if (strchr(changes[i], '='))
            *end++ = changes[i];
    return all;
}

/* It shares its parent's memory until the exec, so it makes only system calls. Gives an errno. */
static int exec_child(const struct os_command *command, const char **environment, int nowhere)
{
    sigset_t none;
    sigemptyset(&none);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (command->is_helper) {
        setsid();
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        sigprocmask(SIG_SETMASK, &none, NULL);
    } else if (signals >= 0) {
        signal(SIGCHLD, ignored_children ? SIG_IGN : SIG_DFL);
        sigprocmask(SIG_SETMASK, &mask_at_start, NULL);
    }
    if (command->processor_seconds)
        setrlimit(RLIMIT_CPU,
                  &(struct rlimit){command->processor_seconds, command->processor_seconds});
    alarm(command->seconds);
    for (int i = OS_INPUT; i <= OS_ERRORS; i++)
        if (command->streams[i] != i)
            dup2(command->streams[i] < 0 ? nowhere : command->streams[i], i);
    if (!command->folder || chdir(command->folder) == 0)
        execvpe(*command->arguments, (char *const *)command->arguments, (char *const *)environment);
    return errno;
}

/* A fork would copy the tables of a large process, and posix_spawn cannot set the limits. */
static int spawn(const struct os_command *command, const char **environment, int nowhere)
{
    volatile int failure = 0;
    /* NOLINTBEGIN(clang-analyzer-*fork,bugprone-unsafe-functions) */
    const pid_t child = vfork();
    if (child == 0) {
        failure = exec_child(command, environment, nowhere);
        _exit(EXIT_FAILURE);
    }
    /* NOLINTEND(clang-analyzer-*fork,bugprone-unsafe-functions) */
    if (!failure)
        return child;
    waitpid(child, NULL, 0);
    errno = failure;
    return -1;
}

int os_start(const struct os_command *command)
{
    const int *streams = command->streams;
    const bool is_connected = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0;
    const int nowhere = is_connected ? -1 : stream_of(open("/dev/null", O_RDWR | O_CLOEXEC));
    const char **environment =
        is_connected || nowhere >= 0 ? environment_with(command->variables) : NULL;
    const int child = environment ? spawn(command, environment, nowhere) : -1;
    free((void *)environment);
    os_close(nowhere);
    return child;
}

char *os_start_advice(const char *program, int reason)
{
    char *advice;
    return reason == ENOENT && os_file_name(program) == program &&
                   os_path_is(program, OS_RUNNABLE) && asprintf(&advice, "try ./%s", program) >= 0
               ? advice
               : NULL;
}

bool os_make_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    ends[0] = stream_of(ends[0]);
    ends[1] = stream_of(ends[1]);
    return ends[0] >= 0 && ends[1] >= 0;
}

int os_wait(int child, bool blocks, struct os_ending *ending)
{
    int status;
    const pid_t ended = TEMP_FAILURE_RETRY(waitpid(child, &status, blocks ? 0 : WNOHANG));
    if (ended > 0)
        *ending = WIFSIGNALED(status)
                      ? (struct os_ending){os_status_for_signal(WTERMSIG(status)), WTERMSIG(status)}
                      : (struct os_ending){WEXITSTATUS(status), 0};
    return ended;
}
