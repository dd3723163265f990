#include "capture/directives.h"

#include "capture/scanner.h"

/* The length of a '#', which may be spelt as a digraph or a trigraph; or 0. */
static int hash_length(const struct scanner *in)
{
    return scanner_sees(in, "#")      ? 1
           : scanner_sees(in, "%:")   ? 2
           : scanner_sees(in, "?\?=") ? 3
                                      : 0;
}

bool next_directive(struct directives *at)
{
    const struct span rest = at->last_line ? at->rest : without_byte_order_mark(at->rest);
    struct scanner in = {rest.bytes, rest.bytes + rest.length,
                         .line = at->last_line ? at->last_line : 1};
    while (skip_to_token(&in), in.at < in.end && !hash_length(&in))
        skip_line(&in);
    if (in.at == in.end)
        return false;
    const char *start = in.at;
    at->line = in.line;
    in.at += hash_length(&in);
    skip_blanks(&in);
    at->word = in.at;
    skip_line(&in);
    at->whole = (struct span){start, (size_t)(in.at - start)};
    at->rest = (struct span){in.at, (size_t)(in.end - in.at)};
    at->last_line = in.line;
    return true;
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
    const long number = (long)(strtoll(next, &next, 10) & 0x3fffffff);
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
