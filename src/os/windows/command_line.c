#include "os/windows/command_line.h"

#include "os/file.h"
#include "os/process.h"
#include "os/windows/wide.h"

#include <ctype.h>

#include <windows.h>

/* Backslashes are plain, but before a quote each pair is one, and one more makes the quote plain.
 */
static char *quoted(const char *word)
{
    char *whole = malloc(2 * strlen(word) + 3), *end = whole;
    if (!whole)
        return NULL;
    *end++ = '"';
    for (size_t backslashes = 0;; word++) {
        const size_t added = *word == '"' ? backslashes + 1 : *word ? 0 : backslashes;
        end = (char *)memset(end, '\\', added) + added;
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *end++ = *word;
    }
    memcpy(end, "\"", 2);
    return whole;
}

/* The plain characters are those to which neither cmd.exe nor PowerShell gives a meaning. */
char *os_shell_word(const char *word, bool is_printable)
{
    (void)is_printable;
    bool is_plain = *word;
    for (const unsigned char *at = (const unsigned char *)word; *at; at++)
        is_plain &= *at >= 0x80 || isalnum(*at) || strchr("+-./:=\\_", *at);
    return is_plain ? strdup(word) : quoted(word);
}

/* Goes past a word, and the spaces after it. */
static const wchar_t *after_word(const wchar_t *at)
{
    for (bool is_quoted = false; *at && (is_quoted || !wcschr(L" \t", *at)); at++) {
        if (*at == L'\\' && (at[1] == L'"' || at[1] == L'\\'))
            at++;
        else if (*at == L'"')
            is_quoted = !is_quoted;
    }
    return at + wcsspn(at, L" \t");
}

/* If the arguments are the last of this process's own, gives them as the user typed them. cmd.exe,
 * and so each batch file, has rules of its own for quotes. */
static const wchar_t *as_typed(const char *const *arguments, int count)
{
    const wchar_t *line = GetCommandLineW();
    if (count >= __argc)
        return NULL;
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i], __argv[__argc - count + i]) != 0)
            return NULL;
    int words = 0;
    for (const wchar_t *at = line; *at; at = after_word(at))
        words++;
    for (int i = 0; i < __argc - count; i++)
        line = after_word(line);
    return words == __argc ? line : NULL;
}

wchar_t *command_line_for(const char *const *arguments)
{
    int count = 0;
    while (arguments[count])
        count++;
    const wchar_t *typed = as_typed(arguments, count);
    if (typed)
        return _wcsdup(typed);
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not know of cleanup functions */
    char *line OS_FREED = strdup("");
    for (int i = 0; i < count; i++) {
        char *before OS_FREED = line, *word OS_FREED = os_shell_word(arguments[i], true);
        line = before && word ? os_format("%s%s%s", before, i ? " " : "", word) : NULL;
    }
    return line ? os_wide(line) : NULL;
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}
