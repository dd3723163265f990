/* Between clsan's UTF-8 and Windows' UTF-16. Each result is the caller's to free, or NULL. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

/* As OS_FREED of os/file.h. */
#define WIDE_FREED __attribute__((cleanup(os_free_wide)))

static inline void os_free_wide(wchar_t **string)
{
    free(*string);
}

wchar_t *os_wide(const char *text);
char *os_narrow(const wchar_t *text);

/* A path as the system's functions take it, however long it is. */
wchar_t *os_wide_path(const char *path);

/* A path as os/ gives it out: with forward slashes, and without the prefix of a long one. */
char *os_path_of(const wchar_t *path);

/* As asprintf. */
char *os_format(const char *format, ...) __attribute__((format(__MINGW_PRINTF_FORMAT, 1, 2)));
