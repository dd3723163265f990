#include "capture/directives.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_at(const struct directives *at, const char *bytes)
{
    return at->rest.length >= strlen(bytes) && starts_with(at->rest.bytes, bytes);
}

static bool at_line_end(const struct directives *at)
{
    return !at->rest.length || *at->rest.bytes == '\n' || *at->rest.bytes == '\r';
}

static void step(struct directives *at)
{
    const size_t length = is_at(at, "\r\n") ? 2 : at->rest.length != 0;
    at->last_line += length && at_line_end(at);
    at->rest = (struct span){at->rest.bytes + length, at->rest.length - length};
}

/* A backslash takes the character after it along, which may be a line end. */
static void step_escaped(struct directives *at)
{
    if (is_at(at, "\\"))
        step(at);
    step(at);
}

static void skip_blanks(struct directives *at)
{
    while (!at_line_end(at)) {
        if (is_at(at, "/*")) {
            for (step(at), step(at); at->rest.length && !is_at(at, "*/");)
                step(at);
            step(at);
            step(at);
        } else if (is_at(at, "//")) {
            while (!at_line_end(at))
                step_escaped(at);
        } else if (isspace((unsigned char)*at->rest.bytes) || is_at(at, "\\\n") ||
                   is_at(at, "\\\r")) {
            step_escaped(at);
        } else {
            return;
        }
    }
}

static void skip_line(struct directives *at)
{
    while (skip_blanks(at), !at_line_end(at)) {
        const char first = *at->rest.bytes;
        step(at);
        if (first != '"' && first != '\'')
            continue;
        while (!at_line_end(at) && *at->rest.bytes != first)
            step_escaped(at);
        if (!at_line_end(at))
            step(at);
    }
}

bool next_directive(struct directives *at)
{
    if (!at->last_line) {
        at->rest = without_byte_order_mark(at->rest);
        at->last_line = 1;
    }
    for (; skip_blanks(at), at->rest.length; step(at)) {
        const char *start = at->rest.bytes;
        int mark = is_at(at, "#") ? 1 : is_at(at, "%:") ? 2 : is_at(at, "?\?=") ? 3 : 0;
        if (!mark) {
            skip_line(at);
            continue;
        }
        at->line = at->last_line;
        while (mark--)
            step(at);
        skip_blanks(at);
        at->word = at->rest.bytes;
        skip_line(at);
        at->whole = (struct span){start, (size_t)(at->rest.bytes - start)};
        return true;
    }
    return false;
}

/* A name that is spliced over two lines could be any. */
bool is_inclusion(const struct directives *at)
{
    const char *end = at->word + strspn(at->word, "abcdefghijklmnopqrstuvwxyz");
    return starts_with(at->word, "include") || starts_with(at->word, "import") ||
           starts_with(at->word, "embed") ||
           (*end == '\\' && strchr("ie", *at->word) &&
            isalpha((unsigned char)end[strspn(end, "\\\r\n")]));
}

long read_line_directive(const struct directives *at, struct text *file, int *flag)
{
    const char *end = at->whole.bytes + at->whole.length;
    char *next = (char *)at->word + (starts_with(at->word, "line") ? strlen("line") : 0);
    next += strspn(next, " \t");
    if (!isdigit((unsigned char)*next))
        return -1;
    const long number = strtol(next, &next, 10) & 0x3fffffff;
    next += strspn(next, " \t");
    if (*next == '"') {
        text_free(file);
        /* Clang writes a byte that is not printable ASCII as three octal digits. */
        for (next++; next < end && *next != '"'; next++) {
            char byte = *(next += *next == '\\');
            if (next[-1] == '\\' && strspn(next, "01234567") >= 3) {
                byte = (char)((next[0] - '0') << 6 | (next[1] - '0') << 3 | (next[2] - '0'));
                next += 2;
            }
            text_add_bytes(file, &byte, 1);
        }
    }
    if (flag)
        *flag = end - next > 2 ? next[2] - '0' : 0;
    return number;
}
