#include "rewrite/preprocess/output.h"

enum { MOST_NEWLINES = 8 };

const char *quoted(const char *string)
{
    struct text text = text_new("\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        text_format(&text,
                    *at < ' ' || *at > '~' ? "\\%03o"
                    : strchr("\"\\", *at)  ? "\\%c"
                                           : "%c",
                    *at);
    text_add(&text, "\"");
    return arena_keep(&text).bytes;
}

static void end_line(struct output *out)
{
    text_add(&out->text, "\n");
    out->line++;
    out->last.length = 0;
    check_length(out->text.length);
}

void put_marker(struct output *out, int line, const char *file, const char *flag)
{
    if (out->last.length)
        end_line(out);
    text_format(&out->text, "# %d %s%s", line, quoted(file), flag);
    end_line(out);
    out->file = file;
    out->line = line;
}

static void move_to(struct output *out, int line)
{
    if (line < out->line || line - out->line > MOST_NEWLINES)
        put_marker(out, line, out->file, "");
    while (out->line < line)
        end_line(out);
}

/* Whether the two might be read as other tokens with no space between them. */
static bool would_join(const struct pp_token *left, const struct pp_token *right)
{
    const char pair[] = {*left->bytes, *right->bytes, '\0'};
    const bool is_digit = isdigit((unsigned char)pair[1]);
    if (left->bytes + left->length == right->bytes)
        return false;
    if (left->kind == TOKEN_WORD)
        return right->kind == TOKEN_WORD || is_digit || pair[1] == 'L' ||
               (pp_is(left, "L") && strchr("\"'", pair[1]));
    if (left->kind == TOKEN_LITERAL)
        return !strchr("\"'L", pair[0]) &&
               (right->kind == TOKEN_WORD || is_digit || strchr(".+-L", pair[1]));
    if (pair[1] == '=')
        return pp_in(left, "& + - / < > | % * ! << >> ^ =");
    return left->length == 1 &&
           ((pair[0] == '.' && is_digit) ||
            word_in(pair, ".. && ++ -- -> /* // << <: <% >> || %> %: :> ## ?? ^^ ::"));
}

void put_token(struct output *out, struct pp_token token)
{
    if (token.starts_line || !out->last.length)
        move_to(out, token.line);
    if (!out->last.length && token.column > 1)
        text_format(&out->text, "%*s", token.column - 1, "");
    else if (token.after_space || (out->last.length && would_join(&out->last, &token)))
        text_add(&out->text, " ");
    /* Not every compiler takes one, which lint/ looks for. */
    if (token.after_wide_blank)
        text_add(&out->text, "\xc2\xa0");
    text_add_bytes(&out->text, token.bytes, token.length);
    out->last = token;
    check_length(out->text.length);
}

void put_pragma(struct output *out, int line, struct pp_tokens words)
{
    if (out->last.length)
        end_line(out);
    move_to(out, line);
    out->last = (struct pp_token){"#pragma", sizeof "#pragma" - 1, .kind = TOKEN_WORD};
    text_add(&out->text, out->last.bytes);
    for (int i = 0; i < words.count; i++) {
        words.at[i].starts_line = false;
        words.at[i].after_space |= i == 0;
        put_token(out, words.at[i]);
    }
    end_line(out);
}
