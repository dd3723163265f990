/* Processes. base/process.h runs one for its output. Failures are as in os/file.h. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* What a program's file has after its name; and whether a file of the shell's commands runs too. */
#ifdef _WIN32
#define OS_PROGRAM_SUFFIX ".exe"
enum { OS_RUNS_SHELL_SCRIPTS = false };
#else
#define OS_PROGRAM_SUFFIX ""
enum { OS_RUNS_SHELL_SCRIPTS = true };
#endif

int os_process_id(void);

/* A copy of a variable, for the caller to free; or NULL. In the user's process, getenv may give
 * another encoding. */
char *os_variable(const char *name);

/* Sets a variable of this process's environment; or removes it, with NULL. */
void os_set_variable(const char *name, const char *value);

/* These fill `room` bytes: with the path of this process's executable, and the machine's name. */
bool os_own_program(char *path, size_t room);
void os_host_name(char *name, size_t room);

/* Flushes the `stdout` of each C library that this process shares among its modules. */
void os_flush_output(void);

/* Ends this process, and runs no exit handler and no library's destructor. */
_Noreturn void os_exit_at_once(int status);

bool os_has_debugger(void);

/* Stops this thread in the debugger. False if it may not be stopped, and another thread must. */
bool os_break(void);

struct os_command {
    const char *const *arguments; /* ends in NULL; the first is looked for as a shell would */
    const char *const *variables; /* if set: NAME=VALUE to set or NAME to remove; ends in NULL */
    const char *folder;           /* if set, where it runs */
    int streams[3];               /* its standard streams; -1 for one that leads nowhere */
    bool is_helper;               /* it gets no Ctrl-C from the terminal, and dumps no core */
    unsigned seconds, processor_seconds; /* if set, it is ended after that long */
};

/* Starts a child that does not outlive this process, and gives its id. */
int os_start(const struct os_command *command);

/* What the user can do about a program that os_start failed on with that errno; or NULL. */
char *os_start_advice(const char *program, int reason);

/* An argument as the user would type it, for the caller to free. If it is not printable, it is
 * spelt in characters that are, where the shell has a way to. */
char *os_shell_word(const char *word, bool is_printable);

/* Makes a stream to read from, and one that writes to it. */
bool os_make_pipe(int ends[2]);

/* How a process ended. All zeros is success. On Windows a signal is the code of an exception. */
struct os_ending {
    int status; /* as a shell gives it */
    int signal; /* that ended it, or 0 */
};

/* The status of a process that a signal has ended; and the signal that a status tells of, or 0. */
int os_status_for_signal(int signal);
int os_signal_in_status(int status);

enum { OS_ANY_CHILD = -1 };

/* Gives the id of the child, once it has ended. Without `blocks`, 0 says that it has not. */
int os_wait(int child, bool blocks, struct os_ending *ending);

/* Whether there is such a process, and it has not ended. */
bool os_is_alive(int process);

/* Ends a child and all that descend from it. */
void os_end_tree(int root);

enum os_signal_kind {
    OS_SIGNAL_BAD_ADDRESS,
    OS_SIGNAL_CRASH,     /* the process did something else that is wrong */
    OS_SIGNAL_INTERRUPT, /* the user asked it to end */
    OS_SIGNAL_OTHER
};

enum os_signal_kind os_signal_kind(int signal);
bool os_is_ctrl_c(int signal);

/* As in "signal 11 (Segmentation fault)". The first lasts until the next call. */
const char *os_signal_title(int signal);
const char *os_signal_name(int signal);

/* From here on, signals do not end this process: they wait for os_take_signal. */
void os_hold_signals(void);

/* Gives a signal that has come, or 0. It passes it on to `child`, if that is not 0 and the terminal
 * has not sent it there too. */
int os_take_signal(int child);

/* Waits until one of the streams can be read, a held signal has come or a child has ended. False
 * if the time ran out first. */
bool os_await(const int *streams, size_t count, int milliseconds);
