/* This process, and others that it did not start. */
#include "os/process.h"

#include "os/file.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int os_process_id(void)
{
    return getpid();
}

char *os_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

void os_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

bool os_own_program(char *path, size_t room)
{
    memset(path, 0, room);
    return readlink("/proc/self/exe", path, room - 1) >= 0;
}

void os_host_name(char *name, size_t room)
{
    memset(name, 0, room);
    gethostname(name, room - 1);
}

void os_exit_at_once(int status)
{
    _Exit(status);
}

void os_flush_output(void)
{
    fflush(stdout);
}

/* The start of a process's file in /proc, or nothing. */
struct excerpt {
    char text[1024];
};

static struct excerpt read_excerpt(const char *path)
{
    struct excerpt excerpt = {""};
    const int stream = os_open(path, OS_TO_READ);
    os_read(stream, excerpt.text, sizeof excerpt.text - 1);
    os_close(stream);
    return excerpt;
}

bool os_has_debugger(void)
{
    const struct excerpt status = read_excerpt("/proc/self/status");
    return *status.text && !strstr(status.text, "\nTracerPid:\t0\n");
}

bool os_break(void)
{
    sigset_t blocked;
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGTRAP) &&
           raise(SIGTRAP) == 0;
}

/* The file reads "PID (NAME) STATE PARENT", and the name may hold anything. Gives the state. */
static char read_state(int process, long *parent)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    const struct excerpt line = read_excerpt(path);
    const char *name_end = strrchr(line.text, ')');
    if (!name_end || strlen(name_end) <= 3)
        return '\0';
    *parent = strtol(name_end + 3, NULL, 10);
    return name_end[2];
}

bool os_is_alive(int process)
{
    long parent;
    const char state = read_state(process, &parent);
    return state && state != 'Z';
}

/* It is stopped first, so that it starts no more children. */
void os_end_tree(int root)
{
    kill(root, SIGSTOP);
    OS_EACH_NAME (name, "/proc") {
        const int process = (int)strtol(name, NULL, 10);
        long parent;
        if (process && read_state(process, &parent) && parent == root)
            os_end_tree(process);
    }
    kill(root, SIGKILL);
}

enum { SIGNALLED = 128, STANDARD_SIGNALS = 32 };

int os_status_for_signal(int signal)
{
    return SIGNALLED + signal;
}

int os_signal_in_status(int status)
{
    return status > SIGNALLED && status < SIGNALLED + STANDARD_SIGNALS ? status - SIGNALLED : 0;
}

enum os_signal_kind os_signal_kind(int signal)
{
    if (signal == SIGSEGV || signal == SIGBUS)
        return OS_SIGNAL_BAD_ADDRESS;
    if (signal == SIGABRT || signal == SIGILL || signal == SIGFPE || signal == SIGTRAP)
        return OS_SIGNAL_CRASH;
    return signal == SIGINT || signal == SIGTERM ? OS_SIGNAL_INTERRUPT : OS_SIGNAL_OTHER;
}

bool os_is_ctrl_c(int signal)
{
    return signal == SIGINT;
}

const char *os_signal_title(int signal)
{
    static char title[32];
    snprintf(title, sizeof title, "signal %d", signal);
    return title;
}

const char *os_signal_name(int signal)
{
    return strsignal(signal);
}
