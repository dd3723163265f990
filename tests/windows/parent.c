/* parent HOW PROGRAM: runs the program in one of Windows' ways, and exits as it does. */
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* It has only what a driver needs. */
static char *own_environment(void)
{
    static char block[1 << 15];
    char *end = block;
    for (const char *at = GetEnvironmentStringsA(); *at; at += strlen(at) + 1)
        if (_strnicmp(at, "PATH=", 5) == 0 || _strnicmp(at, "SystemRoot=", 11) == 0)
            end = (char *)memcpy(end, at, strlen(at)) + strlen(at) + 1;
    return block;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *how = arguments[1];
    if (strcmp(how, "system") == 0)
        return system(arguments[2]); // NOLINT(cert-env33-c)
    if (strcmp(how, "spawn") == 0)
        return (int)_spawnl(_P_WAIT, arguments[2], arguments[2], NULL);
    const DWORD flags = strcmp(how, "suspended") == 0 ? CREATE_SUSPENDED : 0;
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION made;
    DWORD status = 1;
    if (!CreateProcessA(NULL, arguments[2], NULL, NULL, TRUE, flags,
                        strcmp(how, "environment") == 0 ? own_environment() : NULL, NULL, &startup,
                        &made) ||
        (flags && ResumeThread(made.hThread) != 1))
        return 1;
    WaitForSingleObject(made.hProcess, INFINITE);
    GetExitCodeProcess(made.hProcess, &status);
    return (int)status;
}
