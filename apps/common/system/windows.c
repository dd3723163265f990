// The programs' manifest has Windows take and give every `char *` as UTF-8.
#include "common/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LONGEST_PATH = 1 << 15 };

static UINT old_code_page;

static void restore_console(void)
{
    SetConsoleOutputCP(old_code_page);
}

// Messages have files' names in UTF-8, and progress has escape sequences.
__attribute__((constructor)) static void prepare_console(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (!GetConsoleMode(console, &mode))
        return;
    SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    old_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
}

static void set_errno(void)
{
    const DWORD error = GetLastError();
    errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND       ? ENOENT
            : error == ERROR_DISK_FULL                                           ? ENOSPC
            : error == ERROR_INVALID_NAME || error == ERROR_FILENAME_EXCED_RANGE ? EINVAL
                                                                                 : EACCES;
}

const char *program_name(void)
{
    static char name[MAX_PATH];
    if (!*name)
        _splitpath_s(_pgmptr, NULL, 0, NULL, 0, name, sizeof name, NULL, 0);
    return name;
}

double seconds_now(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

double physical_memory(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (double)status.ullTotalPhys;
}

double room_beside(const char *path)
{
    char volume[LONGEST_PATH];
    ULARGE_INTEGER room;
    return GetVolumePathNameA(path, volume, sizeof volume) &&
                   GetDiskFreeSpaceExA(volume, &room, NULL, NULL)
               ? (double)room.QuadPart
               : INFINITY;
}

bool is_out_of_room(void)
{
    return errno == ENOSPC || errno == EFBIG;
}

const char *file_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, "/\\:"));)
        path = separator + 1;
    return path;
}

static HANDLE open_shared(const char *path, DWORD access, DWORD creation)
{
    HANDLE file = CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        set_errno();
    return file;
}

char *real_path(const char *path)
{
    char real[LONGEST_PATH];
    HANDLE file = open_shared(path, 0, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    const DWORD length = GetFinalPathNameByHandleA(file, real, sizeof real, 0);
    CloseHandle(file);
    return length && length < sizeof real ? strdup(real) : NULL;
}

FILE *create_unique(char *path)
{
    HANDLE file;
    DWORD number = GetCurrentProcessId();
    do {
        sprintf(path + strlen(path) - strlen("XXXXXX"), "%06lx", number++ & 0xffffff);
        file = open_shared(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
    } while (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS);
    return file == INVALID_HANDLE_VALUE
               ? NULL
               : _fdopen(_open_osfhandle((intptr_t)file, _O_BINARY), "w+b");
}

// A new file has those of its folder.
void inherit_permissions(FILE *stream, const char *path)
{
    (void)stream, (void)path;
}

bool make_empty(FILE *stream)
{
    return !fseeko(stream, 0, SEEK_SET) && !_chsize(fileno(stream), 0);
}

bool replace_file(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    set_errno();
    return false;
}

static void (*cleaner)(void);

static BOOL WINAPI on_console_event(DWORD event)
{
    (void)event;
    cleaner();
    if (old_code_page)
        restore_console();
    return FALSE;
}

void before_fatal_signals(void (*clean_up)(void))
{
    cleaner = clean_up;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}
