/* Starting children, and waiting for them and for Ctrl-C. Each child is in a job of its own, with
 * all that descend from it. Only one thread of a process may use these. */
#include "os/process.h"
#include "os/windows/command_line.h"
#include "os/windows/endings.h"
#include "os/windows/handles.h"
#include "os/windows/injection.h"
#include "os/windows/printing.h"
#include "os/windows/wide.h"

#include <errno.h>
#include <stdatomic.h>

enum { MOST_CHILDREN = 1024, CROWDED_WAIT_MS = 20 };

static struct child {
    HANDLE process, job, timer;
    int id;
    bool is_helper;
} children[MOST_CHILDREN];
static size_t child_count;

static HANDLE interrupted;
static atomic_bool has_signal;

/* When the console is closed, the process ends as soon as this returns, or after 5 s. */
static BOOL WINAPI note_signal(DWORD kind)
{
    has_signal = true;
    SetEvent(interrupted);
    if (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void os_hold_signals(void)
{
    if (!interrupted && (interrupted = CreateEventW(NULL, TRUE, FALSE, NULL)))
        SetConsoleCtrlHandler(note_signal, TRUE);
}

/* Each comes from the console, which has sent it to the child too. */
int os_take_signal(int child)
{
    (void)child;
    if (interrupted)
        ResetEvent(interrupted);
    return atomic_exchange(&has_signal, false) ? (int)STATUS_CONTROL_C_EXIT : 0;
}

/* Only a listener can be waited for. Any other stream counts as ready, and its read then waits. */
bool os_await(const int *streams, size_t count, int milliseconds)
{
    HANDLE watched[MAXIMUM_WAIT_OBJECTS];
    DWORD total = 0, limit = milliseconds < 0 ? INFINITE : (DWORD)milliseconds;
    if (interrupted)
        watched[total++] = interrupted;
    for (size_t i = 0; i < count; i++) {
        if (streams[i] == OS_INPUT)
            return true;
        watched[total++] = handle_of(streams[i]);
    }
    if (total + child_count > ARRAYSIZE(watched))
        limit = min(limit, CROWDED_WAIT_MS);
    for (size_t i = 0; i < child_count && total < ARRAYSIZE(watched); i++)
        watched[total++] = children[i].process;
    if (total)
        return WaitForMultipleObjects(total, watched, FALSE, limit) != WAIT_TIMEOUT;
    Sleep(limit);
    return false;
}

static void set_limits(HANDLE job, bool ends_with_parent, unsigned processor_seconds)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation = {
            .PerProcessUserTimeLimit.QuadPart = processor_seconds * INT64_C(10000000),
            .LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                          (ends_with_parent ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0) |
                          (processor_seconds ? JOB_OBJECT_LIMIT_PROCESS_TIME : 0)}};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

static void CALLBACK end_job(void *job, BOOLEAN is_late)
{
    (void)is_late;
    TerminateJobObject(job, ENDED_BY_CLSAN);
}

/* Makes the first change in this process's own environment, and gives the change that undoes it. */
static char *change_variable(const char *change)
{
    const char *equals = strchr(change, '=');
    char *name OS_FREED = os_format("%.*s", (int)strcspn(change, "="), change);
    char *before OS_FREED = name ? os_variable(name) : NULL;
    wchar_t *wide_name WIDE_FREED = name ? os_wide(name) : NULL;
    wchar_t *value WIDE_FREED = equals ? os_wide(equals + 1) : NULL;
    SetEnvironmentVariableW(wide_name, value);
    return before ? os_format("%s=%s", name, before) : name ? strdup(name) : NULL;
}

/* The system keeps its block sorted and its names unique, so the changes are made there and then
 * undone. The result is for FreeEnvironmentStringsW. */
static wchar_t *environment_with(const char *const *changes)
{
    if (!changes || !*changes)
        return GetEnvironmentStringsW();
    char *undoing OS_FREED = change_variable(*changes);
    wchar_t *block = environment_with(changes + 1);
    if (undoing)
        free(change_variable(undoing));
    return block;
}

/* NULL where this process has no such standard stream itself. */
static HANDLE inheritable(int stream)
{
    HANDLE self = GetCurrentProcess(), copy = NULL;
    HANDLE nowhere =
        stream < 0 ? open_shared("NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0) : NULL;
    HANDLE given = stream < 0 ? nowhere : handle_of(stream);
    if (given && given != INVALID_HANDLE_VALUE)
        DuplicateHandle(self, given, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    if (nowhere)
        CloseHandle(nowhere);
    return copy;
}

/* A helper's own group ignores Ctrl-C, and the mode that it inherits shows no window at a crash. */
static bool create(const struct os_command *command, wchar_t *environment,
                   PROCESS_INFORMATION *made)
{
    wchar_t *line WIDE_FREED = command_line_for(command->arguments);
    wchar_t *folder WIDE_FREED = command->folder ? os_wide(command->folder) : NULL;
    const HANDLE streams[] = {inheritable(command->streams[OS_INPUT]),
                              inheritable(command->streams[OS_OUTPUT]),
                              inheritable(command->streams[OS_ERRORS])};
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = streams[OS_INPUT],
                            .hStdOutput = streams[OS_OUTPUT],
                            .hStdError = streams[OS_ERRORS]};
    const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                        (command->is_helper ? CREATE_NEW_PROCESS_GROUP : 0) |
                        (command->is_helper && !GetConsoleCP() ? DETACHED_PROCESS : 0);
    const UINT mode = GetErrorMode();
    SetErrorMode(mode | (command->is_helper ? SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX : 0));
    const bool is_made = line && succeeded(CreateProcessW(NULL, line, NULL, NULL, TRUE, flags,
                                                          environment, folder, &startup, made));
    SetErrorMode(mode);
    for (size_t i = 0; i < ARRAYSIZE(streams); i++)
        if (streams[i])
            CloseHandle(streams[i]);
    return is_made;
}

static const char *value_among(const char *const *changes, const char *name)
{
    const size_t length = strlen(name);
    for (; changes && *changes; changes++)
        if (strncmp(*changes, name, length) == 0 && (*changes)[length] == '=')
            return *changes + length + 1;
    return NULL;
}

int os_start(const struct os_command *command)
{
    PROCESS_INFORMATION made;
    errno = EAGAIN;
    wchar_t *environment =
        child_count < MOST_CHILDREN ? environment_with(command->variables) : NULL;
    const bool is_made = environment && create(command, environment, &made);
    if (environment)
        FreeEnvironmentStringsW(environment);
    if (!is_made)
        return -1;
    struct child *child = &children[child_count++];
    *child = (struct child){made.hProcess, CreateJobObjectW(NULL, NULL), NULL,
                            (int)made.dwProcessId, command->is_helper};
    set_limits(child->job, true, command->processor_seconds);
    AssignProcessToJobObject(child->job, child->process);
    if (command->seconds)
        CreateTimerQueueTimer(&child->timer, NULL, end_job, child->job, command->seconds * 1000, 0,
                              WT_EXECUTEONLYONCE);
    if (value_among(command->variables, LIBRARY_VARIABLE))
        inject_into(&made, value_among(command->variables, LIBRARY_VARIABLE),
                    value_among(command->variables, MISSED_VARIABLE));
    if (!child->is_helper)
        print_as_utf8(false);
    ResumeThread(made.hThread);
    CloseHandle(made.hThread);
    return child->id;
}

char *os_start_advice(const char *program, int reason)
{
    if (reason == EPERM)
        return strdup("it asks to run as an administrator, so run clsan as one");
    return reason == ENOENT && !strchr(os_file_name(program), '.')
               ? strdup("a batch file needs its .bat or .cmd, and a script its interpreter")
               : NULL;
}

bool os_make_pipe(int ends[2])
{
    HANDLE reader, writer;
    if (!succeeded(CreatePipe(&reader, &writer, NULL, 0)))
        return false;
    ends[0] = stream_of(reader);
    ends[1] = stream_of(writer);
    return true;
}

/* What the user's program has left running goes on, as it would without clsan. */
static int reap(struct child *child, struct os_ending *ending)
{
    const int id = child->id;
    DWORD status = 0;
    GetExitCodeProcess(child->process, &status);
    *ending = (struct os_ending){(int)status, os_signal_in_status((int)status)};
    if (child->timer)
        DeleteTimerQueueTimer(NULL, child->timer, INVALID_HANDLE_VALUE);
    if (!child->is_helper) {
        set_limits(child->job, false, 0);
        print_as_utf8(true);
    }
    CloseHandle(child->job);
    CloseHandle(child->process);
    *child = children[--child_count];
    return id;
}

int os_wait(int child, bool blocks, struct os_ending *ending)
{
    for (;;) {
        bool is_known = false;
        for (struct child *each = children; each < children + child_count; each++) {
            if (child != OS_ANY_CHILD && child != each->id)
                continue;
            is_known = true;
            const DWORD limit = blocks && child == each->id ? INFINITE : 0;
            if (WaitForSingleObject(each->process, limit) == WAIT_OBJECT_0)
                return reap(each, ending);
        }
        errno = is_known ? errno : ECHILD;
        if (!is_known || !blocks)
            return is_known ? 0 : -1;
        Sleep(CROWDED_WAIT_MS);
    }
}

void os_end_tree(int root)
{
    for (const struct child *child = children; child < children + child_count; child++)
        if (child->id == root) {
            end_job(child->job, false);
            TerminateProcess(child->process, ENDED_BY_CLSAN);
        }
}
