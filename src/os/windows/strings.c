#include "os/strings.h"

#include "os/windows/wide.h"

#include <limits.h>
#include <string.h>
#include <windows.h>

enum { REPLACEMENT = 0xfffd };

/* The length of a class such as [!a-z] at the start of a pattern, or 0 if it is not closed. */
static size_t class_length(const char *pattern)
{
    const char *at = pattern + 1 + (pattern[1] == '!' || pattern[1] == '^');
    const char *close = *at ? strchr(at + 1, ']') : NULL;
    return close ? (size_t)(close + 1 - pattern) : 0;
}

/* Windows has no fnmatch, so the pattern is made a regular expression. */
bool os_wildcards_match(const char *pattern, const char *text)
{
    char *expression = calloc(2 * strlen(pattern) + 3, 1), *end = expression;
    if (!expression)
        return false;
    *end++ = '^';
    for (const char *at = pattern; *at; at++) {
        const size_t length = *at == '[' ? class_length(at) : 0;
        if (length) {
            memcpy(end, at, length);
            if (end[1] == '!')
                end[1] = '^';
            end += length;
            at += length - 1;
        } else if (*at == '*' || *at == '?') {
            *end++ = '.';
            if (*at == '*')
                *end++ = '*';
        } else {
            at += *at == '\\' && at[1];
            if (strchr("\\^$.|?*+()[{", *at))
                *end++ = '\\';
            *end++ = *at;
        }
    }
    *end = '$';
    struct os_pattern *compiled = os_pattern_new(expression, NULL, 0);
    const bool matches = compiled && os_pattern_find(compiled, text, NULL, 0);
    os_pattern_free(compiled);
    free(expression);
    return matches;
}

/* It begins with its mark. */
static int from_utf16(const unsigned char *from, size_t length, wchar_t *to)
{
    const bool is_big = *from == 0xfe;
    int count = 0;
    for (size_t i = 2; i + 1 < length; i += 2)
        to[count++] = (wchar_t)(from[i + is_big] | from[i + !is_big] << 8);
    return count;
}

size_t os_to_utf8(const char *encoding, const char *from, size_t length, char *to, size_t room)
{
    const bool is_wide = strcmp(encoding, "UTF-16") == 0;
    wchar_t *wide WIDE_FREED = length && length < INT_MAX ? malloc(length * sizeof *wide) : NULL;
    if (!wide)
        return 0;
    int count = is_wide ? from_utf16((const unsigned char *)from, length, wide)
                        : MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, (int)length,
                                              wide, (int)length);
    if (!count && !is_wide) {
        const int all = MultiByteToWideChar(CP_UTF8, 0, from, (int)length, wide, (int)length);
        for (int i = 0; i < all; i++)
            if (wide[i] != REPLACEMENT)
                wide[count++] = wide[i];
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know of cleanup functions */
    return (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, count, to, (int)min(room, INT_MAX), NULL,
                                       NULL);
}
