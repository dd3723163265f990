#include "os/inject.h"

#include "os/windows/handles.h"
#include "os/windows/injection.h"
#include "os/windows/wide.h"

#define MISSED_FOLDER "%s/missed"

const char *const os_injected_files[] = {LAYER_FILE, INJECTED_FILE, NULL};

const char *os_injection_base(void)
{
    return os_temporary_folder();
}

char *os_inject(const char *parts, const char *scratch)
{
    char *missed OS_FREED = os_format(MISSED_FOLDER, scratch);
    if (!missed || !os_make_folder(missed, true))
        return NULL;
    return os_format(LIBRARY_VARIABLE "=%s/" INJECTED_FILE "%c" MISSED_VARIABLE "=%s%c", parts,
                     '\0', missed, '\0');
}

void os_each_missed(const char *scratch, os_miss_visitor *visit, void *data)
{
    char *missed OS_FREED = os_format(MISSED_FOLDER, scratch);
    OS_EACH_NAME (name, missed ? missed : "") {
        char *path OS_FREED = os_format("%s/%s", missed, name), fields[OS_PATH_BYTES] = "";
        const int stream = path ? os_open(path, OS_TO_READ) : -1;
        if (stream >= 0 && os_read(stream, fields, sizeof fields - 2) > 0)
            visit(fields, fields + strlen(fields) + 1, data);
        os_close(stream);
    }
}

/* An id can be used again once its process has ended, so the name has the time of the start too. */
static void note_miss(HANDLE process, const char *missed, const char *reason)
{
    wchar_t wide[OS_PATH_BYTES] = L"";
    FILETIME start = {0}, unused;
    GetProcessTimes(process, &start, &unused, &unused, &unused);
    char *path OS_FREED =
        missed ? os_format("%s/%lu-%lx", missed, GetProcessId(process), start.dwLowDateTime) : NULL;
    if (!path || !reason) {
        if (path)
            os_remove(path);
        return;
    }
    QueryFullProcessImageNameW(process, 0, wide, &(DWORD){ARRAYSIZE(wide)});
    char *program OS_FREED = os_path_of(wide);
    const char *name = program ? os_file_name(program) : "";
    const int stream = os_open(path, OS_TO_REWRITE);
    if (stream >= 0 && os_write(stream, name, strlen(name) + 1))
        os_write(stream, reason, strlen(reason));
    os_close(stream);
}

void note_own_miss(const char *missed, const char *reason)
{
    note_miss(GetCurrentProcess(), missed, reason);
}

/* The system's libraries lie at the same addresses in all 64-bit processes. A new thread runs its
 * queued calls once the process's libraries have started, and before its entry point. */
static bool queue_loading(const PROCESS_INFORMATION *made, const char *library)
{
    wchar_t *path WIDE_FREED = os_wide_path(library);
    const size_t size = path ? (wcslen(path) + 1) * sizeof *path : 0;
    for (wchar_t *slash = path; slash && (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    void *load = (void *)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "LoadLibraryW");
    void *copy = VirtualAllocEx(made->hProcess, NULL, size, MEM_COMMIT, PAGE_READWRITE);
    return copy && WriteProcessMemory(made->hProcess, copy, path, size, NULL) &&
           QueueUserAPC((PAPCFUNC)load, made->hThread, (ULONG_PTR)copy);
}

/* The process counts as missed until the library itself says otherwise. */
void inject_into(const PROCESS_INFORMATION *made, const char *library, const char *missed)
{
    BOOL is_narrow = FALSE;
    IsWow64Process(made->hProcess, &is_narrow);
    note_miss(made->hProcess, missed,
              is_narrow                      ? "it is a 32-bit program"
              : queue_loading(made, library) ? "it did not load " INJECTED_FILE
                                             : "Windows did not let clsan write to it");
}
