/* This process, and others that it did not start. */
#include "os/process.h"

#include "os/windows/handles.h"
#include "os/windows/wide.h"

#include <stdio.h>

int os_process_id(void)
{
    return (int)GetCurrentProcessId();
}

char *os_variable(const char *name)
{
    wchar_t *wide WIDE_FREED = os_wide(name);
    const DWORD room = wide ? GetEnvironmentVariableW(wide, NULL, 0) : 0;
    wchar_t *value WIDE_FREED = room ? calloc(room, sizeof *value) : NULL;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know of cleanup functions */
    return value && GetEnvironmentVariableW(wide, value, room) < room ? os_narrow(value) : NULL;
}

/* The C runtime has a copy of the environment, and updates both. */
void os_set_variable(const char *name, const char *value)
{
    wchar_t *wide_name WIDE_FREED = os_wide(name), *wide WIDE_FREED = os_wide(value ? value : "");
    if (wide_name && wide)
        _wputenv_s(wide_name, wide);
}

bool os_own_program(char *path, size_t room)
{
    wchar_t wide[OS_PATH_BYTES];
    char *given OS_FREED =
        GetModuleFileNameW(NULL, wide, ARRAYSIZE(wide)) ? os_path_of(wide) : NULL;
    char *real OS_FREED = given ? os_real_path(given) : NULL;
    snprintf(path, room, "%s", real ? real : "");
    return real;
}

void os_host_name(char *name, size_t room)
{
    wchar_t wide[256] = L"";
    GetComputerNameExW(ComputerNameDnsHostname, wide, &(DWORD){ARRAYSIZE(wide)});
    char *narrow OS_FREED = os_narrow(wide);
    snprintf(name, room, "%s", narrow ? narrow : "");
}

/* clsan's own is msvcrt.dll. Microsoft's compiler uses one of these. */
void os_flush_output(void)
{
    static const wchar_t *const runtimes[] = {L"ucrtbase.dll", L"ucrtbased.dll"};
    fflush(stdout);
    for (size_t i = 0; i < ARRAYSIZE(runtimes); i++) {
        HMODULE runtime = GetModuleHandleW(runtimes[i]);
        void *(*standard)(unsigned) =
            runtime ? (void *)GetProcAddress(runtime, "__acrt_iob_func") : NULL;
        int (*flush)(void *) = runtime ? (void *)GetProcAddress(runtime, "fflush") : NULL;
        if (standard && flush)
            flush(standard(OS_OUTPUT));
    }
}

/* _Exit would still have each library run its destructors. */
void os_exit_at_once(int status)
{
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    _Exit(status);
}

bool os_has_debugger(void)
{
    return IsDebuggerPresent();
}

bool os_break(void)
{
    if (IsDebuggerPresent())
        DebugBreak();
    return true;
}

bool os_is_alive(int process)
{
    HANDLE handle = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)process);
    if (!handle)
        return GetLastError() == ERROR_ACCESS_DENIED;
    const bool is_alive = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
    CloseHandle(handle);
    return is_alive;
}
