#include "os/preloaded/opened.h"

#include "inject/opened.h"
#include "inject/windows/imports.h"
#include "inject/windows/own.h"

#include <windows.h>

/* Only a file on a disk is looked at again, since that would take a pipe's bytes. */
static bool is_read(HANDLE file, DWORD access)
{
    return file != INVALID_HANDLE_VALUE && access & (GENERIC_READ | FILE_READ_DATA) &&
           GetFileType(file) == FILE_TYPE_DISK;
}

static void note(const wchar_t *wide)
{
    char path[OPENED_LONGEST];
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL))
        return;
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    note_opened(path);
}

/* The last error tells even a caller that succeeds whether the file was there. */
static HANDLE WINAPI create_wide(const wchar_t *path, DWORD access, DWORD sharing,
                                 SECURITY_ATTRIBUTES *security, DWORD way, DWORD flags,
                                 HANDLE model)
{
    HANDLE file = CreateFileW(path, access, sharing, security, way, flags, model);
    const DWORD error = GetLastError();
    if (is_read(file, access))
        note(path);
    SetLastError(error);
    return file;
}

static HANDLE WINAPI create_narrow(const char *path, DWORD access, DWORD sharing,
                                   SECURITY_ATTRIBUTES *security, DWORD way, DWORD flags,
                                   HANDLE model)
{
    HANDLE file = CreateFileA(path, access, sharing, security, way, flags, model);
    const DWORD error = GetLastError();
    wchar_t wide[OPENED_LONGEST];
    if (is_read(file, access) && MultiByteToWideChar(AreFileApisANSI() ? CP_ACP : CP_OEMCP, 0, path,
                                                     -1, wide, OPENED_LONGEST))
        note(wide);
    SetLastError(error);
    return file;
}

void hook_opened_files(void)
{
    static const struct hook hooks[] = {{"CreateFileW", .replacement = create_wide},
                                        {"CreateFileA", .replacement = create_narrow},
                                        {0}};
    hook_imports(hooks);
}
