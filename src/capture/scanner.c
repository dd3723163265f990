#include "capture/scanner.h"

bool scanner_sees(const struct scanner *in, const char *bytes)
{
    const size_t length = strlen(bytes);
    return (size_t)(in->end - in->at) >= length && memcmp(in->at, bytes, length) == 0;
}

static bool at_line_end(const struct scanner *in)
{
    return in->at == in->end || *in->at == '\n' || *in->at == '\r';
}

/* Steps over one character. CR LF is one. */
static void step(struct scanner *in)
{
    if (in->at == in->end)
        return;
    in->line += at_line_end(in);
    in->at += scanner_sees(in, "\r\n") ? 2 : 1;
}

static bool skip_splice(struct scanner *in)
{
    if (!scanner_sees(in, "\\\n") && !scanner_sees(in, "\\\r"))
        return false;
    step(in);
    step(in);
    return true;
}

static bool skip_comment(struct scanner *in)
{
    if (scanner_sees(in, "//")) {
        while (!at_line_end(in))
            if (!skip_splice(in))
                step(in);
    } else if (scanner_sees(in, "/*")) {
        const char *start = in->at;
        for (in->at += 2; in->at < in->end && !scanner_sees(in, "*/");)
            step(in);
        in->open_comment = in->at < in->end ? NULL : start;
        step(in);
        step(in);
    } else {
        return false;
    }
    return true;
}

/* Clang takes these for blanks: U+0085, U+00A0, U+1680, U+180E, U+2000 to U+200A, U+2028, U+2029,
 * U+202F, U+205F and U+3000. Gives the length of the one that comes next, or 0. */
static size_t wide_blank(const struct scanner *in)
{
    static const char *const blanks[] = {"\xc2\x85",     "\xc2\xa0",     "\xe1\x9a\x80",
                                         "\xe1\xa0\x8e", "\xe2\x80\xa8", "\xe2\x80\xa9",
                                         "\xe2\x80\xaf", "\xe2\x81\x9f", "\xe3\x80\x80"};
    if (!(*in->at & 0x80))
        return 0;
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (scanner_sees(in, blanks[i]))
            return strlen(blanks[i]);
    return scanner_sees(in, "\xe2\x80") && in->end - in->at > 2 && (unsigned char)in->at[2] <= 0x8a
               ? 3
               : 0;
}

void skip_blanks(struct scanner *in)
{
    while (!at_line_end(in)) {
        if (isspace((unsigned char)*in->at) || !*in->at) {
            step(in);
        } else if (wide_blank(in)) {
            in->at += wide_blank(in);
            in->saw_wide_blank = true;
        } else if (!skip_splice(in) && !skip_comment(in)) {
            return;
        }
    }
}

static bool in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character & 0x80;
}

enum token_kind scan_token(struct scanner *in)
{
    const char first = *in->at++;
    if (first == '"' || first == '\'') {
        while (!at_line_end(in) && *in->at != first) {
            if (*in->at == '\\')
                step(in);
            step(in);
        }
        in->at += !at_line_end(in);
        return TOKEN_LITERAL;
    }
    if (isdigit((unsigned char)first) ||
        (first == '.' && in->at < in->end && isdigit((unsigned char)*in->at))) {
        while (in->at < in->end && !wide_blank(in) &&
               (in_word(*in->at) || *in->at == '.' ||
                ((*in->at == '+' || *in->at == '-') && strchr("eEpP", in->at[-1]))))
            in->at++;
        return TOKEN_LITERAL;
    }
    if (in_word(first)) {
        while (in->at < in->end && in_word(*in->at) && !wide_blank(in))
            in->at++;
        return TOKEN_WORD;
    }
    in->at += first == '-' && scanner_sees(in, ">");
    return TOKEN_PUNCTUATOR;
}

bool skip_to_token(struct scanner *in)
{
    bool starts_line = false;
    for (; skip_blanks(in), in->at < in->end && at_line_end(in); step(in))
        starts_line = true;
    return starts_line;
}

void skip_line(struct scanner *in)
{
    while (skip_blanks(in), !at_line_end(in))
        scan_token(in);
}
