#include "supervise/processes.h"

#include "base/files.h"
#include "cli/options.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REWRITER_SECONDS = 120 };

/* What the command was started with, which its children get back. */
static sigset_t mask_at_start;
static void (*child_action_at_start)(int);

int watch_signals(void)
{
    static const int watched[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    static int descriptor = -1;
    if (descriptor >= 0)
        return descriptor;
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&set, watched[i]);
    child_action_at_start = signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, &mask_at_start);
    descriptor = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return descriptor;
}

/* The child does not outlive a command that is killed. */
static pid_t fork_child(void)
{
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &mask_at_start, NULL);
    }
    return child;
}

pid_t start_program(const struct meeting *meeting, char *const *arguments, int output)
{
    int failure[2], reason = 0;
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    const pid_t child = fork_child();
    if (child == 0) {
        signal(SIGCHLD, child_action_at_start);
        meeting_invite(meeting);
        dup2(output, STDOUT_FILENO);
        execvp(arguments[0], arguments);
        _exit(write(failure[1], &errno, sizeof errno) < 0 ? EXIT_SETUP : EXIT_CANNOT_RUN);
    }
    reason = child < 0 ? errno : 0;
    close(failure[1]);
    if (read(failure[0], &reason, sizeof reason) > 0)
        waitpid(child, NULL, 0);
    close(failure[0]);
    errno = reason;
    return reason ? -1 : child;
}

/* It has a process group of its own, so that a Ctrl-C which the program survives spares it too. */
static _Noreturn void become_rewriter(const char *path, int connection)
{
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){REWRITER_SECONDS, REWRITER_SECONDS});
    alarm(REWRITER_SECONDS * 5);
    const int kept = fcntl(connection, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0 || nowhere < 0)
        _exit(EXIT_CANNOT_RUN);
    dup2(nowhere, STDERR_FILENO);
    dup2(kept, STDIN_FILENO);
    dup2(kept, STDOUT_FILENO);
    execl(path, path, (char *)NULL);
    _exit(EXIT_CANNOT_RUN);
}

void start_rewriters(const struct meeting *meeting)
{
    static struct path rewriter;
    if (!*rewriter.bytes)
        rewriter = part_path(REWRITER_FILE);
    for (int connection;
         (connection = accept4(meeting->rewriter, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        if (fork_child() == 0)
            become_rewriter(rewriter.bytes, connection);
        close(connection);
    }
}

/* A terminal's signal has reached the program already, and a SIGPIPE is the command's own. */
bool handle_signals(int signals, pid_t program, int *status)
{
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) == sizeof signal)
        if (signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGPIPE &&
            signal.ssi_code != SI_KERNEL)
            kill(program, (int)signal.ssi_signo);
    for (pid_t ended; (ended = waitpid(-1, status, WNOHANG)) > 0;)
        if (ended == program)
            return true;
    return false;
}

/* The file reads "PID (NAME) STATE PARENT", and the name may hold anything. */
static pid_t parent_in(const char *stat_path)
{
    struct text line = {0};
    read_file(stat_path, PATH_MAX, &line);
    const char *name_end = strrchr(text_string(&line), ')');
    const long parent = name_end && strlen(name_end) > 3 ? strtol(name_end + 3, NULL, 10) : 0;
    text_free(&line);
    return (pid_t)parent;
}

/* It is stopped first, so that it starts no more children. */
void end_processes(pid_t root)
{
    glob_t all = {0};
    kill(root, SIGSTOP);
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++)
        if (parent_in(all.gl_pathv[i]) == root)
            end_processes((pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10));
    globfree(&all);
    kill(root, SIGKILL);
}
