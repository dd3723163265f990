#include "os/windows/wide.h"

#include "os/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <windows.h>

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC"

wchar_t *os_wide(const char *text)
{
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = count > 0 ? malloc((size_t)count * sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *os_narrow(const wchar_t *text)
{
    const int count = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = count > 0 ? malloc((size_t)count) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, count, NULL, NULL);
    return narrow;
}

/* Without the prefix, a folder's path must leave room for a short name within MAX_PATH. */
wchar_t *os_wide_path(const char *path)
{
    enum { LONGEST_PLAIN = MAX_PATH - 13, PREFIX_ROOM = 8 };
    wchar_t *given = os_wide(path);
    const DWORD room = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    if (room <= LONGEST_PLAIN || wcsncmp(given, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0)
        return given;
    wchar_t *whole = calloc(room + PREFIX_ROOM, sizeof *whole);
    if (whole) {
        wchar_t *full = whole + PREFIX_ROOM;
        GetFullPathNameW(given, room, full, NULL);
        const bool is_share = *full == L'\\';
        const wchar_t *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
        const size_t length = wcslen(prefix);
        wmemmove(whole + length, full + is_share, room - is_share);
        /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the path follows it */
        wmemcpy(whole, prefix, length);
    }
    free(given);
    return whole;
}

char *os_path_of(const wchar_t *path)
{
    const bool is_share =
        wcsncmp(path, LONG_SHARE_PREFIX L"\\", wcslen(LONG_SHARE_PREFIX) + 1) == 0;
    if (is_share)
        path += wcslen(LONG_SHARE_PREFIX) - 1;
    else if (wcsncmp(path, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0)
        path += wcslen(LONG_PREFIX);
    char *narrow = os_narrow(path);
    if (narrow && is_share)
        *narrow = '/';
    if (narrow)
        os_use_slashes(narrow);
    return narrow;
}

char *os_format(const char *format, ...)
{
    va_list arguments;
    char *text;
    va_start(arguments, format);
    const int length = __mingw_vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}
