#include "os/process.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* What cannot be printed goes in octal, in the $'...' of POSIX 2024, Bash and zsh. */
char *os_shell_word(const char *word, bool is_printable)
{
    char *quoted = NULL;
    size_t length;
    bool is_plain = *word && *word != '=';
    for (const unsigned char *at = (const unsigned char *)word; *at; at++)
        is_plain &= *at < 0x80 && (isalnum(*at) || strchr("%+,-./:=@_", *at));
    if (is_plain)
        return strdup(word);
    FILE *out = open_memstream(&quoted, &length);
    if (!out)
        return NULL;
    fputs(is_printable ? "'" : "$'", out);
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (!is_printable && (*at < ' ' || *at > '~' || strchr("'\\", *at)))
            fprintf(out, "\\%03o", *at);
        else
            fprintf(out, *at == '\'' ? "'\\%c'" : "%c", *at);
    }
    fputc('\'', out);
    return fclose(out) == 0 ? quoted : NULL;
}
