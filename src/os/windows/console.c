#include "os/windows/console.h"

#include "os/clock.h"
#include "os/windows/handles.h"

#include <errno.h>

enum { LINE_UNITS = 4096, CTRL_Z = 0x1a, CTRL_C_DELAY_US = 50000 };

static char line[LINE_UNITS * 3];
static size_t taken, filled;

/* Ctrl-C ends a read with nothing, a moment before its handler runs on another thread. */
static bool fill_line(HANDLE console)
{
    wchar_t wide[LINE_UNITS];
    DWORD count = 0, kept = 0;
    taken = filled = 0;
    if (!ReadConsoleW(console, wide, LINE_UNITS, &count, NULL) || !count) {
        os_sleep(CTRL_C_DELAY_US);
        errno = EINTR;
        return false;
    }
    for (DWORD i = 0; i < count && *wide != CTRL_Z; i++)
        if (wide[i] != L'\r')
            wide[kept++] = wide[i];
    filled =
        (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)kept, line, sizeof line, NULL, NULL);
    return true;
}

ptrdiff_t read_console(HANDLE console, void *bytes, size_t room)
{
    if (taken == filled && !fill_line(console))
        return -1;
    const size_t count = room < filled - taken ? room : filled - taken;
    memcpy(bytes, line + taken, count);
    taken += count;
    return (ptrdiff_t)count;
}

bool write_console(HANDLE console, const void *bytes, size_t length)
{
    DWORD mode = 0, put;
    wchar_t *wide = length < INT_MAX ? malloc((length + 1) * sizeof *wide) : NULL;
    if (!wide)
        return false;
    const int count = MultiByteToWideChar(CP_UTF8, 0, bytes, (int)length, wide, (int)length);
    GetConsoleMode(console, &mode);
    SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    const bool is_written = succeeded(WriteConsoleW(console, wide, (DWORD)count, &put, NULL));
    SetConsoleMode(console, mode);
    free(wide);
    return is_written;
}
